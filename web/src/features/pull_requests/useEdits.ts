// The edits of each worktree's dialog. They outlast a failure, the dialog and a reload, until they have been pushed.
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { WorktreeView } from "../../api/types";
import type { Edits } from "./edits";

const UNTOUCHED: Edits = {};

const useAllEdits = create(
  persist((): Record<string, Edits | undefined> => ({}), {
    name: "covey.pulls",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export function useEdits({ path, created }: WorktreeView) {
  // A later worktree may have the same path.
  const key = `${path} ${created}`;
  const stored = useAllEdits((all) => all[key]);
  return {
    edits: stored ?? UNTOUCHED,
    edit: (change: Edits) => useAllEdits.setState((all) => ({ [key]: { ...all[key], ...change } })),
    forget: () => useAllEdits.setState({ [key]: undefined }),
  };
}
