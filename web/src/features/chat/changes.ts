// One waiting call for each machine tells every chat on the page when its conversation has changed.
import { callOn } from "../../api/http";
import { IDS_PER_MACHINE } from "../../api/machine";
import { paneById, useView } from "../../state/view";

const page = String(Math.random());
// After a failure that leaves the connection up. A lost connection is followed by a new `follow`.
const RETRY_MS = 2000;

interface Listener {
  machine: string | null;
  /** The chats that wait for a change, by each pane's id on its own machine. */
  followers: Map<string, { stamp: string; changed: () => Promise<void> }>;
  round: number;
}

const listeners = new Map<string | null, Listener>();

async function listen(listener: Listener, ownRound: number) {
  const { machine, followers } = listener;
  // With nobody to follow, one last call ends the one that is waiting.
  while (ownRound === listener.round) {
    const stamps = Object.fromEntries([...followers].map(([pane, { stamp }]) => [pane, stamp]));
    const answer = await callOn(machine, "chat_changes", { page, stamps }).catch(() => undefined);
    if (ownRound !== listener.round || followers.size === 0) return;
    if (!answer) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    const readings = Object.entries(answer?.stamps ?? {}).map(async ([pane, stamp]) => {
      const follower = followers.get(pane);
      if (!follower) return;
      follower.stamp = stamp;
      await follower.changed();
    });
    await Promise.all(readings);
  }
}

function restart(listener: Listener) {
  const ownRound = ++listener.round;
  // The panes of a tab come and go together.
  queueMicrotask(() => void listen(listener, ownRound));
}

/** Calls `changed` now and after each change, until the returned function is called. */
export function followChat(pane: number, changed: () => Promise<void>) {
  const machine = paneById(useView.getState(), pane)?.machine ?? null;
  const listener: Listener = listeners.get(machine) ?? { machine, followers: new Map(), round: 0 };
  const key = String(machine ? pane % IDS_PER_MACHINE : pane);
  listeners.set(machine, listener);
  listener.followers.set(key, { stamp: "", changed });
  restart(listener);
  return () => {
    listener.followers.delete(key);
    restart(listener);
  };
}
