import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { call } from "../../api/http";
import type { MessageView, RoomView } from "../../api/types";
import { attempt } from "../../state/notices";
import { useSocket } from "../../state/session";
import { usePageVisible } from "../../ui/hooks";
import { KEPT, roomFor } from "../chat/limits";

const PAGE = 100;

const newest = (messages: MessageView[] | undefined) => messages?.at(-1)?.id ?? 0;

const read = async (name: string, range: { limit: number; after?: number; before?: number }) =>
  (await call("room", { action: "read", name, ...range })).messages;

async function whatSurrounds(name: string, id: number) {
  const limit = PAGE / 2;
  const [earlier, later] = await Promise.all([read(name, { limit, before: id }), read(name, { limit, after: id - 1 })]);
  return { messages: [...earlier, ...later], joins: false };
}

async function whatFollows(name: string, after: number, maySkip: boolean) {
  if (after > 0) {
    const messages = await read(name, { limit: KEPT, after });
    if (messages.length < KEPT || !maySkip) return { messages, joins: true };
  }
  return { messages: await read(name, { limit: PAGE }), joins: false };
}

/**
 * A room's latest messages, kept up to date. While `following`, old ones make way for new.
 * Given a `place`, it has those round that message instead, until they reach the end or `showLatest` is called.
 */
export function useDiscussion({ name, earliest, latest }: RoomView, following: boolean, place?: number) {
  const [loaded, setLoaded] = useState<MessageView[]>();
  const busy = useRef(false);
  const [failed, setFailed] = useState<unknown>();
  const socket = useSocket();
  // Fetching marks the person's mail as read, which it is not in a hidden tab.
  const visible = usePageVisible();
  const [anchor, setAnchor] = useState(place);
  if (anchor && loaded && (newest(loaded) >= latest || earliest > newest(loaded))) setAnchor(undefined);
  const behind = !loaded || (!anchor && newest(loaded) < latest);
  // After a failure, the next try waits for something to change.
  const occasion = useMemo(() => ({ name, latest, socket }), [name, latest, socket]);

  const catchUp = useEffectEvent(() => {
    busy.current = true;
    const fetching = anchor ? whatSurrounds(name, anchor) : whatFollows(name, newest(loaded), following);
    const request = fetching.finally(() => (busy.current = false));
    attempt(request);
    request.then(
      ({ messages, joins }) => {
        if (messages.length === 0) setFailed(occasion);
        setLoaded((old = []) =>
          (joins ? [...old, ...messages.filter(({ id }) => id > newest(old))] : messages).slice(
            -roomFor(following, old.length),
          ),
        );
      },
      () => setFailed(occasion),
    );
  });
  const due = behind && visible && !!socket && failed !== occasion;
  useEffect(() => {
    if (due && !busy.current) catchUp();
  }, [due, loaded, failed]);

  // Clearing a room moves its earliest message.
  const messages = useMemo(() => loaded?.filter(({ id }) => earliest > 0 && id >= earliest), [loaded, earliest]);
  const first = messages?.[0]?.id;

  async function showEarlier() {
    const messages = await read(name, { limit: PAGE, before: first });
    setLoaded((old = []) => (old[0]?.id === first ? [...messages, ...old] : old));
  }

  async function showLater() {
    const messages = await read(name, { limit: PAGE, after: newest(loaded) });
    setLoaded((old = []) => [...old, ...messages.filter(({ id }) => id > newest(old))]);
  }

  return {
    messages,
    showEarlier: first !== undefined && first > earliest ? showEarlier : undefined,
    showLater: anchor && loaded ? showLater : undefined,
    showLatest: () => setAnchor(undefined),
  };
}
