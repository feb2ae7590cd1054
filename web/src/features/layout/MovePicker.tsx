import { AppWindow, Folder, SquarePlus } from "lucide-react";
import type { PaneView } from "../../api/types";
import { Picker } from "../../palette/Picker";
import { counted, shortPath, tabTitle } from "../../state/format";
import { attempt } from "../../state/notices";
import { useView, workspaceById } from "../../state/view";
import { movePane, moveToNewTab } from "./moving";

/** The dialog that moves a pane to another tab or workspace without dragging. */
export function MovePicker({ pane }: { pane: PaneView }) {
  const view = useView.getState();
  const id = pane.pane;
  const own = workspaceById(view, pane.workspace);
  const toNewTab = () => moveToNewTab(id, pane.workspace);
  const tabs = (own?.tabs ?? [])
    .filter(({ tab }) => tab !== pane.tab)
    .map((tab) => ({
      title: tabTitle(tab, view.panes),
      icon: AppWindow,
      detail: counted(tab.panes.length, "pane"),
      run: () => attempt(movePane(id, { tab: String(tab.tab) })),
    }));
  const workspaces = view.workspaces
    .filter((other) => other !== own && !other.closed && other.machine === pane.machine)
    .map(({ workspace, name, folder }) => ({
      title: name,
      icon: Folder,
      detail: shortPath(folder, view.home),
      run: () => attempt(movePane(id, { workspace: String(workspace) })),
    }));
  const groups = { Tabs: [{ title: "A new tab", icon: SquarePlus, run: toNewTab }, ...tabs], Workspaces: workspaces };
  return <Picker label="Move pane" placeholder={`Move ${pane.handle} to…`} groups={groups} />;
}
