import type { Action, MaybeAction } from "../../actions/action";
import type { Feature } from "../../app/feature";
import { paneTitle } from "../../state/format";
import { byUrgency, statusWord } from "../../state/status";
import { currentPane, currentWorkspace, goToPane, workspaceById, type View } from "../../state/view";
import { TerminalView } from "../../terminal/TerminalView";
import { paneIcon } from "../../ui/StatusLabel";
import {
  closeActions,
  copyActions,
  newPaneAction,
  renameAction,
  reopenAction,
  selectedPaneActions,
  splitActions,
} from "./actions";

function currentPaneActions(view: View): MaybeAction[] {
  const workspace = currentWorkspace(view);
  const pane = currentPane(view);
  return [workspace && newPaneAction(workspace, view.tab), ...(pane ? selectedPaneActions(view, pane) : [])];
}

function undoCloseAction({ closed }: View): MaybeAction[] {
  const last = closed.at(-1);
  return [last && { ...reopenAction(last), id: "undo-close" }];
}

function paneRows(view: View): Action[] {
  return byUrgency(view.panes).map((pane) => ({
    title: paneTitle(pane),
    icon: paneIcon(pane),
    detail: [pane.kind === "terminal" ? statusWord(pane) : pane.kind, workspaceById(view, pane.workspace)?.name].join(
      " · ",
    ),
    run: () => goToPane(pane),
  }));
}

/** Starting, naming, closing and showing panes. */
export const panes: Feature = {
  actions: [
    { order: 200, heading: "Pane", list: currentPaneActions, showsPanes: true },
    { order: 220, heading: "Pane", list: undoCloseAction },
  ],
  paletteRows: [
    { order: 10, heading: "Go to pane", list: paneRows },
    // The one closed last is among the pane actions, with its shortcut.
    { order: 60, heading: "Closed earlier", list: ({ closed }) => closed.slice(0, -1).toReversed().map(reopenAction) },
  ],
  paneMenu: [
    { order: 100, group: "use", list: copyActions },
    { order: 300, group: "arrange", list: splitActions },
    { order: 320, group: "arrange", list: (pane) => [renameAction(pane)] },
    { order: 400, group: "close", list: closeActions },
  ],
  paneViews: [{ kind: "terminal", component: TerminalView }],
};
