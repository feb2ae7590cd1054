import type { KeyboardEvent } from "react";
import { focusSelected } from "../../state/view";

/** Enter is pressed all day in terminals, so it must never decide. Space does, on the focused button. */
export function ignoreEnter(event: KeyboardEvent) {
  if (event.key === "Enter") event.preventDefault();
}

export function leaveOnEscape(event: KeyboardEvent) {
  if (event.key === "Escape") focusSelected();
}

/** The card is about to go, and the keyboard must not go with it. */
export function handBackKeyboard() {
  const held = document.activeElement;
  if (held?.closest(".approval") && !held.closest("[role=dialog]")) focusSelected();
}

export const focusCard = () => document.querySelector<HTMLElement>(".approval")?.focus();
