// A phone shows one pane at a time, and its keyboard lacks the keys that agents' menus need.
import { call } from "../../api/http";
import { paneTitle } from "../../state/format";
import { attempt } from "../../state/notices";
import { statusOf } from "../../state/status";
import { currentPane, currentTab, lookAt, paneById, useView } from "../../state/view";
import { keepFocus } from "../../ui/keyboard";
import { StatusMark } from "../../ui/StatusLabel";
import { useKeepInView } from "./useKeepInView";

export function PaneStrip() {
  const panes = useView((view) => currentTab(view)?.panes);
  if (!panes || panes.length < 2) return null;
  return (
    <nav className="pane-strip" aria-label="Panes in this tab">
      {panes.map((id) => (
        <Chip key={id} id={id} />
      ))}
    </nav>
  );
}

/** A pane's button in the strip. It only selects the pane, since an on-screen keyboard would cover half of it. */
function Chip({ id }: { id: number }) {
  const pane = useView((view) => paneById(view, id));
  const current = useView((view) => view.selected === id);
  const button = useKeepInView<HTMLButtonElement>(current);
  if (!pane) return null;
  return (
    <button ref={button} type="button" aria-current={current} onClick={() => lookAt({ selected: id })}>
      {pane.kind === "terminal" && <StatusMark status={statusOf(pane)} />}
      <span className="clip">{paneTitle(pane)}</span>
    </button>
  );
}

const KEYS = { Escape: "Esc", Tab: "Tab", "C-c": "^C", Left: "←", Down: "↓", Up: "↑", Right: "→", Enter: "Enter" };

export function KeyBar() {
  const pane = useView(currentPane);
  if (pane?.kind !== "terminal" || pane.state === "exited") return null;
  return <Keys pane={pane.pane} />;
}

export function Keys({ pane }: { pane: number }) {
  return (
    <div className="key-bar" role="group" aria-label="Terminal keys" onMouseDown={keepFocus}>
      {Object.entries(KEYS).map(([key, sign]) => (
        <button
          key={key}
          type="button"
          aria-label={sign.length > 2 ? sign : key}
          onClick={() => attempt(call("key", { pane: String(pane), keys: [key] }))}
        >
          {sign}
        </button>
      ))}
    </div>
  );
}
