// The type of an action, and helpers for lists of them.
import type { LucideIcon } from "lucide-react";
import type { ActionId } from "./keymap";

/** Something the person can do. The palette, the menus and the shortcuts are all made from these. */
export interface Action {
  /** The id of the action's shortcut, if it has one. */
  id?: ActionId;
  /** The key that runs it in a view with keys of its own, such as the board. */
  key?: string;
  title: string;
  icon: LucideIcon;
  /** A few words that tell the action from others of the same title. */
  detail?: string;
  run: () => void;
}

/** An action, or the falsy value of a condition that does not hold. */
export type MaybeAction = Action | false | null | undefined;

/** Leaves out the actions whose condition does not hold. */
export function available(...actions: MaybeAction[]) {
  return actions.filter((action) => !!action);
}

/** Joins the offered actions of lists that have the same name, in the order in which the names first appear. */
export function groupActions(lists: [name: string, offers: MaybeAction[]][]) {
  const groups: Record<string, Action[]> = {};
  for (const [name, offers] of lists) groups[name] = [...(groups[name] ?? []), ...available(...offers)];
  return groups;
}
