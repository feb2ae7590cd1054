// What can be done with tabs.
import { ArrowLeft, ArrowRight, LayoutGrid, Pencil, X } from "lucide-react";
import { available, type Action } from "../../actions/action";
import { call } from "../../api/http";
import type { TabView, WorkspaceView } from "../../api/types";
import { attempt } from "../../state/notices";
import { goToPane } from "../../state/view";
import { askForText } from "../../ui/simpleDialogs";
import { closeTab } from "../panes/closing";

export async function addTab(workspace: number) {
  return String((await call("tab new", { workspace: String(workspace) })).tab);
}

/** Opens a tab and goes to it. As in any terminal, it starts with a shell. */
export async function newTab(workspace: number) {
  goToPane(await call("new", { tab: await addTab(workspace) }));
}

export const reorderTab = (tab: number, index: number) =>
  attempt(call("tab move", { tab: String(tab), position: index + 1 }));

export function renameTab({ tab, name }: TabView) {
  askForText({
    title: "Rename tab",
    description: "A tab with no name shows its first pane's, and goes with its last pane.",
    current: name ?? "",
    save: (name) => call("tab rename", { tab: String(tab), name }),
  });
}

export function tabActions(tab: TabView, { tabs }: WorkspaceView): Action[][] {
  const index = tabs.indexOf(tab);
  const shift = (by: number) => () => reorderTab(tab.tab, index + by);
  const tidy = () => attempt(call("tab tidy", { tab: String(tab.tab) }));
  return [
    available(
      { id: "rename-tab", title: "Rename tab…", icon: Pencil, run: () => renameTab(tab) },
      tab.panes.length > 1 && { id: "tidy-tab", title: "Even out the panes", icon: LayoutGrid, run: tidy },
      index > 0 && { id: "tab-left", title: "Move tab left", icon: ArrowLeft, run: shift(-1) },
      index < tabs.length - 1 && { id: "tab-right", title: "Move tab right", icon: ArrowRight, run: shift(1) },
    ),
    [{ id: "close-tab", title: "Close tab", icon: X, run: () => closeTab(tab) }],
  ];
}
