// What the Git panel shows. Each browser remembers its own.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { ReviewNote, Workplace } from "../../api/types";

type Range = "uncommitted" | "against base";

interface Options {
  range: Range;
  /** The range for a worktree with an open pull request, whose reviewers comment on committed work. */
  pullRange: Range;
  layout: "unified" | "side by side";
  /** The working tree that was chosen in each workspace, with the pane that was selected then. */
  chosen: Record<number, { path: string; pane?: number }>;
}

export const useGitOptions = create(
  persist((): Options => ({ range: "uncommitted", pullRange: "against base", layout: "unified", chosen: {} }), {
    name: "covey.git",
  }),
);

/** The arguments that name a working tree, a turn, or an attempt at a task. Only the first takes notes. */
export interface DiffTarget {
  workspace?: string;
  worktree?: string;
  against?: string;
  turn?: number;
  attempt?: { room: string; task: number; attempt: number };
}

export const titleOf = (place: Workplace) => place.worktree?.name ?? "Folder";

export interface Draft extends Pick<ReviewNote, "path" | "side" | "line" | "text"> {
  /** The id of the note that is being edited. */
  id?: number;
  /** The git blob of the file as it was shown, for a new note. */
  blob?: string | null;
}

/** The note that is being written in each working tree. It outlasts a change of the diff, and of the panel. */
export const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

export const keyOf = ({ workspace, worktree, turn }: DiffTarget) => `${workspace ?? ""} ${turn ?? worktree ?? ""}`;
export const setDraft = (target: DiffTarget, draft?: Draft) => useDrafts.setState({ [keyOf(target)]: draft });
