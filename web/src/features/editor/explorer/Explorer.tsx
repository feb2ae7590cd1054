import "./explorer.css";
import { ChevronDown, ChevronRight, CopyMinus, File, RotateCw } from "lucide-react";
import { useEffect, useId, useRef, useState, type KeyboardEvent } from "react";
import { call } from "../../../api/http";
import type { WorkspaceView } from "../../../api/types";
import { attempt } from "../../../state/notices";
import { uncoverPanes } from "../../../state/panels";
import { IconButton } from "../../../ui/Button";
import { rowAfterKey, startingWith, type Row } from "./tree";
import { useFolders } from "./useFolders";

// Letters typed closer together than this spell one name.
const SPELLING_MS = 700;
const INDENT = 12;

/** A workspace's files. Choosing one opens it in an editor. */
export function Explorer({ workspace }: { workspace: WorkspaceView }) {
  const { rows, toggle, refresh, collapse } = useFolders(workspace);
  const [chosen, setChosen] = useState<string>();
  const current = rows.find(({ path }) => path === chosen) ?? rows[0];
  const currentId = useId();
  const spelled = useRef({ text: "", at: 0 });

  useEffect(() => {
    if (chosen) document.getElementById(currentId)?.scrollIntoView({ block: "nearest" });
  }, [chosen, currentId]);

  function activate({ kind, path }: Row) {
    setChosen(path);
    if (kind === "folder") toggle(path);
    else if (kind === "file") attempt(open(path));
  }

  async function open(target: string) {
    await call("open", { target, workspace: String(workspace.workspace) });
    uncoverPanes();
  }

  function spell({ key, timeStamp }: KeyboardEvent) {
    const { text, at } = spelled.current;
    spelled.current = { text: (timeStamp - at < SPELLING_MS ? text : "") + key.toLowerCase(), at: timeStamp };
    return spelled.current.text;
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!current || event.ctrlKey || event.metaKey || event.altKey) return;
    const isLetter = /^\S$/u.test(event.key);
    const outcome = isLetter ? startingWith(rows, current, spell(event)) : rowAfterKey(rows, current, event.key);
    if (!outcome) return;
    event.preventDefault();
    if (outcome === "activate") activate(current);
    else setChosen(outcome.path);
  }

  return (
    <div className="explorer">
      <div className="explorer-bar">
        <h2 className="clip muted" title={workspace.folder}>
          Files
        </h2>
        <IconButton icon={RotateCw} label="Refresh the files" onClick={refresh} />
        <IconButton icon={CopyMinus} label="Collapse all folders" onClick={collapse} />
      </div>
      <div
        role="tree"
        aria-label="Files"
        aria-busy={!current}
        aria-activedescendant={current && currentId}
        data-keyboard
        tabIndex={0}
        onFocus={refresh}
        onKeyDown={onKeyDown}
      >
        {rows.map((row) => (
          <div
            key={row.path}
            id={row === current ? currentId : undefined}
            role="treeitem"
            aria-level={row.level}
            aria-selected={row === current}
            aria-expanded={row.kind === "folder" ? row.open : undefined}
            data-kind={row.kind}
            title={row.name}
            style={{ paddingLeft: row.level * INDENT - 4 }}
            onClick={() => activate(row)}
          >
            {row.kind === "file" && <File />}
            {row.kind === "folder" && (row.open ? <ChevronDown /> : <ChevronRight />)}
            <span className="clip">{row.name}</span>
          </div>
        ))}
      </div>
    </div>
  );
}
