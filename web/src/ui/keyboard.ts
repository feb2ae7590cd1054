// Who has the keyboard.
import type { KeyboardEvent, MouseEvent } from "react";
import { afterTyping } from "../state/typing";
import { offerKeyboard } from "../state/view";

/** The selector of the one element in each view that should get the keyboard. */
const MARK = "[data-keyboard]";

export const keyboardOf = (view: string) => document.querySelector<HTMLElement>(`${view} ${MARK}`);

/** The event that asks a pane to open its search. */
export const FIND_EVENT = "covey-find";
/** The event that says an editor was opened again at the same line, which changes nothing in the host's state. */
export const LINE_EVENT = "covey-line";

/** Sends one of those events to the element that takes a pane's keys. */
export function sendPaneEvent(pane: number, event: string) {
  keyboardOf(`section[data-pane="${pane}"]`)?.dispatchEvent(new Event(event));
}

/** Focuses a view's marked element, as soon as it has one: an editor loads first. Returns a way to give up. */
export function giveKeyboard(view: HTMLElement, onGiven: () => void) {
  const observer = new MutationObserver(give);
  const giveUp = () => observer.disconnect();
  function give() {
    const target = view.querySelector<HTMLElement>(MARK);
    if (!target) return;
    giveUp();
    target.focus({ preventScroll: true });
    onGiven();
  }
  observer.observe(view, { subtree: true, childList: true, attributeFilter: ["data-keyboard"] });
  give();
  return giveUp;
}

/** Offers the keyboard to the selected pane after a menu or dialog has closed, unless something has taken it. */
export function returnKeyboard(event: Event) {
  event.preventDefault();
  if (document.activeElement === document.body) offerKeyboard();
}

/** Offers the keyboard to the selected pane, if a change of the panes on the screen has left it with nobody. */
export function rescueKeyboard() {
  afterTyping(() => {
    const holder = document.activeElement;
    if (holder === document.body || holder?.closest("[data-hidden]")) offerKeyboard();
  });
}

export const keepFocus = (event: MouseEvent) => event.preventDefault();

/** A key handler that walks among the elements matching `selector`. */
export function arrowKeys(back: string, forward: string, selector: string) {
  return (event: KeyboardEvent<HTMLElement>) => {
    if (event.key !== back && event.key !== forward) return;
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
    const index = items.indexOf(event.target as HTMLElement);
    event.preventDefault();
    items[Math.max(0, index + (event.key === back ? -1 : 1))]?.focus();
  };
}
