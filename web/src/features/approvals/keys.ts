// How the keyboard behaves on a card.
import type { KeyboardEvent } from "react";
import { focusSelected } from "../../state/view";

/** Keeps Enter from pressing a button, since it is pressed all day in terminals. Space still does. */
export function ignoreEnter(event: KeyboardEvent) {
  if (event.key === "Enter") event.preventDefault();
}

export function leaveOnEscape(event: KeyboardEvent) {
  if (event.key === "Escape") focusSelected();
}

/** Returns the keyboard to the selected pane, if it is on a card that is about to go. */
export function handBackKeyboard() {
  const held = document.activeElement;
  if (held?.closest(".approval") && !held.closest("[role=dialog]")) focusSelected();
}

export const focusCard = () => document.querySelector<HTMLElement>(".approval")?.focus();
