// The board's own keys, which are single ones, as nothing there takes text but its fields.
import { useEffect, useEffectEvent, type RefObject } from "react";
import type { Action } from "../../actions/action";
import { keyName } from "../../actions/keymap";
import { useDialog } from "../../state/dialog";
import { belongsToIme } from "../../ui/platform";

/** Returns whether the keyboard is in a view, or with nobody, as it is when the card that had it has gone. */
export function hasKeyboard(view: HTMLElement | null) {
  const holder = document.activeElement;
  if (useDialog.getState().open || document.querySelector("[role=menu]")) return false;
  return holder === document.body || !!view?.contains(holder);
}

/** Hands over the keys that are pressed in a view, outside its fields. `handle` returns whether it has used one. */
export function useKeys(view: RefObject<HTMLElement | null>, handle: (event: KeyboardEvent) => boolean) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || belongsToIme(event)) return;
    if (!hasKeyboard(view.current) || view.current?.closest("[inert]")) return;
    if ((event.target as Element).matches("input, textarea, select")) return;
    if (handle(event)) event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  }, []);
}

/** Returns a key's name as actions spell it. */
function nameOf(event: KeyboardEvent) {
  if (["?", "/"].includes(event.key)) return event.key;
  // A Mac's key of that name is Backspace.
  if (event.key === "Backspace") return "Delete";
  return (event.shiftKey ? "⇧" : "") + (event.key.length > 1 ? event.key : keyName(event));
}

/** Runs the action that a key stands for, and returns whether there is one. A key that is held runs it once. */
export function runByKey(event: KeyboardEvent, actions: Pick<Action, "key" | "run">[]) {
  const action = actions.find(({ key }) => key === nameOf(event));
  if (!event.repeat) action?.run();
  return action !== undefined;
}
