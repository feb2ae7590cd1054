import type { Action } from "../../actions/action";
import type { Feature } from "../../app/feature";
import { currentPane, type View } from "../../state/view";
import { conversationActions, tableAction } from "./actions";
import { followTables } from "./tables";
import { PaneTable } from "./TableStrip";

/** Offers a round table with no seats chosen, unless the selected pane's menu already offers one. */
function unseatedTableAction(view: View): Action[] {
  const pane = currentPane(view);
  return pane && conversationActions(pane).length > 0 ? [] : [tableAction([])];
}

/** Round tables, exchanges and passing an answer from one agent to another. */
export const roundTables: Feature = {
  start: followTables,
  actions: [{ order: 300, heading: "Room", list: unseatedTableAction }],
  paneMenu: [{ order: 210, group: "room", list: conversationActions }],
  paneNotes: [{ order: 10, component: PaneTable }],
};
