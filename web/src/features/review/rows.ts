// A hunk as lines with numbers, and as rows with two sides.
import type { Hunk } from "../../api/types";
import { revealHidden } from "../../state/format";

export interface Line {
  kind: "same" | "removed" | "added";
  old?: number;
  new?: number;
  text: string;
  /** Whether the line is the file's last, and has no line break. */
  unended?: boolean;
}

export function linesOf(hunk: Hunk) {
  const lines: Line[] = [];
  let oldNumber = hunk.old;
  let newNumber = hunk.new;
  for (const raw of hunk.lines) {
    const text = revealHidden(raw.slice(1).replace(/\r$/, ""));
    const last = lines.at(-1);
    if (raw.startsWith("-")) lines.push({ kind: "removed", old: oldNumber++, text });
    else if (raw.startsWith("+")) lines.push({ kind: "added", new: newNumber++, text });
    else if (raw.startsWith(" ")) lines.push({ kind: "same", old: oldNumber++, new: newNumber++, text });
    else if (last) last.unended = true;
  }
  return lines;
}

/** Returns the rows of a side-by-side diff. Each added line stands beside the removed one whose place it takes. */
export function pairLines(lines: Line[]) {
  const rows: [Line | undefined, Line | undefined][] = [];
  // The first row whose removed line has no added one beside it yet.
  let free = 0;
  for (const line of lines) {
    const row = rows[free];
    if (line.kind === "removed") rows.push([line, undefined]);
    else if (line.kind === "added" && row) {
      row[1] = line;
      free++;
    } else {
      rows.push([line.kind === "same" ? line : undefined, line]);
      free = rows.length;
    }
  }
  return rows;
}
