// The panels that can stand to the right of the panes. A row here gives one its frame, button and palette action.
import { FolderTree, GitBranch, UsersRound, type LucideIcon } from "lucide-react";
import type { ComponentType, CSSProperties } from "react";
import type { ActionId } from "../actions/keymap";
import type { WorkspaceView } from "../api/types";
import { Explorer } from "../features/editor/explorer/Explorer";
import { unreadByOwner } from "../features/rooms/state";
import { gitOf, type View } from "../state/view";
import { lazyComponent } from "../ui/lazyComponent";

export type Side = "rooms" | "git" | "explorer";

interface Panel {
  label: string;
  icon: LucideIcon;
  action: ActionId;
  /** Of the action. */
  title: string;
  width: number;
  /** How many things in it wait for the person. */
  count?: (view: View) => number;
  /** Marks the element that gets the keyboard with `data-keyboard`. */
  view: ComponentType<{ workspace: WorkspaceView }>;
}

export const SIDES: Record<Side, Panel> = {
  rooms: {
    label: "Rooms",
    icon: UsersRound,
    action: "toggle-rooms",
    title: "Show or hide the rooms",
    width: 400,
    count: unreadByOwner,
    view: lazyComponent("The rooms", async () => (await import("../features/rooms/RoomsPanel")).RoomsPanel),
  },
  git: {
    label: "Git",
    icon: GitBranch,
    action: "toggle-git",
    title: "Show or hide Git: changes, worktrees and conflicts",
    width: 600,
    count: (view) => gitOf(view, view.workspace)?.conflicts.length ?? 0,
    view: lazyComponent("The Git panel", async () => (await import("../features/worktrees/GitPanel")).GitPanel),
  },
  explorer: {
    label: "Files",
    icon: FolderTree,
    action: "toggle-explorer",
    title: "Show or hide the files",
    width: 250,
    view: Explorer,
  },
};

export const widthOf = (side: Side) => ({ "--width": `${SIDES[side].width}px` }) as CSSProperties;

export const sides = () => Object.entries(SIDES) as [Side, Panel][];
