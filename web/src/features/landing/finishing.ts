// A finish that the page has asked for. It outlives its dialog, and only a cancel stops it.
import { call, errorMessage } from "../../api/http";
import type { Finished, Tools } from "../../api/types";
import { dismiss, showDone, toast } from "../../state/notices";

type Args = Tools["finish"]["args"];

/** What the dialog shows again when it is next opened for a worktree whose finish stopped while it was closed. */
const unseen = new Map<string, { args: Args; outcome: Finished }>();

const keyOf = (path: string) => `finish ${path}`;

export const unseenOutcome = (path: string) => unseen.get(path);

export function markSeen(path: string) {
  if (unseen.delete(path)) dismiss(keyOf(path));
}

export interface Finishing {
  /** How the finish ended. It is undefined after a cancel, and after the dialog has left. */
  outcome: Promise<Finished | undefined>;
  cancel: () => void;
  /** Says that no dialog will show the outcome, so that a notice must. */
  leave: () => void;
}

export function startFinishing(path: string, args: Args, cleanUp: () => void): Finishing {
  const key = keyOf(path);
  const controller = new AbortController();
  let watched = true;
  let running = true;
  const cancel = () => {
    if (!running) return;
    running = false;
    controller.abort();
    dismiss(key);
    showDone(`Finishing ${args.name} was cancelled.`);
  };
  const showFailure = (text: string) =>
    toast({ key, tone: "problem", title: `${args.name} was not merged`, text }, null);

  function ended(outcome: Finished) {
    running = false;
    if (outcome.status === "merged") {
      toast({ key, tone: "done", text: outcome.done, buttons: [{ label: "Clean up", run: cleanUp }] });
    } else if (!watched) {
      unseen.set(path, { args, outcome });
      showFailure(outcome.output ? `${outcome.done} Finish… shows its output.` : outcome.done);
    }
    return watched ? outcome : undefined;
  }
  function failed(error: unknown) {
    running = false;
    if (controller.signal.aborted) return undefined;
    if (watched) throw error;
    showFailure(errorMessage(error));
  }
  function leave() {
    watched = false;
    if (running)
      toast({ key, tone: "news", text: `Finishing ${args.name}…`, buttons: [{ label: "Cancel", run: cancel }] }, null);
  }
  return { outcome: call("finish", args, controller.signal).then(ended, failed), cancel, leave };
}
