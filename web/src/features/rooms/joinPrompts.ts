// One prompt to all is a prompt to each, within moments.
import type { MessageView } from "../../api/types";

const TOGETHER_SECONDS = 2;

/** Joins the messages that record one prompt to several agents into a single entry, with the id of the first. */
export function joinPrompts(messages: MessageView[]) {
  const joined: MessageView[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    const same = last && (["kind", "from", "role", "text"] as const).every((key) => last[key] === message[key]);
    if (same && last.kind === "prompt" && last.to !== message.to && message.time - last.time < TOGETHER_SECONDS)
      joined[joined.length - 1] = { ...last, to: `${last.to}, ${message.to}` };
    else joined.push(message);
  }
  return joined;
}
