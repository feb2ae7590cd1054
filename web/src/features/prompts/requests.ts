// The requests that prompt and interrupt agents.
import { call, errorMessage } from "../../api/http";
import type { PaneView } from "../../api/types";
import { attempt, showDone } from "../../state/notices";

/** Prompts an agent, and returns what went wrong, if anything. With `record` the prompt shows in the pane's room. */
export async function sendPrompt({ pane, handle }: PaneView, text: string, record = false) {
  try {
    // The page never retries a call, so a prompt from it is a new one whatever its text.
    const request = { pane: String(pane), text, no_wait: true, again: true, record };
    const { ended, status, reason } = await call("prompt", request);
    return ended && status !== "answered" ? `${handle}: ${reason ?? status}` : undefined;
  } catch (error) {
    return errorMessage(error);
  }
}

export const interruptPane = (pane: number) =>
  attempt(call("interrupt", { pane: [String(pane)] }).then(({ done }) => showDone(done)));

export const interruptAll = () => attempt(call("interrupt", {}).then(({ done }) => showDone(done)));
