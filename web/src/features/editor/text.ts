/** The one change that turns a text into another, without the start and end that they share. */
export function difference(old: string, next: string) {
  const shorter = Math.min(old.length, next.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === next[head]) head++;
  while (tail < shorter - head && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  return { from: head, to: old.length - tail, insert: next.slice(head, next.length - tail) };
}

/** One level of indentation, going by the first indented line. One space is more likely a comment's margin. */
export function indentOf(text: string) {
  return /^(?:\t| {2,4})/m.exec(text)?.[0] ?? "    ";
}
