import { flushSync } from "react-dom";
import { sides, type Side } from "../app/sidePanels";
import { toggleSide, usePanels } from "../state/panels";
import { focusSelected } from "../state/view";
import { giveKeyboard } from "../ui/keyboard";
import type { Action } from "./action";

/** Opens a panel, which takes the keyboard once its code has come. */
export function showSide(side: Side) {
  flushSync(() => usePanels.setState({ side }));
  const panel = document.querySelector<HTMLElement>(".side-panel");
  if (panel) giveKeyboard(panel, () => undefined);
}

function toggle(side: Side) {
  if (usePanels.getState().side !== side) {
    showSide(side);
    return;
  }
  toggleSide(side);
  focusSelected();
}

export const sideActions = (): Action[] =>
  sides().map(([side, { action, title, icon }]) => ({ id: action, title, icon, run: () => toggle(side) }));
