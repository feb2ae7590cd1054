// Choosing the working tree that the Git panel shows.
import { showSidePanel } from "../../app/sidePanels";
import { lookAt, useView } from "../../state/view";
import { useGitOptions } from "../review/state";
import { GIT_PANEL } from "./conflicts";

/** Chooses a workspace's working tree, until another pane is selected. */
export function chooseWorkingTree(workspace: number, path: string) {
  const pane = useView.getState().selected;
  useGitOptions.setState(({ chosen }) => ({ chosen: { ...chosen, [workspace]: { path, pane } } }));
}

/** Goes to a workspace and opens the Git panel, on a working tree if one is given. */
export function showInGitPanel(workspace: number, path: string | null) {
  if (useView.getState().workspace !== workspace) lookAt({ workspace });
  if (path) chooseWorkingTree(workspace, path);
  showSidePanel(GIT_PANEL);
}
