// What can be done with one pane.
import {
  ArrowLeftRight,
  Columns2,
  Copy,
  Hash,
  Maximize2,
  MessageSquare,
  MoveRight,
  Navigation,
  OctagonX,
  Pencil,
  Rows2,
  Search,
  X,
} from "lucide-react";
import { call } from "../../api/http";
import type { MoveArgs, PaneView } from "../../api/types";
import { chatAction, showsChat } from "../chat/toggle";
import { neighbour, SIDES } from "../layout/geometry";
import { paneRoomActions } from "../rooms/actions";
import { conversationActions } from "../round_tables/actions";
import { attempt } from "../../state/notices";
import { openOverlay } from "../../state/overlay";
import { isLiveAgent } from "../../state/status";
import { currentTab, goToPane, isMaximised, setMaximised, useView } from "../../state/view";
import { copy } from "../../ui/copy";
import { FIND_EVENT, tellPane } from "../../ui/keyboard";
import { offered, type Action } from "../../actions/action";
import { switchActions } from "./agentActions";
import { closePane, closeWord, endLinkedPane, hostOf } from "./closing";
import { addTab } from "../layout/tabActions";

/** The page follows the selected pane, so selecting it first is what shows where it went. */
export async function movePane(pane: number, to: Omit<MoveArgs, "pane">) {
  goToPane({ pane });
  await call("move", { pane: String(pane), ...to });
}

export function moveToNewTab(pane: number, workspace: number) {
  attempt(addTab(workspace).then((tab) => movePane(pane, { tab })));
}

function renamePane({ pane, handle, name }: PaneView) {
  openOverlay({
    kind: "name",
    title: `Rename ${handle}`,
    description: "The name becomes its handle, by which agents reach it. Leave it empty for the generated one.",
    current: name ?? "",
    save: (name) => call("rename", { pane: String(pane), name }),
  });
}

export function toggleMaximised(pane: PaneView) {
  goToPane(pane);
  setMaximised(!isMaximised(useView.getState()));
}

/** In groups, as its menu shows them. */
export function paneActions(pane: PaneView): Action[][] {
  const id = String(pane.pane);
  const split = (side: "right" | "down") => () =>
    openOverlay({ kind: "new-pane", place: { beside: id, split: side, cwd: pane.cwd } });
  const prompt = () => openOverlay({ kind: "prompt", panes: [pane.pane] });
  const move = () => openOverlay({ kind: "move", pane });
  const groups: Action[][] = [
    offered(
      { id: "copy-handle", title: "Copy handle", icon: Copy, run: () => copy(pane.handle) },
      { id: "copy-id", title: "Copy id", icon: Hash, run: () => copy(id) },
      isLiveAgent(pane) && { id: "prompt-pane", title: "Prompt this agent…", icon: MessageSquare, run: prompt },
      chatAction(pane),
    ),
    [...paneRoomActions(pane), ...conversationActions(pane)],
    [
      { id: "split-right", title: "Split right…", icon: Columns2, run: split("right") },
      { id: "split-down", title: "Split down…", icon: Rows2, run: split("down") },
      { id: "maximise", title: "Maximise or restore", icon: Maximize2, run: () => toggleMaximised(pane) },
      { id: "move-pane", title: "Move pane to…", icon: MoveRight, run: move },
      { id: "rename-pane", title: "Rename pane…", icon: Pencil, run: () => renamePane(pane) },
    ],
    offered(
      pane.tab !== null && { id: "close-pane", title: `${closeWord(pane)} pane`, icon: X, run: () => closePane(pane) },
      pane.address !== null && {
        title: `Close in ${hostOf(pane)}…`,
        icon: OctagonX,
        run: () => endLinkedPane(pane),
      },
    ),
  ];
  return groups.filter((group) => group.length > 0);
}

/** What only makes sense for the pane in front of the person. */
export function shownPaneActions(shown: PaneView): Action[] {
  const { pane, kind } = shown;
  const find = () => tellPane(pane, FIND_EVENT);
  const layout = currentTab(useView.getState())?.layout ?? null;
  const around = SIDES.flatMap((side): Action[] => {
    const other = neighbour(layout, pane, side);
    if (other === undefined) return [];
    const swap = () => attempt(movePane(pane, { beside: String(other), swap: true }));
    return [
      { id: `go-${side}`, title: `Go ${side} a pane`, icon: Navigation, run: () => goToPane({ pane: other }) },
      { id: `swap-${side}`, title: `Move pane ${side}`, icon: ArrowLeftRight, run: swap },
    ];
  });
  const searchable = kind !== "web" && !showsChat(useView.getState(), shown);
  return offered(
    searchable && { id: "find", title: `Find in ${kind === "editor" ? "file" : kind}`, icon: Search, run: find },
    ...(kind === "terminal" ? switchActions(shown).flat() : []),
    ...around,
  );
}
