// Where in a conversation each turn ends. An agent's record has no id of Covey's, so the prompts' words decide.
import type { Item, TurnView } from "../../api/types";

type Prompted = Pick<TurnView, "prompt">;

/** Agents trim a prompt, escape its tags and expand its tabs. */
const squeezed = (text: string) => text.normalize("NFC").replace(/[\s\\\p{C}]/gu, "");

/**
 * Returns the turns by the index of the last item of each, matching from the newest back.
 * A turn whose prompt is not known takes the nearest one that is left. One that matches none is not shown.
 */
export function placeTurns<Turn extends Prompted>(items: Pick<Item, "kind" | "text">[], turns: Turn[]) {
  const prompts = items.flatMap(({ kind, text }, index) => (kind === "user" ? [{ index, text: squeezed(text) }] : []));
  const placed = new Map<number, Turn>();
  let left = prompts.length;
  for (const turn of turns.toReversed()) {
    const words = squeezed(turn.prompt);
    const found = prompts.slice(0, left).findLastIndex(({ text }) => text.includes(words));
    if (found < 0) continue;
    // Any prompts between this one and the next turn's were added while it ran.
    placed.set((prompts[left]?.index ?? items.length) - 1, turn);
    left = found;
  }
  return placed;
}
