// Generated from the Python models by `npm run types`. Do not edit.

export type HostMessage = StateMessage | ShowPane | ShowNotice | RunAction;
export type StaleTopic = "policy" | "activity" | "board" | "turns" | "languages" | "tasks";
export type PageMessage = Watch | Input | Fit | Seen | Looking | Drawn | FollowActivity;
export type PRESET = "default" | "ask-before-changes" | "read-only";

export interface Api {
  host: HostMessage;
  topics: Topics;
  page: PageMessage;
  tools: Tools;
}
/**
 * The topics that have changed. The first of a connection has every topic that the page may see.
 */
export interface StateMessage {
  type: "state";
  topics: Partial<Topics>;
  stale: StaleTopic[];
}
/**
 * Bring a workspace, a tab or a pane into view. The keyboard stays where it is unless `keyboard` is set.
 */
export interface ShowPane {
  type: "show";
  workspace: number;
  tab: number | null;
  pane: number | null;
  line: number | null;
  keyboard: boolean;
}
/**
 * A short notice: from `notify`, or, with no sender, about something the page asked for that could not be done.
 */
export interface ShowNotice {
  type: "notice";
  text: string;
  sender: string | null;
  pane: number | null;
}
/**
 * Run a view action, without moving the keyboard.
 */
export interface RunAction {
  type: "action";
  action:
    | "next-needing"
    | "next-pane"
    | "previous-pane"
    | "next-tab"
    | "previous-tab"
    | "next-workspace"
    | "previous-workspace"
    | "maximise"
    | "toggle-sidebar"
    | "toggle-explorer";
}
export interface Topics {
  /**
   * All that needs the person, on this machine and the linked ones, most urgent first.
   */
  needs: NeedView[];
  /**
   * The one notification to show. None withdraws it.
   */
  alert: Alert | null;
  settings: Settings;
  /**
   * Why config.toml cannot be read.
   */
  settings_problem: string | null;
  /**
   * The time until which a program that asked was told of a light background. None while that is still so.
   */
  light_until: number | null;
  /**
   * The open panes of this machine and the linked ones.
   */
  panes: PaneView[];
  /**
   * The panes that `close` with `undo` can bring back. The one closed last comes last.
   */
  closed: ClosedView[];
  /**
   * The view actions that `action` can run, with what each does.
   */
  actions: {
    "next-needing"?: string;
    "next-pane"?: string;
    "previous-pane"?: string;
    "next-tab"?: string;
    "previous-tab"?: string;
    "next-workspace"?: string;
    "previous-workspace"?: string;
    maximise?: string;
    "toggle-sidebar"?: string;
    "toggle-explorer"?: string;
  };
  /**
   * The workspaces of this machine and the linked ones, with their tabs.
   */
  workspaces: WorkspaceView[];
  /**
   * The person's home folder, for shortening paths.
   */
  home: string;
  /**
   * The agents that Covey knows, and whether each is installed.
   */
  agents: AgentView[];
  /**
   * The cards that wait for the owner, on this machine and the linked ones.
   */
  approvals: ApprovalView[];
  /**
   * The saved teams, by name.
   */
  teams: {
    [k: string]: TeamMember[];
  };
  /**
   * The working trees of each workspace, with their agents and conflicts.
   */
  git: GitView[];
  /**
   * The entries that are in a landing queue, and those that have stopped and need the person.
   */
  landings: EntryView[];
  /**
   * The last lines of each check that is running for a landing queue.
   */
  check_outputs: CheckOutput[];
  /**
   * The rooms of this machine and the linked ones, with their members.
   */
  rooms: RoomView[];
  /**
   * The round tables that are running.
   */
  tables: TableView[];
  /**
   * The pull requests that Covey follows.
   */
  pulls: PullView[];
  /**
   * The pushes for pull requests that are under way, and those that have stopped and need the person.
   */
  submissions: SubmissionView[];
  /**
   * The linked tmux servers. Their panes are among the others.
   */
  tmux: TmuxView[];
  /**
   * The agents that run in herdr.
   */
  herdr: HerdrAgent[];
  /**
   * The paired devices.
   */
  devices: DeviceView[];
  /**
   * The paired device that this page is on, if any. Such a page is sent only the topics that its rights cover.
   */
  device: DeviceView | null;
  /**
   * The linked machines. What is on them is in the other topics, under ids of its own.
   */
  machines: MachineView[];
  /**
   * What is under way on each board. The tasks themselves are many, so a page asks for those.
   */
  boards: BoardView[];
}
/**
 * One thing that needs the person.
 */
export interface NeedView {
  id: string;
  kind:
    | "card"
    | "question"
    | "blocked"
    | "limit"
    | "failed"
    | "expired"
    | "done"
    | "task"
    | "landing"
    | "pull_request"
    | "mail"
    | "notice";
  title: string;
  detail: string;
  since: number;
  /**
   * @default null
   */
  pane: number | null;
  /**
   * @default null
   */
  approval: number | null;
  /**
   * @default null
   */
  turn: number | null;
  /**
   * @default null
   */
  task: number | null;
  /**
   * @default null
   */
  room: string | null;
  /**
   * @default null
   */
  worktree: string | null;
  /**
   * @default null
   */
  workspace: number | null;
  /**
   * @default null
   */
  machine: string | null;
  /**
   * @default false
   */
  can_dismiss: boolean;
}
/**
 * The one notification that stands for all that is outstanding.
 */
export interface Alert {
  id: number;
  title: string;
  body: string;
  pane: number | null;
}
/**
 * The whole of `config.toml`.
 */
export interface Settings {
  /**
   * Unset, it is chosen once and kept, unless something else takes it.
   *
   * @default null
   */
  port: number | null;
  /**
   * The HTTPS address at which paired devices reach Covey. Unset, none can.
   *
   * @default null
   */
  public_url: string | null;
  /**
   * The program of a shell pane. Unset, it is `$SHELL`.
   *
   * @default null
   */
  shell: string | null;
  /**
   * Follow shells' commands and folder.
   *
   * @default true
   */
  shell_integration: boolean;
  /**
   * Where new worktrees go. A relative path starts from each workspace's folder.
   *
   * @default "~/.covey/worktrees"
   */
  worktree_folder: string;
  /**
   * Install a missing language server at its first use.
   *
   * @default false
   */
  install_language_servers: boolean;
  /**
   * Agents' own permission prompts and questions join the queue.
   *
   * @default true
   */
  agent_cards: boolean;
  /**
   * Covey asks before an agent that never asks runs or edits anything.
   *
   * @default true
   */
  gate: boolean;
  /**
   * Go on with a turn that a usage limit cut short, after the reset. Board runs always do.
   *
   * @default false
   */
  resume_after_limit: boolean;
  /**
   * Write to `host.log` why each state and turn was judged so.
   *
   * @default false
   */
  debug_log: boolean;
  /**
   * @default {"theme":"system","font_size":13,"chat":false}
   */
  app: Appearance;
  /**
   * @default {"prefix":null,"keys":{},"mouse":true,"bell":true}
   */
  ui: UiSection;
  /**
   * @default {"finished":true,"needs_input":true,"stopped":true,"conflict":true,"chime":false,"command":[]}
   */
  notifications: Notifications;
  /**
   * @default {"enabled":true,"preset":"default","groups":{},"tools":{}}
   */
  policy: PolicySection;
  /**
   * @default {"join":"automatic"}
   */
  rooms: RoomsSection;
  /**
   * @default {"idle_seconds":600,"request_seconds":30}
   */
  lsp: LspSection;
  /**
   * @default {"enabled":true,"days":14,"megabytes":1024}
   */
  checkpoints: CheckpointsSection;
  /**
   * @default {"enabled":false,"idle_seconds":1800}
   */
  sleep: SleepSection;
  limits: Limits;
}
/**
 * The `[app]` table: how the page looks.
 */
export interface Appearance {
  /**
   * The app's colours.
   *
   * @default "system"
   */
  theme: "system" | "light" | "dark";
  /**
   * The terminals' text, in pixels.
   *
   * @default 13
   */
  font_size: number;
  /**
   * Show agents as a chat, unless chosen for a pane.
   *
   * @default false
   */
  chat: boolean;
}
/**
 * The `[ui]` table: the keys and habits of `covey ui`.
 */
export interface UiSection {
  /**
   * The key that begins a command. Unset, it is C-b, or C-q inside tmux.
   *
   * @default null
   */
  prefix: string | null;
  /**
   * The keys of an action, such as `zoom = ["prefix z", "M-z"]`.
   *
   * @default {}
   */
  keys: {
    [k: string]: string | string[];
  };
  /**
   * Off leaves the mouse to your terminal, unless a program wants it.
   *
   * @default true
   */
  mouse: boolean;
  /**
   * Ring the terminal's bell, also in `attach`.
   *
   * @default true
   */
  bell: boolean;
}
/**
 * The `[notifications]` table: which events notify the owner.
 */
export interface Notifications {
  /**
   * Notify when an agent has finished.
   *
   * @default true
   */
  finished: boolean;
  /**
   * Notify when one needs input.
   *
   * @default true
   */
  needs_input: boolean;
  /**
   * Notify when one stops unexpectedly.
   *
   * @default true
   */
  stopped: boolean;
  /**
   * Notify when two worktrees would conflict.
   *
   * @default true
   */
  conflict: boolean;
  /**
   * Play a sound with each.
   *
   * @default false
   */
  chime: boolean;
  /**
   * A program to run for each, with its arguments. It is given the event.
   *
   * @maxItems 100
   * @default []
   */
  command: string[];
}
/**
 * The `[policy]` table: what agents may do.
 */
export interface PolicySection {
  /**
   * The master switch: off refuses every agent.
   *
   * @default true
   */
  enabled: boolean;
  /**
   * The rules to start from.
   *
   * @default "default"
   */
  preset: "default" | "ask-before-changes" | "read-only";
  /**
   * A rule for a group of tools, such as `workspaces`.
   *
   * @default {}
   */
  groups: {
    [k: string]: "allow" | "ask" | "off";
  };
  /**
   * A rule for one tool. It comes before its group's.
   *
   * @default {}
   */
  tools: {
    [k: string]: "allow" | "ask" | "off";
  };
}
/**
 * The `[rooms]` table.
 */
export interface RoomsSection {
  /**
   * With `manual`, new panes and guests are in no room until you add them.
   *
   * @default "automatic"
   */
  join: "automatic" | "manual";
}
/**
 * The `[lsp]` table: the time limits of language servers.
 */
export interface LspSection {
  /**
   * A language server stops after this long unused.
   *
   * @default 600
   */
  idle_seconds: number;
  /**
   * It counts as hung after this long with no answer or progress.
   *
   * @default 30
   */
  request_seconds: number;
}
/**
 * The `[checkpoints]` table: what is kept so that turns can be undone.
 */
export interface CheckpointsSection {
  /**
   * Record the files before and after each turn of an agent.
   *
   * @default true
   */
  enabled: boolean;
  /**
   * A turn can be undone for this long.
   *
   * @default 14
   */
  days: number;
  /**
   * Beyond this much for all turns together, the oldest go.
   *
   * @default 1024
   */
  megabytes: number;
}
/**
 * The `[sleep]` table: ending the processes of agents that rest.
 */
export interface SleepSection {
  /**
   * Agents sleep after a time of rest, and after a reboot.
   *
   * @default false
   */
  enabled: boolean;
  /**
   * The time of rest.
   *
   * @default 1800
   */
  idle_seconds: number;
}
/**
 * The `[limits]` table: how long things last.
 */
export interface Limits {
  /**
   * A card expires after this long.
   *
   * @default 600
   */
  approval_seconds: number;
  /**
   * A prompt that could not be typed is cancelled after this long.
   *
   * @default 3600
   */
  queue_seconds: number;
  /**
   * A worktree's check is ended after this long, and has failed.
   *
   * @default 3600
   */
  check_seconds: number;
  /**
   * A link from `covey pair` works for this long.
   *
   * @default 300
   */
  pairing_seconds: number;
  /**
   * A claim lapses this long after its holder's last activity.
   *
   * @default 900
   */
  claim_seconds: number;
}
export interface PaneView {
  pane: number;
  handle: string;
  name: string | null;
  address: string | null;
  kind: "terminal" | "editor" | "web";
  workspace: number;
  tab: number | null;
  cwd: string;
  branch: string | null;
  target: string | null;
  line: number | null;
  unsaved: boolean;
  started_by: string | null;
  starter_pane: number | null;
  created: number;
  activity: number;
  since: number;
  /**
   * @default null
   */
  agent: string | null;
  /**
   * @default false
   */
  skips_approvals: boolean;
  /**
   * @default null
   */
  usage: Usage | null;
  /**
   * @default []
   */
  subagents: SubagentView[];
  /**
   * @default null
   */
  conversation: string | null;
  /**
   * @default false
   */
  has_transcript: boolean;
  /**
   * @default null
   */
  chat: boolean | null;
  /**
   * @default "idle"
   */
  state: "idle" | "working" | "blocked" | "unknown" | "exited";
  /**
   * @default null
   */
  reason: string | null;
  /**
   * @default false
   */
  unseen: boolean;
  /**
   * @default false
   */
  asleep: boolean;
  /**
   * @default null
   */
  room: string | null;
  /**
   * @default 0
   */
  unread: number;
  /**
   * @default null
   */
  held: Held | null;
  /**
   * @default null
   */
  arrival: Arrival | null;
  /**
   * @default null
   */
  pid: number | null;
  /**
   * @default null
   */
  exit_code: number | null;
  /**
   * @default 0
   */
  cols: number;
  /**
   * @default 0
   */
  rows: number;
  /**
   * @default ""
   */
  program: string;
  /**
   * @default ""
   */
  last_line: string;
  /**
   * @default null
   */
  last_answer: string | null;
  /**
   * @default []
   */
  prompts: QueuedPrompt[];
  /**
   * @default null
   */
  failure: FailedTurn | null;
  /**
   * @default null
   */
  limit: PaneLimit | null;
  /**
   * @default null
   */
  machine: string | null;
}
/**
 * How many tokens a conversation has used, and whether its account has run out.
 */
export interface Usage {
  /**
   * @default null
   */
  context: number | null;
  /**
   * @default null
   */
  window: number | null;
  /**
   * @default null
   */
  input: number | null;
  /**
   * @default null
   */
  output: number | null;
  /**
   * @default null
   */
  model: string | null;
  /**
   * @default false
   */
  limited: boolean;
  /**
   * @default null
   */
  resets: number | null;
}
export interface SubagentView {
  id: string;
  kind: string;
  tool: string | null;
  since: number;
}
/**
 * Mail that should wake a pane, and cannot yet.
 */
export interface Held {
  count: number;
  reason: string;
  since: number;
  can_force: boolean;
}
/**
 * The last message that came for a pane.
 */
export interface Arrival {
  id: number;
  sender: string;
  text: string;
  time: number;
}
export interface QueuedPrompt {
  turn: number;
  sender: string;
  status: "queued" | "submitted" | "answered" | "blocked" | "interrupted" | "failed" | "cancelled" | "unconfirmed";
  held: string | null;
  text: string;
  cancellable: boolean;
  /**
   * @default false
   */
  held_by_chat: boolean;
  /**
   * @default false
   */
  announces_mail: boolean;
}
/**
 * A turn whose failure stands.
 */
export interface FailedTurn {
  turn: number;
  reason: string;
  held: number;
}
/**
 * The usage limit that a pane's account has reached.
 */
export interface PaneLimit {
  account: string;
  reason: string;
  resets: number | null;
}
export interface ClosedView {
  pane: number;
  handle: string;
  /**
   * @default null
   */
  conversation?: string | null;
}
export interface WorkspaceView {
  workspace: number;
  name: string;
  folder: string;
  closed: boolean;
  skips_approvals: boolean;
  tabs: TabView[];
  current_tab: number | null;
  created: number;
  opened: number;
  activity: number;
  /**
   * @default null
   */
  machine: string | null;
}
export interface TabView {
  tab: number;
  name: string | null;
  layout: number | Split | null;
  panes: number[];
  created: number;
  activity: number;
}
/**
 * A row or a column of panes and other splits.
 */
export interface Split {
  direction: "right" | "down";
  children: (number | Split)[];
  sizes: number[];
}
export interface AgentView {
  agent: string;
  name: string;
  installed: boolean;
  install: string;
  models: string[];
}
/**
 * A pending card. In every text, control and invisible characters are spelled out.
 */
export interface ApprovalView {
  id: number;
  kind: "request" | "question" | "permission" | "settings" | "notice";
  tool: string;
  pane: number | null;
  program: string | null;
  caller: string;
  caller_pane: number | null;
  sentence: string;
  detail: string;
  diff: boolean;
  warning: string | null;
  heavy: boolean;
  holds: boolean;
  questions: QuestionView[];
  choices: ChoiceView[];
  with_all: string[];
  expires: number | null;
}
/**
 * One question on a card.
 */
export interface QuestionView {
  text: string;
  options: OptionView[];
  multiple: boolean;
  free: boolean;
}
/**
 * One answer that a question offers.
 */
export interface OptionView {
  label: string;
  description: string;
}
/**
 * One way to decide a card.
 */
export interface ChoiceView {
  id: string;
  label: string;
  verdict: "allowed" | "denied" | "answered" | "dismissed" | "handed back";
  lasting: boolean;
}
/**
 * One or more panes of a team that run the same agent with the same arguments.
 */
export interface TeamMember {
  agent: string;
  /**
   * @default 1
   */
  count?: number;
  /**
   * @default ""
   */
  model?: string;
  /**
   * @default ""
   */
  flags?: string;
}
export interface GitView {
  workspace: number;
  isolates: boolean;
  places: Workplace[];
  conflicts: ConflictView[];
  breaks: Break[];
  checks_together: boolean;
  breaks_trouble: string | null;
  /**
   * @default false
   */
  trusted?: boolean;
}
/**
 * A workspace's own folder, or one of its worktrees.
 */
export interface Workplace {
  worktree: WorktreeView | null;
  path: string;
  branch: string | null;
  agents: Recipient[];
  panes: number[];
}
export interface WorktreeView {
  name: string;
  /**
   * @default null
   */
  title?: string | null;
  path: string;
  branch: string | null;
  base: string;
  port: number;
  created: number;
  present: boolean;
  panes: string[];
  setup: "none" | "waiting" | "running" | "done" | "failed" | "denied";
  trouble: string | null;
  setup_output: string | null;
  /**
   * @default false
   */
  foreign?: boolean;
}
/**
 * An agent that review notes or a conflict could be sent to, with the reasons why they cannot be.
 */
export interface Recipient {
  pane: number;
  handle: string;
  cannot_submit: string | null;
  cannot_paste: string | null;
}
export interface ConflictView {
  worktrees: string[];
  paths: string[];
  files: string[];
  /**
   * @default false
   */
  undecided?: boolean;
}
/**
 * Worktrees whose merge fails the check, although it passes with any one of them left out.
 */
export interface Break {
  worktrees: string[];
  paths: string[];
  output: string;
}
/**
 * An entry that is in the queue, or that has stopped and needs the person.
 */
export interface EntryView {
  name: string;
  into: string;
  strategy: "merge" | "squash" | "rebase";
  files: string[];
  findings: string[];
  uncommitted: number;
  check: string | null;
  check_allowed: boolean;
  /**
   * @default null
   */
  commit?: string | null;
  /**
   * @default null
   */
  output?: string | null;
  /**
   * @default null
   */
  turn?: number | null;
  workspace: number;
  path: string;
  status:
    | "committing"
    | "pending"
    | "queued"
    | "checking"
    | "landing"
    | "handed over"
    | "in a turn"
    | "removing"
    | "merged"
    | "ready"
    | "nothing"
    | "conflict"
    | "conflict markers"
    | "secret"
    | "check failed"
    | "failed"
    | "cancelled";
  sentence: string;
  needs_you: boolean;
  since: number;
  asked_by: string;
  message: string | null;
  is_check_given: boolean;
  hand_over: boolean;
  remove: boolean;
  log: string | null;
}
/**
 * The last lines of a check that is running.
 */
export interface CheckOutput {
  log: string;
  text: string;
}
export interface RoomView {
  room: number;
  name: string;
  workspace: number | null;
  members: MemberView[];
  earliest: number;
  latest: number;
  for_owner: number;
}
export interface MemberView {
  handle: string;
  pane: number | null;
  connected: boolean;
  coordinator: boolean;
  unread: number;
  claims: string[];
}
/**
 * A round table, running or ended.
 */
export interface TableView {
  table: number;
  room: string;
  seats: number[];
  speaker: number | null;
  turns: number;
  budget: number;
  exchange: boolean;
  ended:
    | "agreed"
    | "turn limit"
    | "stopped"
    | "no answer"
    | "nothing to pass on"
    | "conversation changed"
    | "unreachable"
    | null;
  why: string;
}
/**
 * A pull request as the forge last described it.
 */
export interface PullView {
  name: string;
  workspace: number;
  path: string | null;
  number: number;
  url: string;
  title: string;
  author: string;
  state: "open" | "merged" | "closed";
  draft: boolean;
  checks: "pending" | "passed" | "failed" | "none";
  check_runs: CheckView[];
  review: "none" | "requested" | "approved" | "changes requested";
  conflicts: boolean;
  repository: string;
  branch: string;
  base: string;
  comments: number;
  task: number | null;
  fix: "off" | "on" | "working" | "stopped";
  tries_left: number;
  needs_you: string | null;
  trouble: string | null;
}
export interface CheckView {
  name: string;
  status: "pending" | "passed" | "failed";
  summary: string;
  url: string | null;
}
/**
 * A push that is under way, or that has stopped and needs the person.
 */
export interface SubmissionView {
  name: string;
  workspace: number;
  path: string;
  status:
    | "committing"
    | "pending"
    | "checking"
    | "pushing"
    | "opening"
    | "opened"
    | "updated"
    | "unchanged"
    | "nothing"
    | "in a turn"
    | "conflict markers"
    | "secret"
    | "diverged"
    | "unpushed base"
    | "merged before"
    | "check failed"
    | "failed"
    | "cancelled";
  sentence: string;
  needs_you: boolean;
  approval: number | null;
  output: string | null;
}
export interface TmuxView {
  socket: string;
  suffix: string;
  version: string | null;
  sessions: number;
  panes: number;
  kept: string[];
  problem: string | null;
}
export interface HerdrAgent {
  id: string;
  terminal: string;
  name: string;
  agent: string | null;
  title: string | null;
  workspace: string;
  cwd: string | null;
  state: "idle" | "working" | "blocked" | "done" | "unknown" | "exited";
  since: number;
}
/**
 * A paired device, or an unused link that pairs one.
 */
export interface DeviceView {
  device: number;
  name: string;
  rights: ("watch" | "rooms" | "manage-rooms" | "board" | "approve" | "type")[];
  expires: number | null;
  connected: boolean;
  seen: number | null;
}
/**
 * A linked machine.
 */
export interface MachineView {
  name: string;
  target: string | null;
  state: "connecting" | "connected" | "down";
  problem: string | null;
  since: number;
  panes: number;
  unsent: number;
  home: string;
  installed: string[];
}
/**
 * What is under way on one room's board.
 */
export interface BoardView {
  room: string;
  workspace: number | null;
  run: RunView | null;
  attempts: AttemptView[];
  races: RaceView[];
}
/**
 * A room's run that has paused, or else its latest.
 */
export interface RunView {
  is_going: boolean;
  paused: string | null;
  is_full: boolean;
  asked_by: string;
  base: string;
  agents: string[];
  parallel: number;
  max_waiting: number;
  land: "ask" | "merge" | "pr";
  review: string | null;
  check: string | null;
  tries: number;
  handoff: string[];
  machines: string[];
  budget: number | null;
  spent: number | null;
}
/**
 * One attempt, as its card on the board shows it.
 */
export interface AttemptView {
  attempt: number;
  task: number;
  name: string;
  agent: string;
  machine: string | null;
  pane: number | null;
  stage: "working" | "checking" | "review" | "ready" | "landing" | "stuck" | null;
  ending: "landed" | "cancelled" | "released" | null;
  cause: "turn" | "question" | "no change" | "takeover" | "problem" | "error" | "person" | null;
  sentence: string;
  is_in_race: boolean;
  needs_pull_request: boolean;
  tries: number;
  since: number;
  seconds: number;
  changed: number;
  added: number;
  removed: number;
  check: "passed" | "failed" | "conflict" | "none" | null;
  review: "reviewing" | "failed" | "approved" | "changes requested" | "no verdict" | null;
  pull: string | null;
  commit: string | null;
  spending: Spending | null;
}
/**
 * The tokens of some requests to models, and their cost.
 */
export interface Spending {
  /**
   * @default 0
   */
  input?: number;
  /**
   * @default 0
   */
  output?: number;
  /**
   * @default 0
   */
  cache_read?: number;
  /**
   * @default 0
   */
  cache_write?: number;
  /**
   * @default 0
   */
  cost?: number | null;
  /**
   * @default 0
   */
  known_cost?: number;
}
/**
 * A race that nobody has won yet. Its entries are the attempts at its task.
 */
export interface RaceView {
  task: number;
  status: "racing" | "judging" | "finished" | "landing";
  judge: string | null;
  verdict: Verdict | null;
}
/**
 * What a judge has said.
 */
export interface Verdict {
  winner: string | null;
  text: string;
}
/**
 * Start or stop a pane's stream. It opens with a SCREEN frame; more follow after a resize or a lag.
 */
export interface Watch {
  type: "watch";
  pane: number;
  on: boolean;
  /**
   * @default false
   */
  resume?: boolean;
  /**
   * @default false
   */
  pictures?: boolean;
}
/**
 * A key, a paste or the mouse from a page with no terminal emulator, which the pane's own host encodes.
 */
export interface Input {
  type: "input";
  pane: number;
  event: Key | Typed | Paste | Mouse | Focus;
}
/**
 * One key press. `name` is a character, with A to Z as their lower case plus shift, or a name such as `enter`.
 */
export interface Key {
  name: string;
  /**
   * @default false
   */
  ctrl?: boolean;
  /**
   * @default false
   */
  alt?: boolean;
  /**
   * @default false
   */
  shift?: boolean;
}
/**
 * Printable characters that were typed one after another.
 */
export interface Typed {
  text: string;
}
/**
 * Text that was pasted.
 */
export interface Paste {
  pasted: string;
}
/**
 * A press, a release or a movement of the mouse, at a column and a row that count from zero.
 */
export interface Mouse {
  action: "press" | "release" | "motion";
  button: "left" | "middle" | "right" | "wheel_up" | "wheel_down" | "wheel_left" | "wheel_right" | null;
  x: number;
  y: number;
  /**
   * @default false
   */
  ctrl?: boolean;
  /**
   * @default false
   */
  alt?: boolean;
  /**
   * @default false
   */
  shift?: boolean;
}
/**
 * A terminal has gained or lost the keyboard.
 */
export interface Focus {
  focused: boolean;
}
/**
 * The size this page has room for. It applies unless another open page typed there last.
 *
 * No device may send it, so none ever sets a pane's size.
 */
export interface Fit {
  type: "fit";
  pane: number;
  cols: number;
  rows: number;
}
/**
 * The person is looking at the pane, which clears its `unseen` flag.
 */
export interface Seen {
  type: "seen";
  pane: number;
}
/**
 * What the page shows. Sent on connecting, and whenever it changes.
 */
export interface Looking {
  type: "looking";
  attentive: boolean;
  /**
   * @default false
   */
  visible?: boolean;
  tab: number | null;
  panes: number[];
  /**
   * @default false
   */
  light?: boolean | null;
}
/**
 * The page has finished with this many more bytes of binary frames, headers included.
 *
 * Every frame must be counted, also one for a pane it no longer shows: large ones wait while 1 MiB is outstanding.
 */
export interface Drawn {
  type: "drawn";
  bytes: number;
}
/**
 * Start or stop being told that `activity` is stale.
 */
export interface FollowActivity {
  type: "follow-activity";
  on: boolean;
}
export interface Tools {
  agents: {
    args: AgentsArgs;
    result: AgentsResult;
  };
  approvals: {
    args: Args;
    result: ApprovalsResult;
  };
  commands: {
    args: CommandsArgs;
    result: CommandList | CommandResult;
  };
  diff: {
    args: DiffArgs;
    result: DiffResult;
  };
  events: {
    args: EventsArgs;
    result: EventPage;
  };
  explain: {
    args: ExplainArgs;
    result: PaneExplanation | RecordingExplanation;
  };
  launch: {
    args: LaunchArgs;
    result: Executable;
  };
  lsp: {
    args: LspArgs;
    result: LspResult | NotYet | Undecided;
  };
  panes: {
    args: PanesArgs;
    result: PanesResult;
  };
  read: {
    args: ReadArgs;
    result: ReadResult;
  };
  status: {
    args: Args;
    result: StatusResult;
  };
  transcript: {
    args: TranscriptArgs;
    result: TranscriptResult;
  };
  turns: {
    args: TurnsArgs;
    result: TurnsResult;
  };
  usage: {
    args: UsageArgs;
    result: UsageReport;
  };
  wait: {
    args: Covey_Features_Waiting_Tools_Wait__WaitArgs;
    result: WaitResult | TurnResult | SeveralTurns | NeedsWaited | CommandResult | Result;
  };
  workspaces: {
    args: WorkspacesArgs;
    result: WorkspaceList;
  };
  ask: {
    args: AskArgs;
    result: Answered | Undecided;
  };
  focus: {
    args: FocusArgs;
    result: Done;
  };
  notify: {
    args: NotifyArgs;
    result: Done;
  };
  open: {
    args: OpenArgs;
    result: OpenResult;
  };
  rename: {
    args: RenameArgs;
    result: Done;
  };
  claim: {
    args: ClaimArgs;
    result: ClaimsResult;
  };
  digest: {
    args: DigestArgs;
    result: DigestResult;
  };
  inbox: {
    args: InboxArgs;
    result: Collected;
  };
  message: {
    args: MessageArgs;
    result: Sent;
  };
  note: {
    args: NoteArgs;
    result: NoteList | NoteView;
  };
  peers: {
    args: PeersArgs;
    result: PeersResult;
  };
  "task list": {
    args: ListTasksArgs;
    result: TaskList;
  };
  "task add": {
    args: AddTaskArgs;
    result: BoardTask;
  };
  "task show": {
    args: TaskArgs;
    result: ShownTask;
  };
  "task edit": {
    args: EditTaskArgs;
    result: BoardTask;
  };
  "task move": {
    args: MoveTaskArgs;
    result: BoardTask;
  };
  "task import": {
    args: ImportTasksArgs;
    result: Imported;
  };
  "task claim": {
    args: ClaimTaskArgs;
    result: BoardTask;
  };
  "task release": {
    args: TaskArgs;
    result: BoardTask;
  };
  "task done": {
    args: FinishTaskArgs;
    result: BoardTask;
  };
  "task remove": {
    args: TaskArgs;
    result: Done;
  };
  "task diff": {
    args: TaskDiffArgs;
    result: DiffResult;
  };
  "task transcript": {
    args: TaskTranscriptArgs;
    result: TranscriptResult;
  };
  "task wait": {
    args: Covey_Features_Board_Tools_WorkOptions__WaitArgs;
    result: RunResult;
  };
  "task pause": {
    args: BoardArgs;
    result: Done;
  };
  action: {
    args: ActionArgs;
    result: Actions | Done;
  };
  close: {
    args: CloseArgs;
    result: Done;
  };
  interrupt: {
    args: InterruptArgs;
    result: Done;
  };
  key: {
    args: KeyArgs;
    result: TypingResult | ProgramResponse;
  };
  lsp_rename: {
    args: LspRenameArgs;
    result: LspRenameResult | NotYet | Undecided;
  };
  new: {
    args: NewArgs;
    result: NewResult;
  };
  prompt: {
    args: PromptArgs;
    result: TurnResult;
  };
  "review list": {
    args: ReviewArgs;
    result: ReviewNoteList;
  };
  "review add": {
    args: AddReviewNoteArgs;
    result: ReviewNoteSaved;
  };
  run: {
    args: RunArgs;
    result: CommandResult;
  };
  send: {
    args: SendArgs;
    result: TypingResult | ProgramResponse;
  };
  ssh: {
    args: SshArgs;
    result: NewResult;
  };
  undo: {
    args: UndoArgs;
    result: UndoResult;
  };
  wake: {
    args: WakeArgs;
    result: Done;
  };
  move: {
    args: MoveArgs;
    result: Done;
  };
  "tab list": {
    args: ListTabsArgs;
    result: WorkspaceList;
  };
  "tab new": {
    args: NewTabArgs;
    result: TabResult;
  };
  "tab open": {
    args: TabArgs;
    result: TabResult;
  };
  "tab rename": {
    args: RenameTabArgs;
    result: TabResult;
  };
  "tab move": {
    args: MoveTabArgs;
    result: TabResult;
  };
  "tab tidy": {
    args: TabArgs;
    result: TabResult;
  };
  "tab close": {
    args: CloseTabArgs;
    result: TabResult;
  };
  "workspace list": {
    args: Args;
    result: WorkspaceList;
  };
  "workspace new": {
    args: NewWorkspaceArgs;
    result: WorkspaceResult;
  };
  "workspace open": {
    args: WorkspaceArgs;
    result: WorkspaceResult;
  };
  "workspace rename": {
    args: RenameWorkspaceArgs;
    result: WorkspaceResult;
  };
  "workspace move": {
    args: MoveWorkspaceArgs;
    result: WorkspaceResult;
  };
  "workspace close": {
    args: WorkspaceArgs;
    result: WorkspaceResult;
  };
  "workspace remove": {
    args: WorkspaceArgs;
    result: WorkspaceResult;
  };
  "worktree list": {
    args: ListWorktreesArgs;
    result: WorktreeList;
  };
  "worktree new": {
    args: NewWorktreeArgs;
    result: WorktreeResult;
  };
  "worktree remove": {
    args: RemoveWorktreeArgs;
    result: WorktreesRemoved;
  };
  "worktree restore": {
    args: OneWorktreeArgs;
    result: WorktreeResult;
  };
  "worktree adopt": {
    args: AdoptWorktreeArgs;
    result: WorktreeResult;
  };
  "worktree conflicts": {
    args: ConflictsArgs;
    result: ConflictList;
  };
  "worktree setup": {
    args: OneWorktreeArgs;
    result: WorktreeResult;
  };
  "worktree prune": {
    args: WorktreesArgs;
    result: Done;
  };
  attach: {
    args: AttachArgs;
    result: Attachable;
  };
  connect: {
    args: ConnectArgs;
    result: ConnectResult;
  };
  deliver: {
    args: DeliverArgs;
    result: Done;
  };
  finish: {
    args: FinishArgs;
    result: Finished | FinishedSeveral | QueueListing | CheckLog;
  };
  "herdr list": {
    args: Args;
    result: HerdrAgents;
  };
  "herdr open": {
    args: OpenHerdrArgs;
    result: HerdrPane;
  };
  isolate: {
    args: IsolateArgs;
    result: IsolateResult;
  };
  "languages list": {
    args: ListLanguagesArgs;
    result: LanguagesResult;
  };
  "languages install": {
    args: InstallLanguageArgs;
    result: Done | NotYet;
  };
  "languages stop": {
    args: LanguageArgs;
    result: Done;
  };
  "languages forget": {
    args: LanguageArgs;
    result: Done;
  };
  "machine list": {
    args: Args;
    result: MachineList;
  };
  "machine add": {
    args: AddMachineArgs;
    result: Done;
  };
  "machine remove": {
    args: MachineArgs;
    result: Done;
  };
  "machine reconnect": {
    args: MachineArgs;
    result: Done;
  };
  mode: {
    args: ModeArgs;
    result: ModeResult;
  };
  pass: {
    args: PassArgs;
    result: Done;
  };
  "pr open": {
    args: OpenPullArgs;
    result: Submitted;
  };
  "pr list": {
    args: PullsArgs;
    result: PullList;
  };
  "pr show": {
    args: OnePullArgs;
    result: OnePull;
  };
  "pr log": {
    args: OnePullArgs;
    result: FailureLogs;
  };
  "pr fix": {
    args: FixPullArgs;
    result: Done;
  };
  "pr wait": {
    args: WaitForPushArgs;
    result: Submitted;
  };
  "pr cancel": {
    args: OnePullArgs;
    result: Done;
  };
  "pr checkout": {
    args: CheckOutPullArgs;
    result: CheckedOut;
  };
  "pr fork": {
    args: PullsArgs;
    result: Forked;
  };
  "race start": {
    args: StartRaceArgs;
    result: RaceResult;
  };
  "race show": {
    args: ShowRaceArgs;
    result: RaceResult;
  };
  "race pick": {
    args: PickArgs;
    result: RaceResult;
  };
  restart: {
    args: Args;
    result: Done;
  };
  "review edit": {
    args: EditReviewNoteArgs;
    result: ReviewNoteSaved;
  };
  "review accept": {
    args: ReviewNoteArgs;
    result: ReviewNoteSaved;
  };
  "review remove": {
    args: ReviewNoteArgs;
    result: Done;
  };
  "review clear": {
    args: ReviewArgs;
    result: Done;
  };
  "review send": {
    args: SendReviewArgs;
    result: ReviewSent;
  };
  "review ask": {
    args: AskReviewArgs;
    result: ReviewOutcome;
  };
  "room list": {
    args: Args;
    result: RoomList;
  };
  "room read": {
    args: ReadRoomArgs;
    result: Discussion;
  };
  "room post": {
    args: PostArgs;
    result: Sent;
  };
  "room export": {
    args: ExportRoomArgs;
    result: Export;
  };
  "room new": {
    args: RoomArgs;
    result: Done;
  };
  "room rename": {
    args: RenameRoomArgs;
    result: Done;
  };
  "room clear": {
    args: RoomArgs;
    result: Done;
  };
  "room delete": {
    args: RoomArgs;
    result: Done;
  };
  "room add": {
    args: MembersArgs;
    result: Done;
  };
  "room remove": {
    args: MembersArgs;
    result: Done;
  };
  "room coordinator": {
    args: CoordinatorArgs;
    result: Done;
  };
  sleep: {
    args: SleepArgs;
    result: Done;
  };
  start: {
    args: StartArgs;
    result: StartResult;
  };
  stop: {
    args: Args;
    result: Done;
  };
  switch: {
    args: SwitchArgs;
    result: Switched;
  };
  table: {
    args: TableArgs;
    result: TableResult | TableList;
  };
  "task run": {
    args: RunTasksArgs;
    result: RunResult;
  };
  "task resume": {
    args: ResumeArgs;
    result: Done;
  };
  "task land": {
    args: LandTaskArgs;
    result: Decided;
  };
  "task retry": {
    args: RetryTaskArgs;
    result: Decided;
  };
  "task cancel": {
    args: TaskArgs;
    result: Decided;
  };
  "team list": {
    args: Args;
    result: TeamList;
  };
  "team start": {
    args: StartTeamArgs;
    result: TeamStarted;
  };
  "team save": {
    args: SaveTeamArgs;
    result: Done;
  };
  "team remove": {
    args: TeamArgs;
    result: Done;
  };
  "tmux list": {
    args: Args;
    result: TmuxList;
  };
  "tmux link": {
    args: SocketArgs;
    result: TmuxChange;
  };
  "tmux unlink": {
    args: SocketArgs;
    result: TmuxChange;
  };
  "tmux keep": {
    args: KeepArgs;
    result: TmuxChange;
  };
  "tmux share": {
    args: ShareArgs;
    result: TmuxChange;
  };
  trust: {
    args: TrustArgs;
    result: TrustResult | TrustedRepositories | Done;
  };
  activity: {
    args: ActivityArgs;
    result: ActivityResult;
  };
  answer: {
    args: AnswerArgs;
    result: Done;
  };
  approve: {
    args: ApproveArgs;
    result: Done;
  };
  decide: {
    args: DecideArgs;
    result: Done;
  };
  deny: {
    args: DenyArgs;
    result: Done;
  };
  "devices list": {
    args: Args;
    result: DeviceList;
  };
  "devices grant": {
    args: DeviceRightsArgs;
    result: DeviceList;
  };
  "devices withhold": {
    args: DeviceRightsArgs;
    result: DeviceList;
  };
  "devices rename": {
    args: RenameDeviceArgs;
    result: DeviceList;
  };
  "devices revoke": {
    args: RevokeDeviceArgs;
    result: DeviceList;
  };
  limits: {
    args: LimitsArgs;
    result: LimitsResult;
  };
  needs: {
    args: NeedsArgs;
    result: NeedsResult;
  };
  pair: {
    args: PairArgs;
    result: Pairing;
  };
  "policy show": {
    args: Args;
    result: PolicyResult;
  };
  "policy on": {
    args: Args;
    result: PolicyResult;
  };
  "policy off": {
    args: Args;
    result: PolicyResult;
  };
  "policy preset": {
    args: PresetArgs;
    result: PolicyResult;
  };
  "policy set": {
    args: ToolRuleArgs;
    result: PolicyResult;
  };
  "policy group": {
    args: GroupRuleArgs;
    result: PolicyResult;
  };
  "policy reset": {
    args: PolicyToolArgs;
    result: PolicyResult;
  };
  "policy reset-group": {
    args: PolicyGroupArgs;
    result: PolicyResult;
  };
  "policy lead": {
    args: LeadArgs;
    result: PolicyResult;
  };
  "policy helpers": {
    args: AllowHelpersArgs;
    result: PolicyResult;
  };
  "policy forget": {
    args: ForgetPairArgs;
    result: PolicyResult;
  };
  settings: {
    args: SettingsArgs;
    result: SettingsResult;
  };
  token: {
    args: TokenArgs;
    result: TokenResult | Done;
  };
  ui: {
    args: Args;
    result: UiAllowed;
  };
  url: {
    args: Args;
    result: SignInLink;
  };
  chat: {
    args: ChatArgs;
    result: ChatResult;
  };
  chat_changes: {
    args: ChangesArgs;
    result: ChangesResult;
  };
  "chat_compose load": {
    args: ComposerArgs;
    result: ChatDraft;
  };
  "chat_compose draft": {
    args: ComposerTextArgs;
    result: Done;
  };
  "chat_compose send": {
    args: ComposerTextArgs;
    result: QueuedMessage;
  };
  "chat_compose model": {
    args: ComposerTextArgs;
    result: QueuedMessage;
  };
  "chat_compose stop": {
    args: ComposerArgs;
    result: Done;
  };
  chat_sent: {
    args: SentArgs;
    result: TurnResult;
  };
  chat_show: {
    args: ShowChatArgs;
    result: Done;
  };
  "document load": {
    args: DocumentArgs;
    result: LoadedDocument;
  };
  "document draft": {
    args: DocumentTextArgs;
    result: Done;
  };
  "document discard": {
    args: DocumentArgs;
    result: Done;
  };
  "document save": {
    args: DocumentTextArgs;
    result: SavedDocument;
  };
  folder: {
    args: FolderArgs;
    result: FolderResult;
  };
  news: {
    args: NewsArgs;
    result: NewsResult;
  };
  resize: {
    args: ResizeArgs;
    result: Done;
  };
  scrollback: {
    args: ScrollbackArgs;
    result: ScrollbackResult;
  };
}
export interface AgentsArgs {
  /**
   * those that are not installed too
   *
   * @default false
   */
  all?: boolean;
  /**
   * leave out the versions, and so run no agent's program
   *
   * @default false
   */
  quick?: boolean;
}
/**
 * The agents that Covey knows.
 */
export interface AgentsResult {
  agents: KnownAgent[];
  problems: string[];
}
/**
 * One agent of the catalog, as it is installed here.
 */
export interface KnownAgent {
  agent: string;
  name: string;
  installed: boolean;
  path: string | null;
  version: string | null;
  tested: string | null;
  can: ("start" | "state" | "prompt" | "replies" | "tools" | "history" | "resume" | "once")[];
  connection: "connected" | "absent" | "stale" | "unreadable" | null;
  needs_connecting: boolean;
  problem: string | null;
  last_call: number | null;
  install: string;
  models: string[];
}
/**
 * The arguments of one tool.
 */
export interface Args {
  [k: string]: never;
}
/**
 * The cards and the blocked panes that wait for the owner.
 */
export interface ApprovalsResult {
  approvals: ApprovalView[];
  blocked: BlockedPane[];
  only_own: boolean;
}
/**
 * A pane that waits for the owner and has no card, as after "Answer in the pane" or with `agent_cards` off.
 */
export interface BlockedPane {
  pane: number;
  handle: string;
  reason: string | null;
}
export interface CommandsArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * @default null
   */
  id?: number | null;
  /**
   * @default null
   */
  offset?: number | null;
  /**
   * with --id: wait for its end, and exit with its code
   *
   * @default false
   */
  exit_code?: boolean;
  /**
   * with --exit-code: seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
}
/**
 * The commands that a shell pane has run.
 */
export interface CommandList {
  pane: number;
  handle: string;
  commands: CommandView[];
  marked: boolean;
}
/**
 * One command that a shell has run, or is running.
 */
export interface CommandView {
  command: number;
  line: string;
  cwd: string;
  status: "running" | "finished";
  exit_code: number | null;
  started: number;
  duration: number;
  full_screen: boolean;
}
/**
 * A command with its output.
 */
export interface CommandResult {
  /**
   * @default false
   */
  timed_out?: boolean;
  command: number;
  line: string;
  cwd: string;
  status: "running" | "finished";
  exit_code: number | null;
  started: number;
  duration: number;
  full_screen: boolean;
  pane: number;
  handle: string;
  output: string;
  cursor: number;
  more: number | null;
  note: string | null;
}
export interface DiffArgs {
  /**
   * @default null
   */
  worktree?: string | null;
  /**
   * @default null
   */
  turn?: number | null;
  /**
   * @default null
   */
  against?: string | null;
  /**
   * @default null
   */
  file?: string | null;
  /**
   * only the files and their counts of lines
   *
   * @default false
   */
  stat?: boolean;
  /**
   * print a patch that `git apply` takes
   *
   * @default false
   */
  patch?: boolean;
  /**
   * @default null
   */
  since?: string | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * @default null
   */
  workspace?: string | null;
}
/**
 * The changes in a working tree, or those of one turn.
 */
export interface DiffResult {
  path: string;
  branch: string | null;
  against: string;
  files: FileDiff[];
  more_files: number;
  notes: ReviewNote[];
  revision: string;
  /**
   * @default null
   */
  problem?: string | null;
  left_out: string[];
  cautions: string[];
  /**
   * @default null
   */
  commits_since?: string | null;
  /**
   * @default null
   */
  patch?: string | null;
  stat: boolean;
}
/**
 * The change to one file.
 */
export interface FileDiff {
  path: string;
  old_path: string | null;
  change: "modified" | "added" | "untracked" | "deleted" | "renamed" | "conflicted";
  old_blob: string | null;
  new_blob: string | null;
  old_mode: string | null;
  new_mode: string | null;
  added: number;
  removed: number;
  size: number;
  omitted: "binary" | "large" | "huge" | null;
  hunks: Hunk[];
}
/**
 * One run of changed lines, with its context.
 */
export interface Hunk {
  old: number;
  new: number;
  heading: string;
  lines: string[];
}
/**
 * A note where it now belongs.
 */
export interface ReviewNote {
  id: number;
  path: string;
  side: "new" | "old";
  line: number;
  code: string;
  text: string;
  outdated: boolean;
  queued: boolean;
  author: string | null;
  url: string | null;
  held: boolean;
}
export interface EventsArgs {
  /**
   * @default null
   */
  after?: number | null;
  /**
   * go on printing as things happen; with no --after, from now
   *
   * @default false
   */
  follow?: boolean;
  /**
   * only these kinds, such as turn.ended, or card for all of card.*
   *
   * @maxItems 50
   * @default []
   */
  kind?: string[];
  /**
   * for an agent: every workspace, not just its own
   *
   * @default false
   */
  all?: boolean;
}
/**
 * Some events, oldest first. The command prints only the events, one on each line.
 */
export interface EventPage {
  events: EventView[];
  last: number;
  more: boolean;
}
/**
 * One event. The command prints it on one line, with its details among the other fields.
 */
export interface EventView {
  id: number;
  time: number;
  kind: string;
  pane: number | null;
  /**
   * @default null
   */
  handle?: string | null;
  /**
   * @default null
   */
  workspace?: number | null;
  /**
   * @default null
   */
  turn?: number | null;
  /**
   * @default null
   */
  approval?: number | null;
  details: {
    [k: string]: unknown;
  };
}
export interface ExplainArgs {
  /**
   * @default null
   */
  pane?: string | null;
  /**
   * @default null
   */
  agent?: string | null;
  /**
   * @default null
   */
  cast?: string | null;
}
export interface PaneExplanation {
  state: "idle" | "working" | "blocked" | "unknown" | "exited";
  reason: string | null;
  can_type: boolean;
  because: string;
  held: string | null;
  evidence: {
    [k: string]: string | null;
  };
  pane: number;
  handle: string;
}
export interface RecordingExplanation {
  markers: MarkerExplanation[];
}
/**
 * The state at one marker of a recording.
 */
export interface MarkerExplanation {
  state: "idle" | "working" | "blocked" | "unknown" | "exited";
  reason: string | null;
  can_type: boolean;
  because: string;
  held: string | null;
  evidence: {
    [k: string]: string | null;
  };
  time: number;
  label: string;
}
export interface LaunchArgs {
  /**
   * the agent's executable and its arguments
   */
  command?: string[];
}
/**
 * The program that the command replaces itself with. Its environment is the caller's own, and is never shown.
 */
export interface Executable {
  [k: string]: never;
}
export interface LspArgs {
  /**
   * from 1, if FILE does not give it
   *
   * @default null
   */
  line?: number | null;
  /**
   * from 1, if FILE does not give it
   *
   * @default null
   */
  column?: number | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  operation:
    | "hover"
    | "definition"
    | "type_definition"
    | "implementation"
    | "references"
    | "callers"
    | "callees"
    | "symbols"
    | "search"
    | "diagnostics";
  /**
   * @default null
   */
  file?: string | null;
  /**
   * @default null
   */
  symbol?: string | null;
  /**
   * leave out the first N results
   *
   * @default 0
   */
  skip?: number;
  /**
   * the most results to show; default 50
   *
   * @default 50
   */
  limit?: number;
}
export interface LspResult {
  /**
   * @default false
   */
  timed_out?: boolean;
  results: CodePlace[];
  total: number;
  hover: string | null;
  notes: string[];
}
export interface CodePlace {
  path: string;
  line: number;
  column: number;
  text: string;
  kind: string | null;
  label: string | null;
}
/**
 * The answer when a server, or its install, has not finished in time.
 */
export interface NotYet {
  /**
   * @default true
   */
  timed_out?: boolean;
  reason: string;
}
/**
 * The answer to a request that has not been carried out.
 */
export interface Undecided {
  status: "pending" | "denied" | "dismissed" | "unanswered";
  approval: number;
  reason: string;
}
export interface PanesArgs {
  /**
   * every workspace, not just yours
   *
   * @default false
   */
  all?: boolean;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * tab-separated, for status bars
   *
   * @default false
   */
  tsv?: boolean;
}
/**
 * A list of panes.
 */
export interface PanesResult {
  panes: PaneView[];
  you: number | null;
}
export interface ReadArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * @default null
   */
  lines?: number | null;
  /**
   * with --lines: leave off the last N
   *
   * @default 0
   */
  skip?: number;
  /**
   * @default null
   */
  since?: number | null;
  /**
   * over MCP, keep the frames and blank rows
   *
   * @default false
   */
  exact?: boolean;
}
/**
 * Text from a pane, and the cursor at which it ends.
 */
export interface ReadResult {
  pane: number;
  handle: string;
  text: string;
  cursor: number;
  note: string | null;
  more: boolean;
}
/**
 * Who the caller is, and which host answered.
 */
export interface StatusResult {
  caller: "owner" | "device" | "script" | "pane" | "guest";
  name: string;
  pane: number | null;
  address: string | null;
  workspace: string | null;
  host_pid: number;
  mcp_url: string;
  version: string;
}
export interface TranscriptArgs {
  /**
   * @default null
   */
  pane?: string | null;
  /**
   * @default null
   */
  id?: string | null;
  /**
   * only the last answer
   *
   * @default false
   */
  last?: boolean;
  /**
   * words in a title or first prompt
   *
   * @default ""
   */
  search?: string;
  /**
   * @default null
   */
  cwd?: string | null;
  /**
   * @default null
   */
  cursor?: number | null;
}
/**
 * A list of conversations, or text from one.
 */
export interface TranscriptResult {
  conversations: Conversation[];
  /**
   * @default null
   */
  conversation: string | null;
  /**
   * @default null
   */
  agent: string | null;
  /**
   * @default ""
   */
  text: string;
  /**
   * @default null
   */
  cursor: number | null;
  /**
   * @default null
   */
  note: string | null;
}
/**
 * One of an agent's past conversations.
 */
export interface Conversation {
  id: string;
  agent: string;
  title: string;
  updated: number;
  cwd: string;
  worktree: string | null;
}
export interface TurnsArgs {
  /**
   * @default null
   */
  pane?: string | null;
  /**
   * @default null
   */
  since?: string | null;
  /**
   * only those that ended without an answer
   *
   * @default false
   */
  failed?: boolean;
  /**
   * the newest N, default 50
   *
   * @default 50
   */
  last?: number;
}
export interface TurnsResult {
  turns: TurnView[];
  more: boolean;
}
/**
 * One turn, and what it changed.
 */
export interface TurnView {
  turn: number;
  pane: number;
  handle: string;
  sender: string;
  prompt: string;
  status: "queued" | "submitted" | "answered" | "blocked" | "interrupted" | "failed" | "cancelled" | "unconfirmed";
  began: number;
  ended: number | null;
  files: string[];
  more_files: number;
  added: number;
  removed: number;
  left_out: string[];
  undone: boolean;
  can_undo: boolean;
  problem: string | null;
  cautions: string[];
}
export interface UsageArgs {
  /**
   * @default null
   */
  since?: string | null;
  /**
   * default day
   *
   * @default "day"
   */
  by?: "day" | "agent" | "model" | "workspace" | "worktree" | "task";
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * with --json, give each row's days too
   *
   * @default false
   */
  daily?: boolean;
}
/**
 * Tokens and costs on one machine.
 */
export interface UsageReport {
  by: "day" | "agent" | "model" | "workspace" | "worktree" | "task";
  since: number | null;
  only_in: string | null;
  total: Figures;
  rows: UsageRow[];
  more: number;
  unpriced: string[];
  estimate: string;
  limits: LimitUseView[];
  machines: string[];
}
/**
 * Some tokens, and what they cost at list prices.
 */
export interface Figures {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
  cost: number | null;
  known_cost: number;
}
/**
 * One day, agent, model, workspace, worktree or task.
 */
export interface UsageRow {
  input: number;
  output: number;
  cache_read: number;
  cache_write: number;
  cost: number | null;
  known_cost: number;
  name: string | null;
  detail: string | null;
  days: {
    [k: string]: Figures;
  } | null;
}
/**
 * One of an account's limits, as its agent last recorded it.
 */
export interface LimitUseView {
  agent: string;
  account: string | null;
  name: string;
  percent: number;
  resets: number | null;
  as_of: number;
  plan: string | null;
}
export interface Covey_Features_Waiting_Tools_Wait__WaitArgs {
  /**
   * its id or handle
   *
   * @default null
   */
  pane?: string | null;
  /**
   * text to appear
   *
   * @default null
   */
  text?: string | null;
  /**
   * RE2 to appear
   *
   * @default null
   */
  regex?: string | null;
  /**
   * @default null
   */
  quiet?: number | null;
  /**
   * state to reach
   *
   * @default null
   */
  state?: "idle" | "working" | "blocked" | "unknown" | "exited" | null;
  /**
   * its program's end
   *
   * @default false
   */
  exit?: boolean;
  /**
   * ids from new or prompt; waits for all
   *
   * @default null
   */
  turn?: number[] | null;
  /**
   * stop at the first turn to end
   *
   * @default false
   */
  any?: boolean;
  /**
   * id from run
   *
   * @default null
   */
  command?: number | null;
  /**
   * id of a pending request
   *
   * @default null
   */
  approval?: number | null;
  /**
   * anything that needs the person
   *
   * @default false
   */
  needs_me?: boolean;
  /**
   * @default null
   */
  since?: number | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
}
/**
 * How a wait for something in a pane ended.
 */
export interface WaitResult {
  /**
   * @default false
   */
  timed_out?: boolean;
  pane: number;
  handle: string;
  outcome: string;
  state: "idle" | "working" | "blocked" | "unknown" | "exited";
  exit_code: number | null;
  match: string | null;
  text: string;
  cursor: number;
}
/**
 * A turn's status, and its answer if it has one.
 */
export interface TurnResult {
  /**
   * @default false
   */
  timed_out?: boolean;
  turn: number;
  pane: number;
  handle: string;
  status: "queued" | "submitted" | "answered" | "blocked" | "interrupted" | "failed" | "cancelled" | "unconfirmed";
  reply: string | null;
  reason: string | null;
  ended: boolean;
  /**
   * @default false
   */
  joined?: boolean;
}
/**
 * How each of several turns stands, in the order in which they were named.
 */
export interface SeveralTurns {
  /**
   * @default false
   */
  timed_out?: boolean;
  turns: TurnResult[];
}
/**
 * What needs the person, once anything does.
 */
export interface NeedsWaited {
  /**
   * @default false
   */
  timed_out?: boolean;
  needs: NeedView[];
}
/**
 * What a tool answers. Its fields are the answer with `--json`, and `plain` is the answer without.
 */
export interface Result {
  [k: string]: never;
}
export interface WorkspacesArgs {
  /**
   * tab-separated, for status bars
   *
   * @default false
   */
  tsv?: boolean;
}
/**
 * Workspaces, each with its tabs.
 */
export interface WorkspaceList {
  workspaces: WorkspaceView[];
}
export interface AskArgs {
  question: string;
  /**
   * up to 4 answers to choose from
   *
   * @maxItems 4
   * @default []
   */
  options?: string[];
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
}
/**
 * The person's answer to a question.
 */
export interface Answered {
  approval: number;
  /**
   * @default "answered"
   */
  status?: string;
  answer: string;
}
export interface FocusArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * take the person's keyboard too
   *
   * @default false
   */
  keyboard?: boolean;
}
/**
 * A result that is one sentence about what was done.
 */
export interface Done {
  done: string;
}
export interface NotifyArgs {
  text: string;
}
export interface OpenArgs {
  /**
   * FILE, FILE:LINE, folder or URL
   */
  target: string;
  /**
   * take the person's keyboard too
   *
   * @default false
   */
  keyboard?: boolean;
  /**
   * return when the pane is closed
   *
   * @default false
   */
  wait?: boolean;
  /**
   * @default null
   */
  beside?: number | null;
  /**
   * @default null
   */
  workspace?: string | null;
}
/**
 * The pane that shows what was opened.
 */
export interface OpenResult {
  /**
   * @default false
   */
  timed_out?: boolean;
  pane: number;
  handle: string;
}
export interface RenameArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * its new name; empty takes its name away
   */
  name: string;
}
export interface ClaimArgs {
  /**
   * files or folders; with none, all claims are listed
   *
   * @maxItems 200
   */
  paths?: string[];
  /**
   * give these up, or with no path all of yours
   *
   * @default false
   */
  release?: boolean;
  /**
   * @default null
   */
  holder?: string | null;
}
export interface ClaimsResult {
  claims: ClaimView[];
  /**
   * @default null
   */
  done?: string | null;
  overlaps?: string[];
}
export interface ClaimView {
  path: string;
  holder: string;
  pane: number | null;
  room: string | null;
}
export interface DigestArgs {
  /**
   * the owner's news from then, such as 8h; default the last look
   *
   * @default null
   */
  since?: string | null;
}
export interface DigestResult {
  needs: NeedView[];
  /**
   * @default null
   */
  news?: News | null;
  room: string;
  unread: number;
  unanswered: MessageView[];
  recent: MessageView[];
  blocked: string[];
  claims: {
    [k: string]: string[];
  };
  tasks: TaskView[];
  conflicts: ConflictView[];
  breaks: string[];
  worktree: string | null;
}
/**
 * What has happened on one machine since a moment.
 */
export interface News {
  since: number;
  until: number;
  is_whole: boolean;
  finished: Section;
  failed: Section;
  landed: Section;
  usage: Figures | null;
}
/**
 * The latest happenings of one kind, newest first.
 */
export interface Section {
  count: number;
  latest: Happening[];
}
/**
 * One thing that has finished, failed or landed.
 */
export interface Happening {
  time: number;
  title: string;
  detail: string;
  /**
   * @default null
   */
  pane?: number | null;
  /**
   * @default null
   */
  task?: number | null;
  /**
   * @default null
   */
  room?: string | null;
}
export interface MessageView {
  id: number;
  kind: "message" | "prompt" | "event" | "turn" | "outcome";
  from: string;
  role: "owner" | "coordinator" | "pane" | "guest" | "label" | "covey";
  to: string;
  text: string;
  answers: number | null;
  time: number;
  repeat: boolean;
}
export interface TaskView {
  task: number;
  title: string;
  status: "open" | "waiting" | "claimed" | "done";
  holder: string | null;
  after: number[];
  waits_for: number[];
  added_by: string;
  result: string | null;
  url: string | null;
  body: string | null;
  agent: string | null;
  attachments: string[];
}
export interface InboxArgs {
  /**
   * seconds to wait, default 0
   *
   * @default 0
   */
  timeout?: number;
}
export interface Collected {
  /**
   * @default false
   */
  timed_out?: boolean;
  messages?: MessageView[];
  /**
   * @default 0
   */
  more?: number;
}
export interface MessageArgs {
  /**
   * a handle, all or owner
   */
  to: string;
  text: string;
  /**
   * set it to work if idle
   *
   * @default false
   */
  wake?: boolean;
  /**
   * @default null
   */
  answers?: number | null;
  /**
   * @default null
   */
  room?: string | null;
  /**
   * @default null
   */
  key?: string | null;
}
export interface Sent {
  id: number;
  to: string[];
  /**
   * @default null
   */
  note?: string | null;
}
export interface NoteArgs {
  /**
   * @default null
   */
  key?: string | null;
  /**
   * @default null
   */
  value?: string | null;
  /**
   * delete the note
   *
   * @default false
   */
  delete?: boolean;
  /**
   * @default null
   */
  version?: number | null;
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface NoteList {
  notes: NoteView[];
}
export interface NoteView {
  key: string;
  value: string | null;
  version: number;
  set_by: string;
  at: number;
}
export interface PeersArgs {
  /**
   * only since your last call
   *
   * @default false
   */
  changes?: boolean;
}
export interface PeersResult {
  you: string;
  room: string;
  coordinator: string | null;
  peers: Peer[];
  left: string[];
}
/**
 * Another member of the caller's room.
 */
export interface Peer {
  handle: string;
  pane: number | null;
  agent: string | null;
  state: "idle" | "working" | "blocked" | "unknown" | "exited" | null;
  reason: string | null;
  connected: boolean;
  roles: string[];
  unread: number;
  claims: string[];
}
export interface ListTasksArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * start after this
   *
   * @default 0
   */
  task?: number;
}
export interface TaskList {
  tasks: BoardTask[];
  /**
   * @default 0
   */
  more?: number;
}
/**
 * A task, with how far the board has come with it.
 */
export interface BoardTask {
  task: number;
  title: string;
  status: "open" | "waiting" | "claimed" | "done";
  holder: string | null;
  after: number[];
  waits_for: number[];
  added_by: string;
  result: string | null;
  url: string | null;
  body: string | null;
  agent: string | null;
  attachments: string[];
  stage: "working" | "checking" | "review" | "ready" | "landing" | "stuck" | null;
  reason: string | null;
  queued: boolean;
}
export interface AddTaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  title: string;
  /**
   * @default null
   */
  body?: string | null;
  /**
   * ids to be done first
   *
   * @maxItems 100
   */
  after?: number[];
  /**
   * @default null
   */
  agent?: string | null;
  /**
   * a file that its agent is given
   *
   * @maxItems 10
   */
  attach?: string[];
  /**
   * @default null
   */
  task?: string | null;
}
export interface TaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * its id
   */
  task: number;
}
/**
 * A task with all that the board has tried.
 */
export interface ShownTask {
  task: number;
  title: string;
  status: "open" | "waiting" | "claimed" | "done";
  holder: string | null;
  after: number[];
  waits_for: number[];
  added_by: string;
  result: string | null;
  url: string | null;
  body: string | null;
  agent: string | null;
  attachments: string[];
  stage: "working" | "checking" | "review" | "ready" | "landing" | "stuck" | null;
  reason: string | null;
  queued: boolean;
  attempts: AttemptDetail[];
}
/**
 * All that is known of an attempt.
 */
export interface AttemptDetail {
  attempt: number;
  task: number;
  name: string;
  agent: string;
  machine: string | null;
  pane: number | null;
  stage: "working" | "checking" | "review" | "ready" | "landing" | "stuck" | null;
  ending: "landed" | "cancelled" | "released" | null;
  cause: "turn" | "question" | "no change" | "takeover" | "problem" | "error" | "person" | null;
  sentence: string;
  is_in_race: boolean;
  needs_pull_request: boolean;
  tries: number;
  since: number;
  seconds: number;
  changed: number;
  added: number;
  removed: number;
  check: "passed" | "failed" | "conflict" | "none" | null;
  review: "reviewing" | "failed" | "approved" | "changes requested" | "no verdict" | null;
  pull: string | null;
  commit: string | null;
  spending: Spending | null;
  files: string[];
  answer: string | null;
  check_result: CheckResult | null;
  review_result: ReviewResult | null;
  history: HistoryLine[];
  conversations: string[];
}
/**
 * How the latest check of an attempt ended. Its status is `none` if no check is set.
 */
export interface CheckResult {
  status: "passed" | "failed" | "conflict" | "none";
  command: string | null;
  output: string | null;
}
/**
 * The latest review of an attempt.
 */
export interface ReviewResult {
  agent: string;
  status: "reviewing" | "failed" | "approved" | "changes requested" | "no verdict";
  text: string;
}
/**
 * One thing that has happened to an attempt.
 */
export interface HistoryLine {
  time: number;
  text: string;
}
export interface EditTaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * its id
   */
  task: number;
  /**
   * @default null
   */
  title?: string | null;
  /**
   * @default null
   */
  body?: string | null;
  /**
   * ids to be done first
   *
   * @maxItems 100
   */
  after?: number[];
  /**
   * @default null
   */
  agent?: string | null;
  /**
   * a file that its agent is given
   *
   * @maxItems 10
   */
  attach?: string[];
  /**
   * an attachment's name
   *
   * @maxItems 10
   */
  detach?: string[];
  /**
   * empty one of body, after or agent
   */
  clear?: ("body" | "after" | "agent")[];
}
export interface MoveTaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * its id
   */
  task: number;
  /**
   * @default null
   */
  before?: number | null;
  /**
   * put it before all others
   *
   * @default false
   */
  first?: boolean;
  /**
   * put it after all others
   *
   * @default false
   */
  last?: boolean;
}
export interface ImportTasksArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * Markdown files or issues
   *
   * @maxItems 50
   */
  sources?: string[];
  /**
   * @default null
   */
  text?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface Imported {
  tasks: BoardTask[];
  known: number[];
  ticked: number;
  unboxed: number;
  from_strangers: number[];
}
export interface ClaimTaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * @default null
   */
  task?: number | null;
}
export interface FinishTaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * its id
   */
  task: number;
  /**
   * @default null
   */
  result?: string | null;
}
export interface TaskDiffArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * its id
   */
  task: number;
  /**
   * @default null
   */
  attempt?: number | null;
  /**
   * @default null
   */
  file?: string | null;
  /**
   * only the files and their counts of lines
   *
   * @default false
   */
  stat?: boolean;
  /**
   * print a patch that `git apply` takes
   *
   * @default false
   */
  patch?: boolean;
}
export interface TaskTranscriptArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * its id
   */
  task: number;
  /**
   * @default null
   */
  attempt?: number | null;
  /**
   * @default null
   */
  conversation?: number | null;
  /**
   * @default null
   */
  cursor?: number | null;
}
export interface Covey_Features_Board_Tools_WorkOptions__WaitArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * seconds; default none for the owner's command, and otherwise 50
   *
   * @default 50
   */
  timeout?: number;
}
/**
 * How the tasks of a run stand.
 */
export interface RunResult {
  /**
   * @default false
   */
  timed_out?: boolean;
  tasks: BoardTask[];
  /**
   * @default 0
   */
  more?: number;
  paused: string | null;
  is_at_rest: boolean;
  is_full: boolean;
  stranded: number[];
  /**
   * @default ""
   */
  note?: string;
}
export interface BoardArgs {
  /**
   * @default null
   */
  room?: string | null;
}
export interface ActionArgs {
  /**
   * @default null
   */
  name?: string | null;
}
/**
 * The actions that the app has, each with what it does.
 */
export interface Actions {
  actions: {
    [k: string]: string;
  };
}
export interface CloseArgs {
  /**
   * ids or handles
   *
   * @minItems 1
   * @maxItems 200
   *
   * Items: a pane's id or handle
   */
  pane: string[];
  /**
   * bring back those just closed
   *
   * @default false
   */
  undo?: boolean;
  /**
   * keep it running unseen this long, for undo
   *
   * @default 0
   */
  grace?: number;
  /**
   * only take a linked pane out of its tab
   *
   * @default false
   */
  hide?: boolean;
}
export interface InterruptArgs {
  /**
   * default every agent, in every workspace
   *
   * @maxItems 200
   *
   * Items: a pane's id or handle
   */
  pane?: string[];
}
export interface KeyArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * wait for what the program prints in response, and show it
   *
   * @default false
   */
  wait?: boolean;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * such as Enter, Escape, C-c, Down
   *
   * @minItems 1
   * @maxItems 200
   */
  keys: string[];
}
/**
 * The result of typing into a pane, with the cursor to read the response from.
 */
export interface TypingResult {
  pane: number;
  handle: string;
  cursor: number;
}
/**
 * What a program wrote in answer.
 */
export interface ProgramResponse {
  /**
   * @default false
   */
  timed_out?: boolean;
  pane: number;
  handle: string;
  text: string;
  cursor: number;
  note: string | null;
  more: boolean;
}
export interface LspRenameArgs {
  /**
   * from 1, if FILE does not give it
   *
   * @default null
   */
  line?: number | null;
  /**
   * from 1, if FILE does not give it
   *
   * @default null
   */
  column?: number | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * FILE:SYMBOL or FILE:LINE:COLUMN from 1
   */
  file: string;
  /**
   * the symbol's new name
   */
  new_name: string;
  /**
   * show the edits, and change nothing
   *
   * @default false
   */
  preview?: boolean;
  /**
   * the symbol's present name, if FILE does not give it
   *
   * @default null
   */
  symbol?: string | null;
}
export interface LspRenameResult {
  summary: string;
  applied: boolean;
  files: string[];
  edits: number;
  diff: string;
  untouched: string[];
  taken: string[];
}
export interface NewArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  tab?: string | null;
  /**
   * @default null
   */
  split?:
    /**
     * on which side of its neighbour the pane goes
     */
    ("right" | "down" | "left" | "up") | null;
  /**
   * @default null
   */
  beside?: string | null;
  /**
   * @default null
   */
  agent?: string | null;
  /**
   * @default null
   */
  model?: string | null;
  /**
   * @default null
   */
  cwd?: string | null;
  /**
   * @default null
   */
  name?: string | null;
  /**
   * @default null
   */
  prompt?: string | null;
  /**
   * @default null
   */
  worktree?: boolean | null;
  /**
   * @default null
   */
  base?: string | null;
  /**
   * @default null
   */
  in_worktree?: string | null;
  /**
   * run the prompt headless, then close
   *
   * @default false
   */
  once?: boolean;
  /**
   * with --once: stay open afterwards
   *
   * @default false
   */
  keep?: boolean;
  /**
   * @default null
   */
  resume?: string | null;
  /**
   * @default null
   */
  skip_approvals?: boolean | null;
  /**
   * a program and its arguments, or with --agent that agent's own arguments
   */
  command?: string[];
}
/**
 * The pane that was opened, and the turn of its first prompt.
 */
export interface NewResult {
  pane: number;
  handle: string;
  command: string;
  turn: number | null;
  cwd: string;
  worktree: string | null;
  branch: string | null;
  trouble: string | null;
}
export interface PromptArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * @default null
   */
  text?: string | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * return the turn's id at once
   *
   * @default false
   */
  no_wait?: boolean;
  /**
   * even if the same text is still open
   *
   * @default false
   */
  again?: boolean;
  /**
   * @default null
   */
  cancel?: number | null;
  /**
   * send its failed turn again, before the prompts that wait
   *
   * @default false
   */
  retry?: boolean;
  /**
   * owner only: type it as given
   *
   * @default false
   */
  raw?: boolean;
  /**
   * show it in the room, as an agent's is
   *
   * @default false
   */
  record?: boolean;
}
export interface ReviewArgs {
  /**
   * @default null
   */
  worktree?: string | null;
  /**
   * @default null
   */
  against?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface ReviewNoteList {
  notes: ReviewNote[];
}
export interface AddReviewNoteArgs {
  /**
   * @default null
   */
  worktree?: string | null;
  /**
   * @default null
   */
  against?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * FILE:LINE
   */
  note: string;
  /**
   * the note
   */
  text: string;
  /**
   * the line is a removed one
   *
   * @default false
   */
  old?: boolean;
  /**
   * @default null
   */
  blob?: string | null;
}
export interface ReviewNoteSaved {
  done: string;
  note: number;
}
export interface RunArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * one line for the shell, in quotes
   */
  command: string;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * return once it has started, as for a server
   *
   * @default false
   */
  no_wait?: boolean;
  /**
   * exit with the command's code
   *
   * @default false
   */
  exit_code?: boolean;
}
export interface SendArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * wait for what the program prints in response, and show it
   *
   * @default false
   */
  wait?: boolean;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  text: string;
  /**
   * then press Enter
   *
   * @default false
   */
  enter?: boolean;
}
export interface SshArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  tab?: string | null;
  /**
   * @default null
   */
  split?:
    /**
     * on which side of its neighbour the pane goes
     */
    ("right" | "down" | "left" | "up") | null;
  /**
   * @default null
   */
  beside?: string | null;
  /**
   * what you would give `ssh`, or a machine's name
   */
  target: string;
  /**
   * @default null
   */
  name?: string | null;
}
export interface UndoArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * @default null
   */
  turn?: number | null;
  /**
   * bring back what an undo took away
   *
   * @default false
   */
  redo?: boolean;
  /**
   * go ahead although some changes may not be the turn's own
   *
   * @default false
   */
  force?: boolean;
}
export interface UndoResult {
  status: "undone" | "conflict";
  turn: number;
  pane: number;
  handle: string;
  redo: boolean;
  files: string[];
  more_files: number;
  notes: string[];
}
export interface WakeArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * @default null
   */
  message?: number | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
}
export interface MoveArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  tab?: string | null;
  /**
   * @default null
   */
  split?:
    /**
     * on which side of its neighbour the pane goes
     */
    ("right" | "down" | "left" | "up") | null;
  /**
   * @default null
   */
  beside?: string | null;
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * change places with the pane that --beside names
   *
   * @default false
   */
  swap?: boolean;
}
export interface ListTabsArgs {
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface NewTabArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * NAME
   *
   * @default null
   */
  tab?: string | null;
}
/**
 * What was done to a tab.
 */
export interface TabResult {
  done: string;
  tab: number;
  name: string | null;
}
export interface TabArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * id or name
   */
  tab: string;
}
export interface RenameTabArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * id or name
   */
  tab: string;
  name: string;
}
export interface MoveTabArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * id or name
   */
  tab: string;
  /**
   * from 1
   */
  position: number;
}
export interface CloseTabArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * id or name
   */
  tab: string;
  /**
   * keep it running unseen this long, for undo
   *
   * @default 0
   */
  grace?: number;
}
export interface NewWorkspaceArgs {
  /**
   * FOLDER
   *
   * its folder
   */
  workspace: string;
  /**
   * @default null
   */
  name?: string | null;
}
/**
 * What was done to a workspace.
 */
export interface WorkspaceResult {
  done: string;
  workspace: number;
  name: string;
  path: string;
}
export interface WorkspaceArgs {
  /**
   * a workspace's name or id
   */
  workspace: string;
}
export interface RenameWorkspaceArgs {
  /**
   * a workspace's name or id
   */
  workspace: string;
  name: string;
}
export interface MoveWorkspaceArgs {
  /**
   * a workspace's name or id
   */
  workspace: string;
  /**
   * from 1
   */
  position: number;
}
export interface ListWorktreesArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * each one's size, and the work in it
   *
   * @default false
   */
  work?: boolean;
  /**
   * those that can be restored too
   *
   * @default false
   */
  removed?: boolean;
}
export interface WorktreeList {
  worktrees: ListedWorktree[];
  others: string[];
  /**
   * @default null
   */
  removed?: RemovedView[] | null;
}
export interface ListedWorktree {
  name: string;
  /**
   * @default null
   */
  title?: string | null;
  path: string;
  branch: string | null;
  base: string;
  port: number;
  created: number;
  present: boolean;
  panes: string[];
  setup: "none" | "waiting" | "running" | "done" | "failed" | "denied";
  trouble: string | null;
  setup_output: string | null;
  /**
   * @default false
   */
  foreign?: boolean;
  work: WorkView | null;
}
/**
 * What would be lost with a worktree.
 */
export interface WorkView {
  size: number;
  uncommitted: string[];
  uncommitted_count: number;
  unmerged: number;
  merged: boolean;
  ignored: string[];
  unfinished: string | null;
  /**
   * @default null
   */
  problem?: string | null;
  spare: boolean;
}
/**
 * A worktree that can be restored.
 */
export interface RemovedView {
  name: string;
  title: string | null;
  path: string;
  branch: string;
  removed: number;
  saved: string | null;
}
export interface NewWorktreeArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  name?: string | null;
  /**
   * @default null
   */
  base?: string | null;
  /**
   * @default null
   */
  branch?: string | null;
}
/**
 * A worktree that has just been made, adopted or set up.
 */
export interface WorktreeResult {
  name: string;
  /**
   * @default null
   */
  title?: string | null;
  path: string;
  branch: string | null;
  base: string;
  port: number;
  created: number;
  present: boolean;
  panes: string[];
  setup: "none" | "waiting" | "running" | "done" | "failed" | "denied";
  trouble: string | null;
  setup_output: string | null;
  /**
   * @default false
   */
  foreign?: boolean;
}
export interface RemoveWorktreeArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  name?: string | null;
  /**
   * remove all whose work has been merged
   *
   * @default false
   */
  merged?: boolean;
  /**
   * let the files that git ignores go too
   *
   * @default false
   */
  ignored?: boolean;
  /**
   * remove it with its uncommitted files, which are saved
   *
   * @default false
   */
  force?: boolean;
  /**
   * close the panes in it
   *
   * @default false
   */
  close?: boolean;
  /**
   * only these ignored files may go
   */
  named?: string[];
}
/**
 * What was removed. Where that is exactly one worktree, the answer itself has that one's fields too.
 */
export interface WorktreesRemoved {
  done: string;
  removed: OneRemoval[];
  kept: string[];
  /**
   * @default null
   */
  name?: string | null;
  /**
   * @default null
   */
  path?: string | null;
  /**
   * @default null
   */
  kept_branch?: string | null;
  saved?: string[];
}
export interface OneRemoval {
  name: string;
  path: string;
  kept_branch: string | null;
  saved: string[];
}
export interface OneWorktreeArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  name: string;
}
export interface AdoptWorktreeArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * the worktree's folder
   */
  path: string;
  /**
   * @default null
   */
  name?: string | null;
  /**
   * @default null
   */
  base?: string | null;
}
export interface ConflictsArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  name?: string | null;
  /**
   * also run the check on their merge
   *
   * @default false
   */
  check?: boolean;
}
export interface ConflictList {
  conflicts: ConflictView[];
  unseen: string[];
  checked: boolean;
  breaks: Break[];
  failing: Break[];
}
export interface WorktreesArgs {
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface AttachArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * seconds to wait for the owner's yes, if you are not the owner
   *
   * @default 50
   */
  timeout?: number;
}
/**
 * Permission for one caller to attach to a pane once.
 */
export interface Attachable {
  pane: number;
  handle: string;
}
export interface ConnectArgs {
  /**
   * @default null
   */
  agent?: string | null;
  /**
   * take Covey out of its settings again
   *
   * @default false
   */
  remove?: boolean;
  /**
   * only show the change
   *
   * @default false
   */
  dry_run?: boolean;
  /**
   * do not ask at the terminal
   *
   * @default false
   */
  yes?: boolean;
  /**
   * @default null
   */
  shown?: string | null;
  /**
   * print the settings to add by hand, for any MCP client
   *
   * @default false
   */
  print?: boolean;
  /**
   * with --print: a command line instead
   *
   * @default false
   */
  line?: boolean;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
}
/**
 * A change to an agent's settings, as shown or as made.
 */
export interface ConnectResult {
  /**
   * @default ""
   */
  done?: string;
  /**
   * @default ""
   */
  change?: string;
  /**
   * @default ""
   */
  digest?: string;
  /**
   * @default false
   */
  changed?: boolean;
  files?: string[];
}
export interface DeliverArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * do not wake it, and tell the senders
   *
   * @default false
   */
  dismiss?: boolean;
}
export interface FinishArgs {
  /**
   * worktrees, or their agents' panes
   *
   * @maxItems 200
   */
  name?: string[];
  /**
   * @default null
   */
  message?: string | null;
  /**
   * the branch to land on; default its base
   *
   * @default null
   */
  into?: string | null;
  /**
   * @default null
   */
  check?: string | null;
  /**
   * land it without any check
   *
   * @default false
   */
  no_check?: boolean;
  /**
   * keep its commits as they are; the default, unless the repository has one
   *
   * @default false
   */
  merge?: boolean;
  /**
   * land it as one commit
   *
   * @default false
   */
  squash?: boolean;
  /**
   * put its commits on top of the base, with no merge commit
   *
   * @default false
   */
  rebase?: boolean;
  /**
   * check, but change nothing
   *
   * @default false
   */
  dry_run?: boolean;
  /**
   * a dry run in which neither hooks nor the check run
   *
   * @default false
   */
  preview?: boolean;
  /**
   * @default null
   */
  seen?: string | null;
  /**
   * even while an agent there is in a turn
   *
   * @default false
   */
  force?: boolean;
  /**
   * a file, from the top of the worktree, that may hold conflict markers or a secret
   *
   * @default null
   */
  allow?: string[] | null;
  /**
   * have its agent mend what stops it, then retry
   *
   * @default false
   */
  hand_over?: boolean;
  /**
   * hand over to this agent, not the one that works there
   *
   * @default null
   */
  pane?: string | null;
  /**
   * hand over, and start this agent if none works there
   *
   * @default null
   */
  agent?: string | null;
  /**
   * remove it once landed
   *
   * @default false
   */
  remove?: boolean;
  /**
   * return once it is in the queue
   *
   * @default false
   */
  no_wait?: boolean;
  /**
   * show the queue
   *
   * @default false
   */
  list?: boolean;
  /**
   * take it out of the queue
   *
   * @default false
   */
  cancel?: boolean;
  /**
   * wait for what is queued
   *
   * @default false
   */
  follow?: boolean;
  /**
   * with --follow: Ctrl+C cancels, as it does for the finish itself
   *
   * @default false
   */
  resumed?: boolean;
  /**
   * print the output of its last check
   *
   * @default false
   */
  log?: boolean;
  /**
   * @default null
   */
  workspace?: string | null;
}
/**
 * How the finish of one worktree ended, or how it stands.
 */
export interface Finished {
  /**
   * @default false
   */
  timed_out?: boolean;
  done: string;
  name: string;
  into: string;
  strategy: "merge" | "squash" | "rebase";
  files: string[];
  findings: string[];
  uncommitted: number;
  check: string | null;
  check_allowed: boolean;
  /**
   * @default null
   */
  commit?: string | null;
  /**
   * @default null
   */
  output?: string | null;
  /**
   * @default null
   */
  turn?: number | null;
  status:
    | "merged"
    | "ready"
    | "nothing"
    | "conflict"
    | "conflict markers"
    | "secret"
    | "check failed"
    | "in a turn"
    | "failed"
    | "cancelled"
    | "queued"
    | "pending"
    | "handed over";
  /**
   * @default null
   */
  code?: string | null;
  /**
   * @default null
   */
  approval?: number | null;
}
/**
 * How the finish of each of several worktrees ended, in the order in which they were named.
 */
export interface FinishedSeveral {
  results: Finished[];
}
/**
 * Entries of the queue, in their order.
 */
export interface QueueListing {
  queue: EntryView[];
}
/**
 * The output of a worktree's latest check.
 */
export interface CheckLog {
  name: string;
  log: string;
}
export interface HerdrAgents {
  agents: HerdrAgent[];
}
export interface OpenHerdrArgs {
  /**
   * an id or a name from the list
   */
  agent: string;
  /**
   * @default null
   */
  workspace?: string | null;
}
/**
 * The pane that shows an agent of herdr's.
 */
export interface HerdrPane {
  done: string;
  pane: number;
}
export interface IsolateArgs {
  /**
   * @default null
   */
  state?: "on" | "off" | null;
  /**
   * @default null
   */
  setup?: string | null;
  /**
   * @default null
   */
  check?: string | null;
  /**
   * @default null
   */
  strategy?:
    /**
     * how work lands; empty for the repository's
     */
    ("merge" | "squash" | "rebase" | "") | null;
  /**
   * @default null
   */
  check_together?: boolean | null;
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface IsolateResult {
  done: string;
  workspace: number;
  isolates: boolean;
  setup: string | null;
  check: string | null;
  strategy: "merge" | "squash" | "rebase" | null;
  check_together: boolean;
}
export interface ListLanguagesArgs {
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface LanguagesResult {
  languages: LanguageView[];
  problems: string[];
  folder: string;
}
export interface LanguageView {
  language: string;
  name: string;
  server: string;
  state: "missing" | "installing" | "installed" | "running";
  install: string | null;
  needs: string | null;
  in_pane: boolean;
  failure: string | null;
  running: RunningServer[];
  trusted: string[];
}
export interface RunningServer {
  root: string;
  server: string;
  state: "starting" | "indexing" | "ready";
  pid: number | null;
}
export interface InstallLanguageArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * one that `languages` lists
   */
  language: string;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
}
export interface LanguageArgs {
  language: string;
  /**
   * @default null
   */
  folder?: string | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
}
export interface MachineList {
  machines: MachineView[];
}
export interface AddMachineArgs {
  name: string;
  /**
   * SSH-TARGET
   *
   * what you would give `ssh`
   */
  target: string;
  /**
   * PATH
   *
   * its `covey`, if that is not on its PATH
   *
   * @default null
   */
  command?: string | null;
  /**
   * NAME
   *
   * its name for this machine
   *
   * @default null
   */
  as?: string | null;
}
export interface MachineArgs {
  name: string;
}
export interface ModeArgs {
  /**
   * @default null
   */
  mode?: "ask" | "skip" | null;
  /**
   * @default null
   */
  workspace?: string | null;
}
/**
 * A workspace's mode.
 */
export interface ModeResult {
  done: string;
  workspace: number;
  mode: "ask" | "skip";
}
export interface PassArgs {
  /**
   * a pane's id or handle
   */
  source: string;
  /**
   * a pane's id or handle
   */
  pane: string;
}
export interface OpenPullArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * a worktree
   */
  name: string;
  /**
   * @default null
   */
  title?: string | null;
  /**
   * @default null
   */
  body?: string | null;
  /**
   * open it as a draft
   *
   * @default false
   */
  draft?: boolean;
  /**
   * mark a draft as ready for review
   *
   * @default false
   */
  ready?: boolean;
  /**
   * from now on, hand its failed checks and its comments to its agent
   *
   * @default false
   */
  fix?: boolean;
  /**
   * show the title, body and commits, and change nothing
   *
   * @default false
   */
  preview?: boolean;
  /**
   * for the commit; default the title
   *
   * @default null
   */
  message?: string | null;
  /**
   * the branch to merge into; default the worktree's base
   *
   * @default null
   */
  base?: string | null;
  /**
   * the branch to push to; default the worktree's
   *
   * @default null
   */
  branch?: string | null;
  /**
   * the remote to push to; default the one that git would use
   *
   * @default null
   */
  remote?: string | null;
  /**
   * OWNER/NAME of the repository that gets the pull request
   *
   * @default null
   */
  repo?: string | null;
  /**
   * the task that its merge closes; default the one held there
   *
   * @default null
   */
  task?: number | null;
  /**
   * must pass before the push; default the workspace's
   *
   * @default null
   */
  check?: string | null;
  /**
   * push without any check
   *
   * @default false
   */
  no_check?: boolean;
  /**
   * even while an agent there is in a turn; it forces no push
   *
   * @default false
   */
  force?: boolean;
  /**
   * a file, from the top of the worktree, that may hold conflict markers or a secret
   *
   * @default null
   */
  allow?: string[] | null;
  /**
   * also publish unpushed commits of its local base
   *
   * @default false
   */
  with_base?: boolean;
  /**
   * return at once, while the push goes on
   *
   * @default false
   */
  no_wait?: boolean;
}
/**
 * How a run of `pr` ended, or how it stands.
 */
export interface Submitted {
  /**
   * @default false
   */
  timed_out?: boolean;
  done: string;
  name: string;
  status:
    | "opened"
    | "updated"
    | "unchanged"
    | "nothing"
    | "in a turn"
    | "conflict markers"
    | "secret"
    | "diverged"
    | "unpushed base"
    | "merged before"
    | "check failed"
    | "failed"
    | "cancelled"
    | "ready"
    | "which repository"
    | "pending"
    | "running";
  /**
   * @default null
   */
  number?: number | null;
  /**
   * @default null
   */
  url?: string | null;
  files?: string[];
  /**
   * @default null
   */
  output?: string | null;
  /**
   * @default null
   */
  approval?: number | null;
  /**
   * @default null
   */
  preview?: Preview | null;
  repositories?: string[];
}
/**
 * What `pr` would do.
 */
export interface Preview {
  title: string;
  body: string | null;
  draft: boolean;
  repository: string;
  base: string;
  remote: string;
  remote_url: string;
  branch: string;
  commits: string[];
  more_commits: number;
  replaced: string[];
  uncommitted: string[];
  more_uncommitted: number;
  has_news: boolean;
  check: string | null;
  task: number | null;
  text: string;
}
export interface PullsArgs {
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface PullList {
  pulls: PullView[];
  pushes: SubmissionView[];
  problems: string[];
}
export interface OnePullArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * a worktree
   */
  name: string;
}
export interface OnePull {
  name: string;
  workspace: number;
  path: string | null;
  number: number;
  url: string;
  title: string;
  author: string;
  state: "open" | "merged" | "closed";
  draft: boolean;
  checks: "pending" | "passed" | "failed" | "none";
  check_runs: CheckView[];
  review: "none" | "requested" | "approved" | "changes requested";
  conflicts: boolean;
  repository: string;
  branch: string;
  base: string;
  comments: number;
  task: number | null;
  fix: "off" | "on" | "working" | "stopped";
  tries_left: number;
  needs_you: string | null;
  trouble: string | null;
  problems: string[];
}
export interface FailureLogs {
  name: string;
  log: string;
}
export interface FixPullArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * a worktree
   */
  name: string;
  /**
   * @default "on"
   */
  state?: "on" | "off";
}
export interface WaitForPushArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * a worktree
   */
  name: string;
  /**
   * Ctrl+C cancels, as it does for `pr NAME` itself
   *
   * @default false
   */
  resumed?: boolean;
}
export interface CheckOutPullArgs {
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * number or URL
   */
  pull: string;
  /**
   * the worktree's; default pr-NUMBER
   *
   * @default null
   */
  name?: string | null;
  /**
   * the remote whose pull request it is
   *
   * @default null
   */
  remote?: string | null;
}
export interface CheckedOut {
  name: string;
  /**
   * @default null
   */
  title?: string | null;
  path: string;
  branch: string | null;
  base: string;
  port: number;
  created: number;
  present: boolean;
  panes: string[];
  setup: "none" | "waiting" | "running" | "done" | "failed" | "denied";
  trouble: string | null;
  setup_output: string | null;
  /**
   * @default false
   */
  foreign?: boolean;
  number: number;
  url: string;
}
export interface Forked {
  done: string;
  repository: string;
  remote: string;
}
export interface StartRaceArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * seconds; default none for the owner's command, and otherwise 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * @default null
   */
  check?: string | null;
  /**
   * land work without any check
   *
   * @default false
   */
  no_check?: boolean;
  /**
   * @default null
   */
  base?: string | null;
  /**
   * return at once, while the work goes on
   *
   * @default false
   */
  no_wait?: boolean;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  prompt?: string | null;
  /**
   * two or more
   *
   * @maxItems 8
   */
  agents: string[];
  /**
   * @default null
   */
  judge?: string | null;
  /**
   * @default null
   */
  task?: number | null;
}
/**
 * The entries of a race, side by side.
 */
export interface RaceResult {
  /**
   * @default false
   */
  timed_out?: boolean;
  task: number;
  status: "racing" | "judging" | "finished" | "landing" | "over";
  entries: AttemptDetail[];
  judge: string | null;
  verdict: Verdict | null;
  /**
   * @default false
   */
  has_failed?: boolean;
}
export interface ShowRaceArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * seconds; default none for the owner's command, and otherwise 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * @default null
   */
  task?: number | null;
  /**
   * @default false
   */
  no_wait?: boolean;
}
export interface PickArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * seconds; default none for the owner's command, and otherwise 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * an entry, as `race show` lists it
   */
  name: string;
  /**
   * open a pull request, in place of merging
   *
   * @default false
   */
  pr?: boolean;
  /**
   * @default false
   */
  no_wait?: boolean;
}
export interface EditReviewNoteArgs {
  /**
   * @default null
   */
  worktree?: string | null;
  /**
   * @default null
   */
  against?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * ID
   */
  note: string;
  text: string;
}
export interface ReviewNoteArgs {
  /**
   * @default null
   */
  worktree?: string | null;
  /**
   * @default null
   */
  against?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * ID
   */
  note: string;
}
export interface SendReviewArgs {
  /**
   * @default null
   */
  worktree?: string | null;
  /**
   * @default null
   */
  against?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * leave it in the agent's input box, unsent
   *
   * @default false
   */
  paste?: boolean;
  /**
   * @default null
   */
  pane?: string | null;
}
export interface ReviewSent {
  done: string;
  pane: number;
  /**
   * @default null
   */
  turn?: number | null;
}
export interface AskReviewArgs {
  /**
   * @default null
   */
  worktree?: string | null;
  /**
   * @default null
   */
  against?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * @default null
   */
  by?: string | null;
  /**
   * @default null
   */
  turn?: number | null;
  /**
   * seconds, default 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * answer once it has started
   *
   * @default false
   */
  no_wait?: boolean;
}
/**
 * An agent's review, with the notes that it has left.
 */
export interface ReviewOutcome {
  /**
   * @default false
   */
  timed_out?: boolean;
  notes: ReviewNote[];
  status: "reviewing" | "failed" | "approved" | "changes requested" | "no verdict";
  agent: string;
  turn: number;
  pane: number;
  summary: string;
  unread: number;
}
export interface RoomList {
  rooms: RoomView[];
}
export interface ReadRoomArgs {
  /**
   * a room's name
   */
  name: string;
  /**
   * @default null
   */
  after?: number | null;
  /**
   * @default null
   */
  before?: number | null;
  /**
   * default 50
   *
   * @default 50
   */
  limit?: number;
  /**
   * @default null
   */
  search?: string | null;
}
export interface Discussion {
  room: string;
  messages: MessageView[];
}
export interface PostArgs {
  /**
   * a room's name
   */
  name: string;
  /**
   * TEXT
   *
   * @minItems 1
   */
  words: string[];
  /**
   * LABEL
   *
   * shown as an unchecked label
   *
   * @default null
   */
  from?: string | null;
  /**
   * @default null
   */
  key?: string | null;
}
export interface ExportRoomArgs {
  /**
   * a room's name
   */
  name: string;
  /**
   * default markdown
   *
   * @default "markdown"
   */
  format?: "markdown" | "jsonl";
}
export interface Export {
  text: string;
}
export interface RoomArgs {
  /**
   * a room's name
   */
  name: string;
}
export interface RenameRoomArgs {
  /**
   * a room's name
   */
  name: string;
  /**
   * NEW-NAME
   *
   * @minItems 1
   * @maxItems 1
   */
  words: string[];
}
export interface MembersArgs {
  /**
   * a room's name
   */
  name: string;
  /**
   * PANES
   *
   * @minItems 1
   */
  words: string[];
}
export interface CoordinatorArgs {
  /**
   * a room's name
   */
  name: string;
  /**
   * PANE
   *
   * @maxItems 1
   */
  words?: string[];
}
export interface SleepArgs {
  /**
   * ids or handles
   *
   * @minItems 1
   * @maxItems 200
   *
   * Items: a pane's id or handle
   */
  pane: string[];
}
export interface StartArgs {
  /**
   * the agent that runs this is the owner until `stop`
   *
   * @default false
   */
  as_owner?: boolean;
}
/**
 * The workspace that was opened, and the host that has it.
 */
export interface StartResult {
  workspace: string;
  folder: string;
  host_pid: number;
}
export interface SwitchArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * @default null
   */
  agent?: string | null;
  /**
   * @default null
   */
  skip_approvals?: boolean | null;
  /**
   * give it the task, a recap and the state of the files, and then the waiting prompts
   *
   * @default false
   */
  handoff?: boolean;
}
export interface Switched {
  done: string;
  /**
   * @default null
   */
  turn?: number | null;
}
export interface TableArgs {
  /**
   * the seats, in order; none lists those that run
   *
   * Items: a pane's id or handle
   */
  panes?: string[];
  /**
   * the most turns in all; default 6
   *
   * @default 6
   */
  turns?: number;
  /**
   * @default null
   */
  room?: string | null;
  /**
   * @default null
   */
  topic?: string | null;
  /**
   * the first's last answer to the second, and its reply back
   *
   * @default false
   */
  exchange?: boolean;
  /**
   * return at once, while they talk
   *
   * @default false
   */
  no_wait?: boolean;
  /**
   * @default null
   */
  wait?: number | null;
  /**
   * @default null
   */
  stop?: number | null;
  /**
   * seconds; default until it ends
   *
   * @default 86400
   */
  timeout?: number;
}
export interface TableResult {
  table: number;
  room: string;
  seats: number[];
  speaker: number | null;
  turns: number;
  budget: number;
  exchange: boolean;
  ended:
    | "agreed"
    | "turn limit"
    | "stopped"
    | "no answer"
    | "nothing to pass on"
    | "conversation changed"
    | "unreachable"
    | null;
  why: string;
  /**
   * @default false
   */
  timed_out?: boolean;
}
export interface TableList {
  tables: TableResult[];
}
export interface RunTasksArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * seconds; default none for the owner's command, and otherwise 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * @default null
   */
  check?: string | null;
  /**
   * land work without any check
   *
   * @default false
   */
  no_check?: boolean;
  /**
   * @default null
   */
  base?: string | null;
  /**
   * return at once, while the work goes on
   *
   * @default false
   */
  no_wait?: boolean;
  /**
   * @default null
   */
  workspace?: string | null;
  /**
   * default all that nobody holds
   *
   * @maxItems 5000
   */
  tasks?: number[];
  /**
   * the agents that take turns; default the one that you started last
   *
   * @maxItems 20
   */
  agents?: string[];
  /**
   * tasks at once; default 3
   *
   * @default 3
   */
  parallel?: number;
  /**
   * @default null
   */
  review?: string | null;
  /**
   * what becomes of work that has passed; default ask, which stops at ready
   *
   * @default "ask"
   */
  land?: "ask" | "merge" | "pr";
  /**
   * the linked machines that share the tasks; `here` is this one
   *
   * @maxItems 50
   */
  machines?: string[];
  /**
   * how often problems go back to an agent; default 3
   *
   * @default 3
   */
  tries?: number;
  /**
   * they take over at a usage limit; default none, and work waits for the reset
   *
   * @maxItems 20
   */
  handoff?: string[];
  /**
   * @default null
   */
  max_waiting?: number | null;
  /**
   * US dollars at list prices, after which the run pauses
   *
   * @default null
   */
  budget?: number | null;
}
export interface ResumeArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * @default null
   */
  budget?: number | null;
}
export interface LandTaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * seconds; default none for the owner's command, and otherwise 50
   *
   * @default 50
   */
  timeout?: number;
  /**
   * its id
   */
  task: number;
  /**
   * @default null
   */
  attempt?: number | null;
  /**
   * open a pull request, in place of merging
   *
   * @default false
   */
  pr?: boolean;
  /**
   * @default null
   */
  seen?: string | null;
  /**
   * return at once, while the work goes on
   *
   * @default false
   */
  no_wait?: boolean;
}
/**
 * A task after a decision about it.
 */
export interface Decided {
  /**
   * @default false
   */
  timed_out?: boolean;
  task: number;
  title: string;
  status: "open" | "waiting" | "claimed" | "done";
  holder: string | null;
  after: number[];
  waits_for: number[];
  added_by: string;
  result: string | null;
  url: string | null;
  body: string | null;
  agent: string | null;
  attachments: string[];
  stage: "working" | "checking" | "review" | "ready" | "landing" | "stuck" | null;
  reason: string | null;
  queued: boolean;
}
export interface RetryTaskArgs {
  /**
   * @default null
   */
  room?: string | null;
  /**
   * its id
   */
  task: number;
  /**
   * @default null
   */
  attempt?: number | null;
  /**
   * @default null
   */
  text?: string | null;
  /**
   * give up the attempt, and begin another from the base
   *
   * @default false
   */
  fresh?: boolean;
  /**
   * @default null
   */
  agent?: string | null;
}
/**
 * The saved teams.
 */
export interface TeamList {
  teams: {
    [k: string]: TeamMember[];
  };
}
export interface StartTeamArgs {
  /**
   * @default null
   */
  name?: string | null;
  /**
   * each like '2 claude --model opus', or 'shell'
   *
   * @maxItems 50
   */
  members?: TeamMember[];
  /**
   * @default null
   */
  folder?: string | null;
  /**
   * @default null
   */
  prompt?: string | null;
  /**
   * @default null
   */
  skip_approvals?: boolean | null;
  /**
   * @default null
   */
  worktree?: boolean | null;
  /**
   * @default null
   */
  base?: string | null;
}
/**
 * The panes that a team was started in.
 */
export interface TeamStarted {
  done: string;
  workspace: number;
  panes: number[];
}
export interface SaveTeamArgs {
  name: string;
  /**
   * each like '2 claude --model opus', or 'shell'
   *
   * @maxItems 50
   */
  members?: TeamMember[];
}
export interface TeamArgs {
  name: string;
}
export interface TmuxList {
  links: TmuxView[];
}
export interface SocketArgs {
  /**
   * a path, or a name as for `tmux -L`; default as for `tmux`
   *
   * @default null
   */
  socket?: string | null;
}
/**
 * What was done to a link, and the links that there are now.
 */
export interface TmuxChange {
  done: string;
  links: TmuxView[];
}
export interface KeepArgs {
  /**
   * default the pane that the command runs in
   *
   * @default null
   */
  pane?: string | null;
}
export interface ShareArgs {
  /**
   * as `tmux list` shows it; default the pane that the command runs in
   *
   * @default null
   */
  address?: string | null;
}
export interface TrustArgs {
  /**
   * @default null
   */
  state?: "on" | "off" | "list" | null;
  /**
   * @default null
   */
  folder?: string | null;
  /**
   * @default null
   */
  workspace?: string | null;
}
export interface TrustResult {
  repository: string;
  trusted: boolean;
  programs: string[];
}
export interface TrustedRepositories {
  repositories: string[];
}
export interface ActivityArgs {
  /**
   * asked: raised a card; refused: by the policy or by you
   *
   * @default "all"
   */
  only?: "all" | "asked" | "refused" | "failed";
  /**
   * @default null
   */
  caller?: string | null;
  /**
   * @default null
   */
  last?: number | null;
}
/**
 * Entries of the record, with the counts for its filters.
 */
export interface ActivityResult {
  activity: ActivityEntry[];
  counts: {
    all?: number;
    asked?: number;
    refused?: number;
    failed?: number;
  };
  callers: {
    [k: string]: number;
  };
}
/**
 * One request, and how it went.
 */
export interface ActivityEntry {
  id: number;
  time: number;
  caller: string;
  pane: number | null;
  tool: string;
  sentence: string;
  outcome:
    | "running"
    | "ran"
    | "nothing done"
    | "waiting"
    | "no answer"
    | "withdrawn"
    | "refused"
    | "failed"
    | "check failed"
    | "conflict"
    | "interrupted"
    | "allowed"
    | "denied"
    | "answered"
    | "dismissed"
    | "handed back";
  reason: string | null;
  approval: number | null;
}
export interface AnswerArgs {
  /**
   * as `approvals` lists it
   */
  id: number;
  /**
   * an option or your own words, for each question
   *
   * @maxItems 50
   */
  answers: string[];
}
export interface ApproveArgs {
  /**
   * @default null
   */
  id?: number | null;
  /**
   * every request that waits; with an id, up to that one
   *
   * @default false
   */
  all?: boolean;
  /**
   * and allow this tool from now on
   *
   * @default false
   */
  always?: boolean;
  /**
   * and allow it between these two panes until either closes
   *
   * @default false
   */
  pair?: boolean;
  /**
   * and allow this tool of the agent's own in this pane
   *
   * @default false
   */
  here?: boolean;
  /**
   * and let its pane start 3 more helpers
   *
   * @default false
   */
  helpers?: boolean;
}
export interface DecideArgs {
  /**
   * as `approvals` lists it
   */
  id: number;
  /**
   * one that `approvals` lists for it
   */
  choice: string;
  /**
   * one for each question
   *
   * @maxItems 50
   * @default []
   */
  answers?: (string | string[])[];
}
export interface DenyArgs {
  /**
   * @default null
   */
  id?: number | null;
  /**
   * every request that waits; with an id, up to that one
   *
   * @default false
   */
  all?: boolean;
}
/**
 * The paired devices and the unused links.
 */
export interface DeviceList {
  devices: DeviceView[];
  public_url: string | null;
}
export interface DeviceRightsArgs {
  /**
   * its name or id
   */
  device: string;
  /**
   * RIGHT
   *
   * watch, rooms, manage-rooms, board, approve, type or all
   *
   * @minItems 1
   * @maxItems 20
   */
  words: string[];
}
export interface RenameDeviceArgs {
  /**
   * its name or id
   */
  device: string;
  /**
   * NAME
   *
   * @minItems 1
   * @maxItems 1
   */
  words: string[];
}
export interface RevokeDeviceArgs {
  /**
   * @default null
   */
  device?: string | null;
  /**
   * every device
   *
   * @default false
   */
  all?: boolean;
}
export interface LimitsArgs {
  /**
   * @default null
   */
  release?: string | null;
  /**
   * @default null
   */
  pane?: string | null;
}
/**
 * The accounts whose work is held, and those that the call has released.
 */
export interface LimitsResult {
  limits: HeldAccount[];
  released: string[];
}
/**
 * An account whose work is held.
 */
export interface HeldAccount {
  account: string;
  agent: string;
  since: number;
  resets: number | null;
  error: string;
  panes: number[];
  held: number;
}
export interface NeedsArgs {
  /**
   * the id of one that you have seen
   *
   * @maxItems 200
   * @default []
   */
  dismiss?: string[];
  /**
   * dismiss all on this machine that only have to be seen
   *
   * @default false
   */
  clear?: boolean;
}
/**
 * What needs the person, most urgent first.
 */
export interface NeedsResult {
  needs: NeedView[];
}
export interface PairArgs {
  /**
   * @default null
   */
  name?: string | null;
  /**
   * watch, rooms, manage-rooms, board, approve, type or all; default watch
   *
   * @maxItems 20
   * @default ["watch"]
   */
  rights?: string[];
  /**
   * @default null
   */
  url?: string | null;
}
/**
 * A link that pairs one device.
 */
export interface Pairing {
  device: number;
  name: string;
  rights: ("watch" | "rooms" | "manage-rooms" | "board" | "approve" | "type")[];
  url: string;
  expires: number;
  qr: string[];
}
/**
 * The whole policy in force.
 */
export interface PolicyResult {
  problem: string | null;
  waiting: number | null;
  enabled: boolean;
  preset: "default" | "ask-before-changes" | "read-only";
  customised: boolean;
  summary: string;
  groups: GroupRule[];
  tools: {
    [k: string]: "allow" | "ask" | "off";
  };
  pairs: PairView[];
}
/**
 * The rule in force for a group, with those of its tools.
 */
export interface GroupRule {
  name: string;
  title: string;
  rule: "allow" | "ask" | "off" | "mixed";
  anywhere: boolean;
  own: boolean;
  tools: ToolRule[];
}
/**
 * The rule in force for one tool.
 */
export interface ToolRule {
  name: string;
  description: string;
  rule: "allow" | "ask" | "off";
  anywhere: boolean;
  own: boolean;
}
/**
 * A permission that the owner asked Covey to remember.
 */
export interface PairView {
  name: string;
  sentence: string;
}
export interface PresetArgs {
  name: PRESET;
}
export interface ToolRuleArgs {
  /**
   * TOOL
   */
  name: string;
  rule: "allow" | "ask" | "off";
}
export interface GroupRuleArgs {
  /**
   * GROUP
   *
   * reading, showing, talking, acting, workspaces
   */
  name: string;
  rule: "allow" | "ask" | "off";
}
export interface PolicyToolArgs {
  /**
   * TOOL
   */
  name: string;
}
export interface PolicyGroupArgs {
  /**
   * GROUP
   *
   * reading, showing, talking, acting, workspaces
   */
  name: string;
}
export interface LeadArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
}
export interface AllowHelpersArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
  /**
   * default 4; 0 revokes it
   *
   * @default 4
   */
  count?: number;
}
export interface ForgetPairArgs {
  /**
   * PAIR
   *
   * as `policy` lists it, or all
   */
  name: string;
}
export interface SettingsArgs {
  /**
   * @default null
   */
  key?: string | null;
  /**
   * @default null
   */
  value?: string | null;
}
/**
 * The settings in force.
 */
export interface SettingsResult {
  problem: string | null;
  waiting: number | null;
  settings: Settings;
}
export interface TokenArgs {
  /**
   * end every such token instead
   *
   * @default false
   */
  revoke?: boolean;
}
export interface TokenResult {
  token: string;
  url: string;
}
/**
 * Permission to show the terminal UI.
 */
export interface UiAllowed {
  [k: string]: never;
}
/**
 * A link that signs one browser in.
 */
export interface SignInLink {
  url: string;
}
export interface ChatArgs {
  /**
   * @default null
   */
  pane?: number | null;
  /**
   * @default ""
   */
  id?: string;
  /**
   * @default null
   */
  cwd?: string | null;
  /**
   * @default null
   */
  before?: number | null;
  /**
   * @default null
   */
  since?: number | null;
}
/**
 * One page of a conversation.
 */
export interface ChatResult {
  conversation: string | null;
  items: Item[];
  before: number | null;
  usage: Usage | null;
  models: string[];
}
/**
 * One message, notice or tool call of a conversation.
 */
export interface Item {
  at: number;
  kind: "user" | "agent" | "notice" | "problem" | "tool";
  text: string;
  /**
   * @default ""
   */
  tool: string;
  /**
   * @default ""
   */
  input: string;
  /**
   * @default null
   */
  output: string | null;
  /**
   * @default false
   */
  failed: boolean;
}
export interface ChangesArgs {
  page: string;
  stamps: {
    [k: string]: string;
  };
}
/**
 * The conversations that have changed.
 */
export interface ChangesResult {
  stamps: {
    [k: string]: string;
  };
}
export interface ComposerArgs {
  pane: number;
}
/**
 * A chat's unsent text.
 */
export interface ChatDraft {
  draft: string;
}
export interface ComposerTextArgs {
  pane: number;
  /**
   * @default ""
   */
  text?: string;
}
/**
 * The turn that a chat's message was queued as.
 */
export interface QueuedMessage {
  turn: number;
}
export interface SentArgs {
  turn: number;
}
export interface ShowChatArgs {
  pane: number;
  chat: boolean;
}
export interface DocumentArgs {
  pane: number;
}
/**
 * An editor's file as it is on disk, and its unsaved text.
 */
export interface LoadedDocument {
  text: string;
  version: string;
  encoding: string;
  crlf: boolean;
  draft: string | null;
  draft_version: string | null;
}
export interface DocumentTextArgs {
  pane: number;
  text: string;
  /**
   * the version that the text was edited from
   */
  version: string;
}
/**
 * The outcome of saving an editor's file.
 */
export interface SavedDocument {
  version: string | null;
  conflict: boolean;
}
export interface FolderArgs {
  path: string;
}
/**
 * The names in a folder.
 */
export interface FolderResult {
  path: string;
  folders: string[];
  files: string[];
  more: boolean;
}
export interface NewsArgs {
  /**
   * @default null
   */
  since?: string | null;
}
export interface NewsResult {
  news: News;
}
export interface ResizeArgs {
  tab: number;
  /**
   * child indexes, from the tab's layout down to the split
   *
   * @maxItems 64
   */
  path: number[];
  sizes: number[];
}
export interface ScrollbackArgs {
  /**
   * a pane's id or handle
   */
  pane: string;
}
/**
 * The rows of a pane's history and screen, oldest first.
 */
export interface ScrollbackResult {
  rows: string[];
  wrapped: number[];
}

/** The defaults and bounds of the tools' whole-number arguments. */
export const RANGES = {
  "lsp": {"skip":{"default":0,"min":0,"max":1000000},"limit":{"default":50,"min":1,"max":1000}},
  "read": {"skip":{"default":0,"min":0,"max":100000}},
  "turns": {"last":{"default":50,"min":1,"max":500}},
  "room read": {"limit":{"default":50,"min":1,"max":1000}},
  "table": {"turns":{"default":6,"min":1,"max":100}},
  "task run": {"parallel":{"default":3,"min":1,"max":50},"tries":{"default":3,"min":0,"max":10}},
  "policy helpers": {"count":{"default":4,"min":0,"max":40}},
};
