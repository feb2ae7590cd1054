// A pull request in brief, for a pane's header, the sidebar and the Git panel.
import "./marks.css";
import type { PaneView, PullView } from "../../api/types";
import { useView } from "../../state/view";
import { ExternalLink } from "../../ui/ExternalLink";
import { showInGitPanel } from "../worktrees/choosing";
import { pullAt, pullOfPane } from "./lookup";
import { inWords, marksOf, stateOf, type Mark } from "./marks";

export function PullNumber({ pull }: { pull: PullView }) {
  const { icon: Icon, status, words } = stateOf(pull);
  return (
    <ExternalLink
      href={pull.url}
      className="pull-number"
      aria-label={`Pull request #${pull.number}, ${words}`}
      title={`${pull.title}\n${inWords(pull)}\n${pull.url}`}
    >
      <Icon data-status={status} />#{pull.number}
    </ExternalLink>
  );
}

export function MarkLabel({ mark: { icon: Icon, status, words } }: { mark: Mark }) {
  return (
    <span className="pull-mark" data-status={status}>
      <Icon /> <span className="clip">{words}</span>
    </span>
  );
}

/** The number, and the marks as a button for the detail. The place's style sheet says which of them have words. */
function PullMarks({ pull, workspace }: { pull: PullView; workspace: number }) {
  const state = stateOf(pull);
  const marks = marksOf(pull);
  return (
    <span className="pull-marks">
      <PullNumber pull={pull} />
      {(marks.length > 0 || state.words !== "open") && (
        <button
          type="button"
          aria-label={`Show #${pull.number}: ${inWords(pull)}`}
          title={inWords(pull)}
          onClick={() => showInGitPanel(workspace, pull.path)}
        >
          {marks.map((mark) => (
            <MarkLabel key={mark.words} mark={mark} />
          ))}
          {marks.length === 0 && <span data-status={state.status}>{state.words}</span>}
        </button>
      )}
    </span>
  );
}

export function PanePull({ pane }: { pane: PaneView }) {
  const pull = useView((view) => pullOfPane(view, pane.pane));
  return pull && <PullMarks pull={pull} workspace={pane.workspace} />;
}

export function WorktreePull({ workspace, path }: { workspace: number; path: string }) {
  const pull = useView((view) => pullAt(view, workspace, path));
  return pull && <PullMarks pull={pull} workspace={workspace} />;
}
