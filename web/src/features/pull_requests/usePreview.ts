import { useEffect, useState } from "react";
import { call, errorMessage } from "../../api/http";
import type { Submitted } from "../../api/types";
import { useSocket } from "../../state/session";
import { useDebounced } from "../../ui/useDebounced";
import type { Subject } from "../landing/requests";
import { useTrusted } from "../worktrees/TrustCards";
import type { PushArgs } from "./edits";
import { about } from "./requests";

// Each preview asks the forge, so a branch's name is not tried letter by letter.
const TYPING_MS = 500;

interface Answered {
  question?: string;
  /** The last answer, which stays in place when a later preview fails. */
  answer?: Submitted;
  problem?: string;
  /** The repositories to choose between. They stay on offer once one has been chosen. */
  repositories: string[];
}

/** Returns what `pr` would do with some arguments. It asks again when they change, and when the host is back. */
export function usePreview({ workspace, name }: Subject, args: PushArgs) {
  const [answered, setAnswered] = useState<Answered>({ repositories: [] });
  const [round, setRound] = useState(0);
  const wanted = JSON.stringify(args);
  const settled = useDebounced(wanted, TYPING_MS);
  const trusted = useTrusted(workspace);
  const socket = useSocket();
  const question = [settled, round, trusted].join();

  useEffect(() => {
    const controller = new AbortController();
    const asked = { ...about({ workspace, name }), ...(JSON.parse(settled) as PushArgs), preview: true };
    call("pr open", asked, controller.signal).then(
      (answer) => {
        if (controller.signal.aborted) return;
        const offered = answer.repositories ?? [];
        setAnswered(({ repositories }) => ({
          question,
          answer,
          repositories: offered.length > 0 ? offered : repositories,
        }));
      },
      (error: unknown) => {
        if (!controller.signal.aborted) setAnswered((last) => ({ ...last, question, problem: errorMessage(error) }));
      },
    );
    return () => controller.abort();
  }, [workspace, name, settled, question, socket]);

  const isLooking = wanted !== settled || answered.question !== question;
  return { ...answered, isLooking, lookAgain: () => setRound((last) => last + 1) };
}
