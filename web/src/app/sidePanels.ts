// Opening and closing the panels to the right of the panes.
import type { CSSProperties } from "react";
import { flushSync } from "react-dom";
import type { Action } from "../actions/action";
import { toggleSide, usePanels } from "../state/panels";
import { focusSelected } from "../state/view";
import { giveKeyboard } from "../ui/keyboard";
import { declared, type SidePanel } from "./feature";

/** Returns the side panel that is open, if any. */
export function useSidePanel() {
  const id = usePanels(({ side }) => side);
  return declared("sidePanels").find((panel) => panel.id === id);
}

export const widthStyle = ({ width }: SidePanel) => ({ "--width": `${width}px` }) as CSSProperties;

/** Opens a panel, which takes the keyboard once its code has come. */
export function showSidePanel(id: string) {
  flushSync(() => usePanels.setState({ side: id }));
  const panel = document.querySelector<HTMLElement>(".side-panel");
  if (panel) giveKeyboard(panel, () => undefined);
}

/** Returns the action that shows or hides a panel, and moves the keyboard along. */
export function sidePanelAction({ id, action, icon }: SidePanel): Action {
  function run() {
    if (usePanels.getState().side !== id) {
      showSidePanel(id);
      return;
    }
    toggleSide(id);
    focusSelected();
  }
  return { ...action, icon, run };
}
