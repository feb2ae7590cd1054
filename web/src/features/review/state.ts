// What the Git panel shows. Each browser remembers its own.
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { ReviewNote, Workplace } from "../../api/types";

interface Options {
  range: "uncommitted" | "against base";
  layout: "unified" | "side by side";
  /** By workspace, the path that was chosen while that pane was selected. */
  chosen: Record<number, { path: string; pane?: number }>;
}

export const useOptions = create(
  persist((): Options => ({ range: "uncommitted", layout: "unified", chosen: {} }), { name: "covey.git" }),
);

/** The arguments that name a working tree. */
export interface Target {
  workspace: string;
  worktree?: string;
  against?: string;
}

export const titleOf = (place: Workplace) => place.worktree?.name ?? "Folder";

export interface Draft extends Pick<ReviewNote, "path" | "side" | "line" | "text"> {
  /** Of the note that is being edited. */
  id?: number;
  /** The file as it was shown, for a new note. */
  blob?: string | null;
}

/** The note that is being written in each working tree. It outlasts a change of the diff, and of the panel. */
export const useDrafts = create<Record<string, Draft | undefined>>(() => ({}));

export const keyOf = ({ workspace, worktree }: Target) => `${workspace} ${worktree ?? ""}`;
export const setDraft = (target: Target, draft?: Draft) => useDrafts.setState({ [keyOf(target)]: draft });
