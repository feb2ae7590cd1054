import { useEffect, useState } from "react";
import { call, sentenceOf } from "../../api/http";
import type { DiffResult } from "../../api/types";
import { useSocket } from "../../state/session";
import { share } from "../../state/share";
import { usePageVisible } from "../../ui/hooks";
import type { Target } from "./state";

const WAIT_SECONDS = 3600;

/** A diff that stays up to date: the host answers each call when there is news. */
export function useDiff(target: Target) {
  const [state, setState] = useState<{ diff?: DiffResult; problem?: string }>({});
  const [tries, setTries] = useState(0);
  const [socket, visible] = [useSocket(), usePageVisible()];

  useEffect(() => {
    if (!socket || !visible) return;
    const leaving = new AbortController();
    async function follow() {
      for (let since: string | undefined; ;) {
        const diff = await call("diff", { ...target, since, timeout: WAIT_SECONDS }, leaving.signal);
        setState((known) => ({ diff: share(known.diff, diff), problem: diff.problem ?? undefined }));
        if (diff.problem) return;
        since = diff.revision;
      }
    }
    follow().catch((error: unknown) => {
      if (!leaving.signal.aborted) setState((known) => ({ ...known, problem: sentenceOf(error) }));
    });
    return () => leaving.abort();
  }, [target, socket, visible, tries]);

  return { ...state, retry: () => setTries(tries + 1) };
}
