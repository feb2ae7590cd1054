// Finding and running the actions that features offer just now.
import type { LucideIcon } from "lucide-react";
import { declared, type ActionSource } from "../app/feature";
import { hideBoard } from "../state/panels";
import { focusSelected, useView, type View } from "../state/view";
import { available, groupActions, type Action } from "./action";
import type { ActionId } from "./keymap";

/** Returns an action that first takes the board away, if that covers the panes. */
export function showingPanes(action: Action): Action {
  function run() {
    hideBoard();
    action.run();
  }
  return { ...action, run };
}

const actionsOf = ({ list, showsPanes }: ActionSource, view: View) =>
  showsPanes ? available(...list(view)).map(showingPanes) : list(view);

export function actionsByHeading(sources: ActionSource[], view: View) {
  return groupActions(sources.map((source) => [source.heading, actionsOf(source, view)]));
}

export const availableActions = (view: View) => Object.values(actionsByHeading(declared("actions"), view)).flat();

/** Runs an action by its id. It does nothing if the action is not on offer, such as closing a pane where there is none. */
export function run(id: ActionId) {
  availableActions(useView.getState())
    .find((action) => action.id === id)
    ?.run();
}

/** Makes an action of a change of the view. When the person asks for one, the keyboard goes along. */
export function viewAction(id: ActionId, title: string, icon: LucideIcon, change: () => void): Action {
  function run() {
    change();
    focusSelected();
  }
  return { id, title, icon, run };
}
