import { useQuery } from "@tanstack/react-query";
import { useEffect, useId, useMemo, useState } from "react";
import { call } from "../../api/http";
import type { MessageView, RoomView } from "../../api/types";
import { queryClient, refetch } from "../../state/queries";
import { useSocket } from "../../state/session";
import { usePageVisible } from "../../ui/hooks";
import { MESSAGES_KEPT, messagesToKeep } from "../chat/limits";

const PAGE = 100;

const newest = (messages: MessageView[] | undefined) => messages?.at(-1)?.id ?? 0;

const appended = (old: MessageView[], later: MessageView[]) => [...old, ...later.filter(({ id }) => id > newest(old))];

const read = async (name: string, range: { limit: number; after?: number; before?: number }) =>
  (await call("room read", { name, ...range })).messages;

async function readAround(name: string, id: number) {
  const limit = PAGE / 2;
  const [earlier, later] = await Promise.all([read(name, { limit, before: id }), read(name, { limit, after: id - 1 })]);
  return { messages: [...earlier, ...later], joins: false };
}

async function readAfter(name: string, after: number, maySkip: boolean) {
  if (after > 0) {
    const messages = await read(name, { limit: MESSAGES_KEPT, after });
    if (messages.length < MESSAGES_KEPT || !maySkip) return { messages, joins: true };
  }
  return { messages: await read(name, { limit: PAGE }), joins: false };
}

/**
 * A room's latest messages, kept up to date. While `following`, old ones make way for new.
 * Given a `place`, it has those round that message instead, until they reach the end or `showLatest` is called.
 */
export function useDiscussion({ name, earliest, latest }: RoomView, following: boolean, place?: number) {
  const id = useId();
  const queryKey = useMemo(() => ["discussion", id], [id]);
  const connected = useSocket() !== undefined;
  // Fetching marks the person's mail as read, which it is not in a hidden tab.
  const live = usePageVisible() && connected;
  const [anchor, setAnchor] = useState(place);
  const isBehind = (loaded?: MessageView[]) => !loaded || (!anchor && newest(loaded) < latest);
  const cached = () => queryClient.getQueryData<MessageView[]>(queryKey);
  const setLoaded = (change: (old?: MessageView[]) => MessageView[]) => queryClient.setQueryData(queryKey, change);

  async function catchUp({ signal }: { signal: AbortSignal }) {
    while (isBehind(cached())) {
      const { messages, joins } = await (anchor
        ? readAround(name, anchor)
        : readAfter(name, newest(cached()), following));
      signal.throwIfAborted();
      setLoaded((old = []) =>
        (joins ? appended(old, messages) : messages).slice(-messagesToKeep(following, old.length)),
      );
      if (messages.length === 0) break;
    }
    return cached() ?? [];
  }

  const { data: loaded } = useQuery(
    {
      queryKey,
      queryFn: catchUp,
      enabled: ({ state }) => live && isBehind(state.data),
      // Sharing goes by position, so dropping the oldest message would copy all the others and draw them again.
      structuralSharing: false,
      meta: { notifies: true },
    },
    queryClient,
  );
  // A call that is under way, or has failed, did not know of the newest message.
  useEffect(() => refetch({ queryKey }), [queryKey, name, latest]);
  if (anchor && loaded && (newest(loaded) >= latest || earliest > newest(loaded))) setAnchor(undefined);

  // Clearing a room moves its earliest message.
  const messages = useMemo(() => loaded?.filter(({ id }) => earliest > 0 && id >= earliest), [loaded, earliest]);
  const first = messages?.[0]?.id;

  async function showEarlier() {
    const messages = await read(name, { limit: PAGE, before: first });
    setLoaded((old = []) => (old[0]?.id === first ? [...messages, ...old] : old));
  }

  async function showLater() {
    const messages = await read(name, { limit: PAGE, after: newest(loaded) });
    setLoaded((old = []) => appended(old, messages));
  }

  return {
    messages,
    showEarlier: first !== undefined && first > earliest ? showEarlier : undefined,
    showLater: anchor && loaded ? showLater : undefined,
    showLatest: () => setAnchor(undefined),
  };
}
