// Turns key presses into actions before any terminal sees them.
import { create } from "zustand";
import { isPaletteOpen, openPalette } from "../palette/Palette";
import { closeDialog } from "../state/dialog";
import { currentWorkspace, goTo, paneFocused, useView } from "../state/view";
import { belongsToIme } from "../ui/platform";
import { actionAfterLeader, directAction, keyName } from "./keymap";
import { run } from "./run";

const MODIFIERS = ["Shift", "Control", "Alt", "Meta", "AltGraph", "CapsLock"];

/** Whether the leader has been pressed, so that the next key is the app's. */
export const useLeaderPressed = create<boolean>(() => false);
const setLeaderPressed = (on: boolean) => useLeaderPressed.setState(on, true);

/** The key that ran an action and is still down. Its repeats must not reach the pane that the action went to. */
let heldKey: string | undefined;

function afterLeader(event: KeyboardEvent) {
  const id = actionAfterLeader(event);
  const tab = currentWorkspace(useView.getState())?.tabs[Number(keyName(event)) - 1];
  if (id) run(id);
  else if (tab) goTo({ tab: tab.tab });
}

/** Runs the shortcut that a key press stands for, and returns whether there was one. */
function handle(event: KeyboardEvent) {
  if (event.repeat && event.code === heldKey) return true;
  if (useLeaderPressed.getState()) {
    setLeaderPressed(false);
    afterLeader(event);
    return true;
  }
  const id = directAction(event);
  if (!id) return false;
  if (id === "palette" && isPaletteOpen()) closeDialog();
  else if (document.querySelector("[role=dialog], [role=menu]")) return false;
  else if (id === "leader") setLeaderPressed(true);
  else if (id === "palette") openPalette();
  else run(id);
  return true;
}

/** Selects the pane that has the keyboard. A page command can select another, but the person means the one typed in. */
function selectWhereTheKeyboardIs() {
  const section = document.activeElement?.closest<HTMLElement>("section[data-pane]:not([data-hidden])");
  if (section && !useView.getState().wantsKeyboard) paneFocused(Number(section.dataset.pane));
}

function onBlur() {
  setLeaderPressed(false);
  // A click inside a preview's frame shows in no other way.
  if (document.activeElement instanceof HTMLIFrameElement) selectWhereTheKeyboardIs();
}

function onKeyDown(event: KeyboardEvent) {
  const { loaded, device } = useView.getState();
  if (belongsToIme(event) || MODIFIERS.includes(event.key) || !loaded || device) return;
  selectWhereTheKeyboardIs();
  const ours = handle(event);
  heldKey = ours ? event.code : undefined;
  if (ours) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function listenForShortcuts() {
  addEventListener("keydown", onKeyDown, { capture: true });
  addEventListener("pointerdown", () => setLeaderPressed(false), { capture: true });
  addEventListener("blur", onBlur);
}
