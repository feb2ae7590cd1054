// A folder that is opened again shows its old entries until the new ones come.
import { queryOptions, useQueries } from "@tanstack/react-query";
import { useState } from "react";
import { callOn, errorMessage } from "../../../api/http";
import type { WorkspaceView } from "../../../api/types";
import { queryClient, refetch } from "../../../state/queries";
import { rowsOf, type Listing } from "./tree";

const KEPT_MS = 5 * 60_000;

/** Returns the rows of the tree under a folder. Each folder is listed when it is opened, and again on `refresh`. */
export function useFolders({ folder: root, machine }: WorkspaceView) {
  const [opened, setOpened] = useState(new Set<string>());
  const folderQuery = (path: string) =>
    queryOptions({
      queryKey: ["folder", machine, path],
      queryFn: (): Promise<Listing> =>
        callOn(machine, "folder", { path }).catch((error: unknown) => ({ problem: errorMessage(error) })),
      notifyOnChangeProps: ["data"],
      gcTime: KEPT_MS,
    });
  // Which folders are in sight depends on their parents' listings, so those are read before they are subscribed to.
  const rows = rowsOf(root, (path) => queryClient.getQueryData(folderQuery(path).queryKey), opened);
  const inSight = [root, ...rows.filter(({ open }) => open).map(({ path }) => path)];
  useQueries({ queries: inSight.map(folderQuery) }, queryClient);

  function toggle(path: string) {
    const next = new Set(opened);
    if (!next.delete(path)) next.add(path);
    setOpened(next);
  }

  return { rows, toggle, refresh: () => refetch({ queryKey: ["folder"] }), collapse: () => setOpened(new Set()) };
}
