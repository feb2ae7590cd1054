// The host's word that something which the page fetches has changed. It passes through here, so that the code
// which fetches need not be loaded until a view needs it.

import type { StaleTopic } from "../api/types";

const listeners: ((name: StaleTopic) => void)[] = [];

export function onStale(listener: (name: StaleTopic) => void) {
  listeners.push(listener);
}

export function markStale(names: StaleTopic[]) {
  for (const name of names) for (const listener of listeners) listener(name);
}
