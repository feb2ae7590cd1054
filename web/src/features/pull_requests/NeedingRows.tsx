import type { PullView, SubmissionView } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { StatusMark } from "../../ui/StatusLabel";
import { showInGitPanel } from "../worktrees/choosing";
import { openPull } from "./dialogs";

/** The sidebar's rows for pushes that have stopped, and for pull requests that need the person. */
export function NeedingRows({ pushes, pulls }: { pushes: SubmissionView[]; pulls: PullView[] }) {
  function show({ workspace, path }: PullView) {
    closeDialog();
    showInGitPanel(workspace, path);
  }
  return (
    <>
      {pushes.map(({ workspace, path, name, status, sentence }) => (
        <Row
          key={`${workspace} ${path}`}
          name={name}
          state={status}
          detail="its push stopped"
          tip={sentence}
          onClick={() => openPull(workspace, path)}
        />
      ))}
      {pulls.map((pull) => (
        <Row
          key={`${pull.workspace} ${pull.name} ${pull.url}`}
          name={pull.name}
          state={`#${pull.number}`}
          detail={pull.needs_you ?? ""}
          tip={pull.needs_you ?? ""}
          onClick={() => show(pull)}
        />
      ))}
    </>
  );
}

function Row(props: { name: string; state: string; detail: string; tip: string; onClick: () => void }) {
  return (
    <li>
      <button type="button" className="sidebar-row pane-row" title={props.tip} onClick={props.onClick}>
        <StatusMark status="failed" />
        <span className="pane-row-name clip">{props.name}</span>
        <small className="pane-row-detail clip">
          <span data-status="failed">{props.state}</span> · {props.detail}
        </small>
      </button>
    </li>
  );
}
