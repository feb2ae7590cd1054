// Building a terminal takes tens of milliseconds. Hidden ones are built ahead, one per idle moment.

// Safari has no idle callback. A timer at least leaves room for input between two terminals.
const WITHOUT_IDLE_MS = 100;

const waiting = new Set<() => void>();
let scheduled = false;

function schedule() {
  if (scheduled || waiting.size === 0) return;
  scheduled = true;
  if (typeof requestIdleCallback === "function") requestIdleCallback(next);
  else setTimeout(next, WITHOUT_IDLE_MS);
}

function next() {
  const [build] = waiting;
  if (build) waiting.delete(build);
  build?.();
  scheduled = false;
  schedule();
}

/** Queues `build` for an idle moment, and returns the function that takes it out of the queue. */
export function prebuild(build: () => void) {
  waiting.add(build);
  schedule();
  return () => void waiting.delete(build);
}
