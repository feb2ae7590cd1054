// Sample host data for tests. Each has the fields that pure modules read, and takes any others as overrides.
import type { AttemptView, BoardTask, BoardView, PaneView, TabView, WorkspaceView } from "../api/types";

export function samplePane(pane: number, fields: Partial<PaneView> = {}) {
  const usual: Partial<PaneView> = {
    pane,
    handle: `shell-${pane}`,
    kind: "terminal",
    state: "idle",
    since: 0,
    unseen: false,
    asleep: false,
    name: null,
    target: null,
    tab: null,
    agent: null,
    reason: null,
    exit_code: null,
    failure: null,
    limit: null,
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

export function sampleTask(task: number, fields: Partial<BoardTask> = {}) {
  const usual: Partial<BoardTask> = {
    task,
    title: `Task ${task}`,
    status: "open",
    stage: null,
    body: null,
    agent: null,
    after: [],
    attachments: [],
  };
  return { ...usual, ...fields } as BoardTask;
}

export function sampleAttempt(task: number, stage: AttemptView["stage"], fields: Partial<AttemptView> = {}) {
  const usual: Partial<AttemptView> = { attempt: task, task, stage, since: 0, is_in_race: false };
  return { ...usual, ...fields } as AttemptView;
}

export function sampleBoard(attempts: AttemptView[], fields: Partial<BoardView> = {}): BoardView {
  return { room: "main", workspace: 1, run: null, attempts, races: [], ...fields };
}
