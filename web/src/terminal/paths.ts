// Finding the files that a line of output mentions.

interface Mention {
  start: number;
  end: number;
  /** `FILE` or `FILE:LINE`, as `open` takes it. */
  target: string;
}

const PART = String.raw`[\p{L}\p{M}\p{N}_@+~./-]`;
// a.py:12:3 from most tools, a.ts(12,3) from TypeScript and MSVC, and "a.py", line 12 from Python.
const PLACE = String.raw`:(\d+)(?::\d+)?|\((\d+)(?:,\d+)?\)|", line (\d+)`;
const CANDIDATE = new RegExp(`(${PART}+)(?:${PLACE})?`, "gu");
const FILE_NAME = /(?:\.\p{L}[\p{L}\p{N}]*|[A-Z][a-z]+file)$/u;

export function mentionsIn(text: string): Mention[] {
  return [...text.matchAll(CANDIDATE)].flatMap(({ 0: whole, 1: word = "", 2: colon, 3: round, 4: python, index }) => {
    const line = colon ?? round ?? python;
    const path = line ? word : word.replace(/\.{1,3}$/, "");
    const signs = [line !== undefined, FILE_NAME.test(path), /\p{L}/u.test(path) && path.includes("/")];
    // One sign alone is as likely a time of day, a sentence or a fraction. Two slashes begin the rest of a URL.
    if (signs.filter(Boolean).length < 2 || path.startsWith("//")) return [];
    return [{ start: index, end: index + (line ? whole : path).length, target: line ? `${path}:${line}` : path }];
  });
}
