// What can be done with one pane.
import { Columns2, Copy, Hash, OctagonX, Pencil, Plus, Rows2, Search, Undo2, X } from "lucide-react";
import { groupActions, type Action, type MaybeAction } from "../../actions/action";
import { call } from "../../api/http";
import type { ClosedView, PaneView, WorkspaceView } from "../../api/types";
import { declared } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import type { View } from "../../state/view";
import { copy } from "../../ui/copy";
import { FIND_EVENT, sendPaneEvent } from "../../ui/keyboard";
import { askForText } from "../../ui/simpleDialogs";
import { showsChat } from "../chat/toggle";
import { switchActions } from "./agentActions";
import { closePane, closeWord, endLinkedPane, hostOf, reopen } from "./closing";
import { NewPaneDialog } from "./NewPaneDialog";

export function renameAction({ pane, handle, name }: PaneView): Action {
  const run = () =>
    askForText({
      title: `Rename ${handle}`,
      description: "The name becomes its handle, by which agents reach it. Leave it empty for the generated one.",
      current: name ?? "",
      save: (name) => call("rename", { pane: String(pane), name }),
    });
  return { id: "rename-pane", title: "Rename pane…", icon: Pencil, run };
}

/** Returns what all features offer for a pane, in the groups of its menu. */
export function paneActions(pane: PaneView): Action[][] {
  const groups = groupActions(declared("paneMenu").map(({ group, list }) => [group, list(pane)]));
  return Object.values(groups).filter((group) => group.length > 0);
}

export const copyActions = ({ pane, handle }: PaneView): Action[] => [
  { id: "copy-handle", title: "Copy handle", icon: Copy, run: () => copy(handle) },
  { id: "copy-id", title: "Copy id", icon: Hash, run: () => copy(String(pane)) },
];

export function splitActions({ pane, cwd }: PaneView): Action[] {
  const split = (side: "right" | "down") => () =>
    openDialog(NewPaneDialog, { place: { beside: String(pane), split: side, cwd } });
  return [
    { id: "split-right", title: "Split right…", icon: Columns2, run: split("right") },
    { id: "split-down", title: "Split down…", icon: Rows2, run: split("down") },
  ];
}

export const closeActions = (pane: PaneView): MaybeAction[] => [
  pane.tab !== null && { id: "close-pane", title: `${closeWord(pane)} pane`, icon: X, run: () => closePane(pane) },
  pane.address !== null && { title: `Close in ${hostOf(pane)}…`, icon: OctagonX, run: () => endLinkedPane(pane) },
];

export function newPaneAction({ workspace, folder }: WorkspaceView, tab: number | undefined): Action {
  const where = tab === undefined ? { workspace: String(workspace) } : { tab: String(tab) };
  const run = () => openDialog(NewPaneDialog, { place: { ...where, cwd: folder } });
  return { id: "new-pane", title: "New pane…", icon: Plus, run };
}

/** Returns the selected pane's menu, and what makes sense only for the pane in front of the person. */
export function selectedPaneActions(view: View, pane: PaneView): MaybeAction[] {
  const { kind } = pane;
  const searchable = kind !== "web" && !showsChat(view, pane);
  const find = () => sendPaneEvent(pane.pane, FIND_EVENT);
  return [
    ...paneActions(pane).flat(),
    searchable && { id: "find", title: `Find in ${kind === "editor" ? "file" : kind}`, icon: Search, run: find },
    ...(kind === "terminal" ? switchActions(pane).flat() : []),
  ];
}

export function reopenAction({ pane, handle }: ClosedView): Action {
  return { title: `Reopen ${handle}`, icon: Undo2, run: () => attempt(reopen([pane])) };
}
