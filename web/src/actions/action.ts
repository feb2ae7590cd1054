import type { LucideIcon } from "lucide-react";
import type { ActionId } from "./keymap";

/** Something the person can do. The palette, the menus and the shortcuts are all made from these. */
export interface Action {
  /** Names its shortcut. */
  id?: ActionId;
  title: string;
  icon: LucideIcon;
  /** Tells it from others of the same title. */
  detail?: string;
  run: () => void;
}

/** Leaves out the actions whose condition does not hold. */
export function offered(...actions: (Action | false | null | undefined)[]) {
  return actions.filter((action) => !!action);
}
