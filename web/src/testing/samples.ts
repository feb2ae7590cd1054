// Sample host data for tests. Each has the fields that pure modules read, and takes any others as overrides.
import type { PaneView, TabView, WorkspaceView } from "../api/types";

export function samplePane(pane: number, fields: Partial<PaneView> = {}) {
  const usual: Partial<PaneView> = {
    pane,
    handle: `shell-${pane}`,
    kind: "terminal",
    state: "idle",
    since: 0,
    unseen: false,
    name: null,
    target: null,
    tab: null,
    agent: null,
    reason: null,
    exit_code: null,
    machine: null,
    conversation: null,
    prompts: [],
  };
  return { ...usual, ...fields } as PaneView;
}

export function sampleTab(tab: number, panes: number[], name: string | null = null): TabView {
  return { tab, panes, name, layout: null, created: 0, activity: 0 };
}

export function sampleWorkspace(workspace: number, fields: Partial<WorkspaceView> = {}) {
  const usual: Partial<WorkspaceView> = { workspace, tabs: [], closed: false, opened: workspace, current_tab: null };
  return { ...usual, ...fields } as WorkspaceView;
}
