import { useCallback, useState } from "react";
import { call, sentenceOf } from "../../../api/http";
import { rowsOf, type Listing } from "./tree";

/** The rows of the tree under a folder. Each folder is listed when it is opened, and again on `list`. */
export function useFolders(root: string) {
  const [listings, setListings] = useState(new Map<string, Listing>());
  const [opened, setOpened] = useState(new Set<string>());
  const rows = rowsOf(root, listings, opened);

  const list = useCallback((path: string) => {
    void call("folder", { path })
      .catch((error: unknown) => ({ problem: sentenceOf(error) }))
      .then((listing) => setListings((known) => new Map(known).set(path, listing)));
  }, []);

  function toggle(path: string) {
    const next = new Set(opened);
    if (!next.delete(path)) {
      next.add(path);
      list(path);
    }
    setOpened(next);
  }

  function refresh() {
    list(root);
    for (const { path, open } of rows) if (open) list(path);
  }

  return { rows, toggle, refresh, collapse: () => setOpened(new Set()) };
}
