// Joining and trimming the pages in which a conversation is read.
import type { ChatResult } from "../../api/types";

/** Joins a newer page to what is known, in place of what it overlaps. After /clear, or a gap, it is all there is. */
export function joinPage(known: ChatResult | undefined, page: ChatResult): ChatResult {
  const { before } = page;
  const end = known?.items.at(-1)?.at ?? -1;
  if (known?.conversation !== page.conversation || before === null || before > end) return page;
  if (before <= (known.before ?? -1)) return page;
  return { ...page, items: [...known.items.filter(({ at }) => at < before), ...page.items], before: known.before };
}

/** Keeps a chat's last `count` items, and any others that come from the same row of the record. */
export function keepLatest(chat: ChatResult, count: number): ChatResult {
  const before = chat.items.at(-count)?.at ?? 0;
  const items = chat.items.filter(({ at }) => at >= before);
  return items.length < chat.items.length ? { ...chat, items, before } : chat;
}
