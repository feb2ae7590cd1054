import type { EntryView } from "../../api/types";
import { Age } from "../../ui/Age";
import { StatusMark } from "../../ui/StatusLabel";
import { openFinish } from "./dialogs";

/** The sidebar's rows for landings that have stopped and need the person. */
export function StoppedRows({ entries }: { entries: EntryView[] }) {
  return entries.map(({ workspace, path, name, into, status, sentence, since }) => (
    <li key={`${workspace} ${path}`}>
      <button
        type="button"
        className="sidebar-row pane-row"
        title={sentence}
        onClick={() => openFinish(workspace, path)}
      >
        <StatusMark status="failed" />
        <span className="pane-row-line">
          <span className="pane-row-name clip">{name}</span>
          <span className="pane-row-place" />
          <Age since={since} />
        </span>
        <small className="pane-row-detail clip">
          <span data-status="failed">{status}</span> · not merged into {into}
        </small>
      </button>
    </li>
  ));
}
