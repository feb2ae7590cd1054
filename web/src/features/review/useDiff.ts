import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { call } from "../../api/http";
import { queryClient } from "../../state/queries";
import { useSocket } from "../../state/session";
import { usePageVisible } from "../../ui/hooks";
import type { DiffTarget } from "./state";

const WAIT_SECONDS = 3600;

/** Returns a diff that stays up to date while the page is visible. The host answers each call when there is news. */
export function useDiff(target: DiffTarget) {
  const queryKey = useMemo(() => ["diff", target], [target]);
  const connected = useSocket() !== undefined;
  const live = usePageVisible() && connected;

  async function followUntilProblem({ signal }: { signal: AbortSignal }) {
    const next = (since?: string) => call("diff", { ...target, since, timeout: WAIT_SECONDS }, signal);
    let diff = await next();
    while (!diff.problem) {
      queryClient.setQueryData(queryKey, diff);
      diff = await next(diff.revision);
    }
    return diff;
  }

  const { data, error, refetch } = useQuery({ queryKey, queryFn: followUntilProblem, enabled: live }, queryClient);
  // Disabling a query does not end its call, which would keep the host watching the folder.
  useEffect(() => {
    if (!live) void queryClient.cancelQueries({ queryKey, exact: true });
  }, [live, queryKey]);

  return { diff: data, problem: error?.message ?? data?.problem ?? undefined, retry: () => void refetch() };
}
