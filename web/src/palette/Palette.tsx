import { actionsByHeading } from "../actions/run";
import { declared } from "../app/feature";
import { openDialog, openedWith } from "../state/dialog";
import { useView } from "../state/view";
import { Picker } from "./Picker";

/** The command palette: every action on offer, and everything that can be gone to. */
function Palette() {
  const groups = actionsByHeading([...declared("actions"), ...declared("paletteRows")], useView.getState());
  return <Picker label="Command palette" placeholder="Run an action, or go to a pane…" groups={groups} />;
}

export const openPalette = () => openDialog(Palette, {});
export const isPaletteOpen = () => openedWith(Palette) !== undefined;
