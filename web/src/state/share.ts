const isContainer = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/** Returns `next`, with each part that equals `before`'s replaced by that very object, so that React can skip it. */
export function reuseUnchanged<Value>(before: unknown, next: Value): Value {
  if (!isContainer(before) || !isContainer(next) || Array.isArray(before) !== Array.isArray(next)) return next;
  const entries = Object.entries(next).map(([key, value]) => [key, reuseUnchanged(before[key], value)] as const);
  const same = entries.length === Object.keys(before).length && entries.every(([key, value]) => value === before[key]);
  if (same) return before as Value;
  return (Array.isArray(next) ? entries.map(([, value]) => value) : Object.fromEntries(entries)) as Value;
}
