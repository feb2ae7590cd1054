// The host's word that something which the page fetches has changed. It passes through here, so that the code
// which fetches need not be loaded until a view needs it.

import type { StaleTopic } from "../api/types";

export type StaleName = StaleTopic;

const listeners: ((name: StaleName) => void)[] = [];

export function onStale(listener: (name: StaleName) => void) {
  listeners.push(listener);
}

export function markStale(names: StaleName[]) {
  for (const name of names) for (const listener of listeners) listener(name);
}
