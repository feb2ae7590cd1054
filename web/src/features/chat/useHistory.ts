// A search reads the start of every conversation, so it waits for a pause in the typing.
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { call } from "../../api/http";
import type { Conversation } from "../../api/types";
import { queryClient } from "../../state/queries";
import { useDebounced } from "../../ui/useDebounced";

const TYPING_MS = 120;

/** Lists the conversations that agents have had in a folder, newest first. `more` adds older ones, if there are any. */
export function useHistory(cwd: string, typed: string) {
  const search = useDebounced(typed, typed ? TYPING_MS : 0);
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery(
    {
      queryKey: ["history", cwd, search],
      queryFn: async ({ pageParam }) => ({ ...(await call("transcript", { cwd, search, cursor: pageParam })), search }),
      initialPageParam: undefined as number | undefined,
      getNextPageParam: ({ cursor }) => cursor || undefined,
      placeholderData: keepPreviousData,
    },
    queryClient,
  );
  const listing = data && { search: data.pages[0]?.search, conversations: joinPages(data.pages) };
  return { listing, problem: error?.message, more: hasNextPage ? () => void fetchNextPage() : undefined };
}

function joinPages(pages: { conversations: Conversation[] }[]) {
  const joined: Conversation[] = [];
  for (const { conversations } of pages) {
    // A conversation that began meanwhile has moved the others down.
    const known = new Set(joined.map(({ id }) => id));
    joined.push(...conversations.filter(({ id }) => !known.has(id)));
  }
  return joined;
}
