import { useEffect, useState } from "react";
import { call, sentenceOf } from "../../api/http";
import type { Conversation } from "../../api/types";

interface Listing {
  search: string;
  conversations: Conversation[];
  cursor: number | null;
}

// A search reads the start of every conversation, so it waits for a pause in the typing.
const TYPING_MS = 120;

export function useHistory(cwd: string, search: string) {
  const [listing, setListing] = useState<Listing>();
  const [problem, setProblem] = useState<string>();
  const fail = (error: unknown) => setProblem(sentenceOf(error));

  useEffect(() => {
    let current = true;
    const list = async () => {
      const { conversations, cursor } = await call("transcript", { cwd, search });
      if (!current) return;
      setListing({ search, conversations, cursor });
      setProblem(undefined);
    };
    const timer = setTimeout(() => void list().catch(fail), search ? TYPING_MS : 0);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [cwd, search]);

  async function extend(known: Listing) {
    const { conversations, cursor } = await call("transcript", { cwd, search: known.search, cursor: known.cursor });
    // A conversation that began meanwhile has moved the others down.
    const older = conversations.filter(({ id }) => !known.conversations.some((one) => one.id === id));
    setListing((now) =>
      now === known ? { ...known, cursor, conversations: [...known.conversations, ...older] } : now,
    );
  }

  return { listing, problem, more: listing?.cursor ? () => void extend(listing).catch(fail) : undefined };
}
