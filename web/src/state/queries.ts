// What views fetch from the host, through TanStack Query. Import this only from code that is loaded lazily.
import { keepPreviousData, QueryCache, QueryClient, useQuery, type QueryFilters } from "@tanstack/react-query";
import { ApiError, call, errorMessage } from "../api/http";
import type { StaleTopic, Tools } from "../api/types";
import { showProblem } from "./notices";
import { useSession, useSocket } from "./session";
import { onStale } from "./stale";

declare module "@tanstack/react-query" {
  interface Register {
    queryMeta: {
      /** The name by which the host says that the answer has changed. */
      staleOn?: StaleTopic;
      /** Whether a failure shows as a notice, for want of a better place. */
      notifies?: boolean;
    };
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    queries: {
      // The host says when to ask again. It is mostly on this machine, so the browser's being offline means nothing.
      retry: false,
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
      networkMode: "always",
      // An answer that no view shows is not kept up to date, so it is not kept.
      gcTime: 0,
    },
  },
  queryCache: new QueryCache({
    onError(error, query) {
      if (query.meta?.notifies) showProblem(errorMessage(error));
    },
  }),
});

/**
 * Asks the matching queries again. A call that is under way may have missed the change, so another follows it.
 * All the changes that come meanwhile share that one, or calls would pile up behind a slow one.
 */
export function refetch(filters: QueryFilters) {
  for (const query of queryClient.getQueryCache().findAll(filters)) {
    const only = { queryKey: query.queryKey, exact: true };
    const startOrJoin = () => queryClient.invalidateQueries(only, { cancelRefetch: false });
    if (query.state.fetchStatus === "idle") void startOrJoin();
    else void startOrJoin().then(startOrJoin);
  }
}

onStale((name) => refetch({ predicate: ({ meta }) => meta?.staleOn === name }));

// Anything may have changed while the connection was down.
useSession.subscribe(({ socket }, before) => {
  if (!socket || socket === before.socket) return;
  void queryClient.cancelQueries();
  void queryClient.invalidateQueries();
});

interface ToolQueryOptions {
  staleOn?: StaleTopic;
  /** A value besides the arguments whose change calls for a new answer. */
  version?: number | string;
  /** With false, nothing is asked, and the last answer stays. */
  enabled?: boolean;
}

function useTool<Name extends keyof Tools>(
  name: Name,
  args: Tools[Name]["args"],
  { staleOn, version, enabled = true }: ToolQueryOptions,
  notifies: boolean,
) {
  const connected = useSocket() !== undefined;
  return useQuery<Tools[Name]["result"]>(
    {
      queryKey: [name, args, version],
      queryFn: () => call(name, args),
      enabled: connected && enabled,
      placeholderData: keepPreviousData,
      meta: { staleOn, notifies },
    },
    queryClient,
  );
}

/** Returns a tool's latest answer, which stays in place while the next one is on its way. */
export function useToolQuery<Name extends keyof Tools>(
  name: Name,
  args: Tools[Name]["args"],
  options: ToolQueryOptions = {},
) {
  return useTool(name, args, options, true).data;
}

/** Returns the same for a view that shows a failure itself, with whether the answer is for an earlier `version`. */
export function useToolAnswer<Name extends keyof Tools>(
  name: Name,
  args: Tools[Name]["args"],
  options: ToolQueryOptions = {},
) {
  const { data, error, isPlaceholderData, refetch } = useTool(name, args, options, false);
  const code = error instanceof ApiError ? error.code : undefined;
  return { answer: data, problem: error?.message, code, isOutdated: isPlaceholderData, askAgain: () => void refetch() };
}
