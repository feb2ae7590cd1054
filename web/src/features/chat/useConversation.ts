import { useMemo } from "react";
import { createStore, useStore } from "zustand";
import { call, errorMessage } from "../../api/http";
import { serialQueue } from "../../api/serialQueue";
import type { ChatArgs, ChatResult } from "../../api/types";
import { reuseUnchanged } from "../../state/share";
import { MESSAGES_KEPT, messagesToKeep } from "./limits";
import { joinPage, keepLatest } from "./pages";

type Source = Pick<ChatArgs, "pane" | "id" | "cwd">;

function open(source: Source) {
  const store = createStore<{ chat?: ChatResult; problem?: string }>(() => ({}));
  const inOrder = serialQueue();
  /** Wraps a step that changes the chat. Steps run one at a time, so that each builds on the one before. */
  const read = (step: (known?: ChatResult) => Promise<ChatResult | undefined> | ChatResult | undefined) => () =>
    inOrder(async () => {
      const known = store.getState().chat;
      try {
        store.setState({ chat: reuseUnchanged(known, await step(known)), problem: undefined });
      } catch (error) {
        store.setState({ problem: errorMessage(error) });
      }
    });
  return {
    store,
    refresh: read(async (known) => {
      const page = await call("chat", { ...source, since: known?.items.at(-1)?.at });
      return keepLatest(joinPage(known, page), messagesToKeep(false, known?.items.length ?? 0));
    }),
    shorten: read((known) => known && keepLatest(known, MESSAGES_KEPT)),
    earlier: read(async (known) => {
      if (!known?.before) return known;
      const { conversation, items, before } = await call("chat", { ...source, before: known.before });
      return conversation === known.conversation ? { ...known, before, items: [...items, ...known.items] } : known;
    }),
  };
}

/** The part of a conversation that has been read, which always reaches to its end. */
export function useConversation({ pane, id, cwd }: Source) {
  const { store, ...steps } = useMemo(() => open({ pane, id, cwd }), [pane, id, cwd]);
  return { ...useStore(store), ...steps };
}
