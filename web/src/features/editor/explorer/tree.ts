// A folder tree as the rows that show it, and where keys lead among them.
import type { Tools } from "../../../api/types";

export type Listing = Pick<Tools["folder"]["result"], "folders" | "files" | "more"> | { problem: string };

export interface Row {
  path: string;
  name: string;
  level: number;
  parent: string;
  /** The kind of row. A note says why a folder shows fewer entries than might be expected. */
  kind: "folder" | "file" | "note";
  open: boolean;
}

function noteOn(listing: Listing) {
  if ("problem" in listing) return listing.problem;
  if (listing.more) return "There are more entries than can be listed.";
  return listing.folders.length + listing.files.length === 0 ? "This folder is empty." : undefined;
}

export function rowsOf(
  parent: string,
  listingOf: (path: string) => Listing | undefined,
  opened: Set<string>,
  level = 1,
): Row[] {
  const listing = listingOf(parent);
  if (!listing) return [];
  const row = (kind: Row["kind"], name: string): Row => {
    const path = `${parent.replace(/\/$/, "")}/${kind === "note" ? "/" : name}`;
    return { path, name, level, parent, kind, open: kind === "folder" && opened.has(path) };
  };
  const { folders, files } = "problem" in listing ? { folders: [], files: [] } : listing;
  const note = noteOn(listing);
  return [
    ...folders
      .filter((name) => name !== ".git")
      .map((name) => row("folder", name))
      .flatMap((folder) => [folder, ...(folder.open ? rowsOf(folder.path, listingOf, opened, level + 1) : [])]),
    ...files.map((name) => row("file", name)),
    ...(note ? [row("note", note)] : []),
  ];
}

/** Returns the row that a key leads to, or "activate" to open or close this one, or nothing for any other key. */
export function rowAfterKey(rows: Row[], row: Row, key: string): Row | "activate" | undefined {
  const index = rows.indexOf(row);
  const next = rows[index + 1];
  switch (key) {
    case "Enter":
    case " ":
      return "activate";
    case "ArrowDown":
      return next ?? row;
    case "ArrowUp":
      return rows[index - 1] ?? row;
    case "Home":
      return rows[0];
    case "End":
      return rows.at(-1);
    case "ArrowRight":
      if (row.kind === "folder" && !row.open) return "activate";
      return next?.parent === row.path ? next : row;
    case "ArrowLeft":
      return row.open ? "activate" : (rows.find(({ path }) => path === row.parent) ?? row);
  }
}

/** The next row whose name starts with what was typed. More letters narrow the match, and so may stay on this row. */
export function startingWith(rows: Row[], row: Row, typed: string) {
  const from = rows.indexOf(row) + (typed.length === 1 ? 1 : 0);
  return [...rows.slice(from), ...rows.slice(0, from)].find(({ name }) => name.toLowerCase().startsWith(typed));
}
