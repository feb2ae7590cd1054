// Turns key presses into actions before any terminal sees them.
import { create } from "zustand";
import { isPaletteOpen, openPalette } from "../palette/Palette";
import { closeDialog } from "../state/dialog";
import { currentWorkspace, goTo, paneFocused, useView } from "../state/view";
import { belongsToIme } from "../ui/platform";
import { directAction, keyName, ledAction } from "./keymap";
import { run } from "./run";

const MODIFIERS = ["Shift", "Control", "Alt", "Meta", "AltGraph", "CapsLock"];

/** Whether the leader has been pressed, so that the next key is the app's. */
export const useLeading = create<boolean>(() => false);
const lead = (on: boolean) => useLeading.setState(on, true);

/** The key that ran an action and is still down. Its repeats must not reach the pane that the action went to. */
let held: string | undefined;

function afterLeader(event: KeyboardEvent) {
  const id = ledAction(event);
  const tab = currentWorkspace(useView.getState())?.tabs[Number(keyName(event)) - 1];
  if (id) run(id);
  else if (tab) goTo({ tab: tab.tab });
}

/** Returns whether the key was the app's. */
function handle(event: KeyboardEvent) {
  if (event.repeat && event.code === held) return true;
  if (useLeading.getState()) {
    lead(false);
    afterLeader(event);
    return true;
  }
  const id = directAction(event);
  if (!id) return false;
  if (id === "palette" && isPaletteOpen()) closeDialog();
  else if (document.querySelector("[role=dialog], [role=menu]")) return false;
  else if (id === "leader") lead(true);
  else if (id === "palette") openPalette();
  else run(id);
  return true;
}

/** A page command can select one pane while the keyboard is in another. The one typed in is the one that the person means. */
function selectWhereTheKeyboardIs() {
  const section = document.activeElement?.closest<HTMLElement>("section[data-pane]:not([data-hidden])");
  if (section && !useView.getState().wantsKeyboard) paneFocused(Number(section.dataset.pane));
}

function onBlur() {
  lead(false);
  // A click inside a preview's frame shows in no other way.
  if (document.activeElement instanceof HTMLIFrameElement) selectWhereTheKeyboardIs();
}

function onKeyDown(event: KeyboardEvent) {
  const { loaded, device } = useView.getState();
  if (belongsToIme(event) || MODIFIERS.includes(event.key) || !loaded || device) return;
  selectWhereTheKeyboardIs();
  const ours = handle(event);
  held = ours ? event.code : undefined;
  if (ours) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

export function listenForShortcuts() {
  addEventListener("keydown", onKeyDown, { capture: true });
  addEventListener("pointerdown", () => lead(false), { capture: true });
  addEventListener("blur", onBlur);
}
