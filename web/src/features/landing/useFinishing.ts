// The Finish dialog's dealings with the queue. An entry outlives the dialog, and only a cancel stops it.
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { ApiError, errorMessage } from "../../api/http";
import type { Finished } from "../../api/types";
import { attempt, showDone } from "../../state/notices";
import { cancelEntry, finishOne, type FinishArgs, type Subject } from "./requests";

const RECONNECT_MS = 1000;

/** Returns the outcome of an entry, also from the next host if this one goes. */
async function follow(subject: Subject, signal: AbortSignal) {
  for (;;) {
    try {
      return await finishOne(subject, { follow: true }, signal);
    } catch (error) {
      if (signal.aborted || !(error instanceof ApiError && error.code === "no_host")) throw error;
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  }
}

/** `onAnswer` is given the outcome, or the answer of an entry that waits for someone else. */
export function useFinishing({ workspace, name }: Subject, wasInQueue: boolean, onAnswer: (answer: Finished) => void) {
  const [phase, setPhase] = useState<"asking" | "following" | undefined>(wasInQueue ? "following" : undefined);
  const [problem, setProblem] = useState<string>();
  const started = useRef<Promise<Finished>>(undefined);
  const answered = useEffectEvent(onAnswer);

  useEffect(() => {
    if (phase !== "following") return;
    const controller = new AbortController();
    follow({ workspace, name }, controller.signal).then(
      (outcome) => {
        started.current = undefined;
        setPhase(undefined);
        answered(outcome);
      },
      (error: unknown) => {
        if (controller.signal.aborted) return;
        started.current = undefined;
        setPhase(undefined);
        setProblem(errorMessage(error));
      },
    );
    return () => controller.abort();
  }, [phase, workspace, name]);

  function start(args: FinishArgs) {
    setProblem(undefined);
    setPhase("asking");
    started.current = finishOne({ workspace, name }, { ...args, no_wait: true });
    started.current.then(
      (answer) => {
        if (answer.status === "queued") {
          setPhase("following");
          return;
        }
        started.current = undefined;
        setPhase(undefined);
        onAnswer(answer);
      },
      (error: unknown) => {
        started.current = undefined;
        setPhase(undefined);
        setProblem(errorMessage(error));
      },
    );
  }
  /** Cancels the entry that this dialog began, if that has not ended. */
  function cancelOwn() {
    const cancel = async (answer: Finished) => {
      if (answer.status !== "queued") return;
      const cancelled = await cancelEntry({ workspace, name });
      if ("queue" in cancelled) showDone(cancelled.queue[0]?.sentence ?? "");
    };
    if (started.current) attempt(started.current.then(cancel));
  }
  return { busy: phase !== undefined, problem, setProblem, start, cancelOwn };
}
