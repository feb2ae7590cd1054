// The one dialog that is open, if any.
import { create } from "zustand";
import type { Action } from "../actions/action";
import type { NewArgs, PaneView, WorkspaceView } from "../api/types";

/** Fixed when the dialog opens, since a page command can change the view behind it. */
export type NewPlace = Pick<NewArgs, "workspace" | "tab" | "beside" | "split" | "worktree"> & { cwd: string };

export interface Naming {
  title: string;
  description: string;
  current: string;
  /** For a line of text that is not a new name. */
  label?: string;
  button?: string;
  save: (name: string) => Promise<unknown>;
}

export interface Question {
  title: string;
  description: string;
  button: string;
  confirm: () => void;
}

/** A round table to set up, or with `table`, one to watch. */
export interface Seating {
  seats?: number[];
  room?: string;
  table?: number;
}

type Overlay =
  | { kind: "palette" | "composer" | "settings" | "drawer" }
  | { kind: "new-pane"; place: NewPlace }
  | { kind: "prompt"; panes?: number[] }
  | { kind: "move"; pane: PaneView }
  | { kind: "history"; workspace: WorkspaceView }
  | { kind: "pick"; label: string; groups: Record<string, Action[]> }
  | { kind: "clean-up"; workspace: number }
  | { kind: "members"; room: string }
  | ({ kind: "table" } & Seating)
  | ({ kind: "name" } & Naming)
  | ({ kind: "confirm" } & Question);

export const useOverlay = create<{ open?: Overlay }>(() => ({}));

export const openOverlay = (open: Overlay) => useOverlay.setState({ open });
export const closeOverlay = () => useOverlay.setState({ open: undefined });
