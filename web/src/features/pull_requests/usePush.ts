// The dialog's dealings with a push. That outlives the dialog and the host, and only a cancel stops it.
import { useEffect, useEffectEvent, useRef, useState } from "react";
import { call, errorMessage } from "../../api/http";
import type { SubmissionView, Submitted } from "../../api/types";
import { showProblem } from "../../state/notices";
import type { Subject } from "../landing/requests";
import { about, isHostAway } from "./requests";

const RECONNECT_MS = 1000;

const goesOn = ({ status }: Submitted) => status === "running" || status === "pending";
const failure = (name: string, error: unknown): Submitted => ({ name, status: "failed", done: errorMessage(error) });

export const isSuccess = ({ status }: Submitted) => ["opened", "updated", "unchanged"].includes(status);

/** Returns the outcome of a worktree's last push. The host then takes the person as told, and puts up no card. */
async function outcomeOf(subject: Subject, signal: AbortSignal) {
  while (!signal.aborted) {
    try {
      const answer = await call("pr wait", about(subject), signal);
      if (!goesOn(answer)) return answer;
    } catch (error) {
      if (!isHostAway(error)) return failure(subject.name, error);
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
  return undefined;
}

interface Options {
  /** The worktree's push, whoever asked for it. */
  submission: SubmissionView | undefined;
  /** Whether a push from this dialog has begun, whose outcome has yet to be given to `onEnd`. */
  isAwaited: boolean;
  onBegin: () => void;
  onEnd: (outcome: Submitted) => void;
}

export function usePush({ workspace, name }: Subject, { submission, isAwaited, onBegin, onEnd }: Options) {
  const [isAsking, setAsking] = useState(false);
  const isOpen = useRef(false);
  const ended = useEffectEvent(onEnd);
  // The push may leave the host's state a moment before its outcome comes.
  const [wasListed, setListed] = useState(false);
  const [last, setLast] = useState<SubmissionView>();
  if (submission !== last) {
    setLast(submission);
    if (submission && !last) setListed(true);
  }
  const follows = !isAsking && (isAwaited || wasListed);

  useEffect(() => {
    isOpen.current = true;
    return () => void (isOpen.current = false);
  }, []);

  useEffect(() => {
    if (!follows) return;
    const controller = new AbortController();
    void outcomeOf({ workspace, name }, controller.signal).then((outcome) => {
      if (!outcome || controller.signal.aborted) return;
      setListed(false);
      ended(outcome);
    });
    return () => controller.abort();
  }, [follows, workspace, name]);

  async function start(request: () => Promise<Submitted>) {
    setAsking(true);
    const answer = await request().catch((error: unknown) => failure(name, error));
    setAsking(false);
    if (goesOn(answer) || isSuccess(answer)) onBegin();
    else if (isOpen.current) onEnd(answer);
    // No push began, so the host has no card that would say so.
    else showProblem(`${name} was not pushed. ${answer.done}`);
  }
  return { busy: isAsking || follows, start };
}
