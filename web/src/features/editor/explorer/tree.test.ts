import { expect, test } from "vitest";
import { rowAfterKey, rowsOf, startingWith, type Listing } from "./tree";

const listing = (folders: string[], files: string[] = [], more = false): Listing => ({ folders, files, more });
const listings = new Map([
  ["/p", listing([".git", "docs", "src"], ["setup.py"])],
  ["/p/docs", listing([], ["a.md"])],
  ["/p/src", listing([], ["main.py"])],
]);
const rows = rowsOf("/p", (path) => listings.get(path), new Set(["/p/src"]));

function row(name: string) {
  const found = rows.find((one) => one.name === name);
  if (!found) throw new Error(`No row is named ${name}.`);
  return found;
}

test("folders come first, open ones show their entries, and .git is left out", () => {
  expect(rows.map(({ path, level }) => [path, level])).toEqual([
    ["/p/docs", 1],
    ["/p/src", 1],
    ["/p/src/main.py", 2],
    ["/p/setup.py", 1],
  ]);
});

test("entries of the root have one slash", () => {
  expect(rowsOf("/", () => listing(["etc"]), new Set())[0]?.path).toBe("/etc");
});

test.each<[Listing, string]>([
  [listing([]), "This folder is empty."],
  [listing([], ["a"], true), "There are more entries than can be listed."],
  [{ problem: "Permission denied." }, "Permission denied."],
])("a note says why entries are missing from %o", (found, name) => {
  expect(rowsOf("/p", () => found, new Set()).at(-1)).toMatchObject({ kind: "note", name });
});

test.each([
  ["docs", "ArrowUp", "docs"],
  ["docs", "ArrowDown", "src"],
  ["docs", "End", "setup.py"],
  ["setup.py", "ArrowDown", "setup.py"],
  ["src", "ArrowRight", "main.py"],
  ["main.py", "ArrowRight", "main.py"],
  ["main.py", "ArrowLeft", "src"],
])("at %s, %s goes to %s", (from, key, to) => expect(rowAfterKey(rows, row(from), key)).toBe(row(to)));

test("the side arrows open and close a folder, and other keys are left alone", () => {
  expect(rowAfterKey(rows, row("docs"), "ArrowRight")).toBe("activate");
  expect(rowAfterKey(rows, row("src"), "ArrowLeft")).toBe("activate");
  expect(rowAfterKey(rows, row("src"), "Tab")).toBeUndefined();
});

test("one letter goes on to the next match and wraps, and more letters may stay", () => {
  expect(startingWith(rows, row("src"), "s")).toBe(row("setup.py"));
  expect(startingWith(rows, row("setup.py"), "s")).toBe(row("src"));
  expect(startingWith(rows, row("src"), "sr")).toBe(row("src"));
});
