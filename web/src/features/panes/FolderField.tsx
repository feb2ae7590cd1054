import "./folderField.css";
import { Folder } from "lucide-react";
import { useEffect, useId, useState, type KeyboardEvent } from "react";
import { call } from "../../api/http";
import { Field, literalInput } from "../../ui/form";
import { keepFocus } from "../../ui/keyboard";
import { belongsToIme } from "../../ui/platform";

const MOST_OFFERED = 50;

/** Returns the folders that complete `typed`. Hidden ones are offered only once a dot is typed. */
function useCompletions(typed: string, wanted: boolean) {
  const cut = typed.lastIndexOf("/") + 1;
  const parent = typed.slice(0, cut) || "~/";
  const start = typed.slice(cut).toLowerCase();
  const [listing, setListing] = useState<{ parent: string; folders: string[] }>();
  useEffect(() => {
    if (!wanted) return;
    let current = true;
    // A half-typed path often names no folder, which is no failure: there is just nothing to offer.
    void call("folder", { path: parent })
      .catch(() => ({ folders: [] }))
      .then(({ folders }) => {
        if (current) setListing({ parent, folders });
      });
    return () => {
      current = false;
    };
  }, [parent, wanted]);
  if (!wanted || listing?.parent !== parent) return [];
  return listing.folders
    .filter((name) => name.toLowerCase().startsWith(start) && (start !== "" || !name.startsWith(".")))
    .slice(0, MOST_OFFERED)
    .map((name) => ({ name, path: `${parent}${name}/` }));
}

/** A field for a path, with completion. The arrows choose and Enter takes; so does Tab, once a name is begun. */
export function FolderField({ value, onChange }: { value: string; onChange: (path: string) => void }) {
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const options = useCompletions(value, open);
  const list = useId();

  function change(path: string) {
    onChange(path);
    setOpen(true);
    setActive(-1);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (belongsToIme(event.nativeEvent)) return;
    const begun = /[^/]$/.test(value) ? options[0] : undefined;
    const tab = event.key === "Tab" && !event.shiftKey;
    const chosen = event.key === "Enter" || tab ? options[active] : undefined;
    const taken = chosen ?? (tab ? begun : undefined);
    if (taken) change(taken.path);
    else if (event.key === "Escape" && options.length > 0) setOpen(false);
    else if (event.key === "ArrowUp") setActive(Math.max(active - 1, -1));
    else if (event.key === "ArrowDown") {
      setOpen(true);
      setActive(Math.min(active + 1, options.length - 1));
    } else return;
    event.preventDefault();
  }

  return (
    <div className="folder-field">
      <Field label="Folder">
        <input
          role="combobox"
          aria-autocomplete="list"
          aria-expanded={options.length > 0}
          aria-controls={list}
          aria-activedescendant={options[active] && `${list}-${active}`}
          placeholder="~/code/project"
          value={value}
          onChange={(event) => change(event.target.value)}
          onKeyDown={onKeyDown}
          onBlur={() => setOpen(false)}
          {...literalInput}
        />
      </Field>
      <ul
        id={list}
        className="floating"
        role="listbox"
        aria-label="Completions"
        tabIndex={-1}
        hidden={options.length === 0}
        onMouseDown={keepFocus}
      >
        {options.map(({ name, path }, index) => (
          <li
            key={path}
            ref={index === active ? (item) => item?.scrollIntoView({ block: "nearest" }) : undefined}
            id={`${list}-${index}`}
            className="menu-item"
            role="option"
            aria-selected={index === active}
            onClick={() => change(path)}
          >
            <Folder /> <span className="clip">{name}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
