// The list of the features that add something to the frame of the page.
import { approvals } from "./approvals/feature";
import { board } from "./board/feature";
import { catchingUp } from "./catching_up/feature";
import { chat } from "./chat/feature";
import { checkpoints } from "./checkpoints/feature";
import { connect } from "./connect/feature";
import { devices } from "./devices/feature";
import { editor } from "./editor/feature";
import { layout } from "./layout/feature";
import { lsp } from "./lsp/feature";
import { machines } from "./machines/feature";
import { notifications } from "./notifications/feature";
import { panes } from "./panes/feature";
import { prompts } from "./prompts/feature";
import { pullRequests } from "./pull_requests/feature";
import { rooms } from "./rooms/feature";
import { roundTables } from "./round_tables/feature";
import { settings } from "./settings/feature";
import { sleep } from "./sleep/feature";
import { teams } from "./teams/feature";
import { tmux } from "./tmux/feature";
import { usage } from "./usage/feature";
import { worktrees } from "./worktrees/feature";

export const FEATURES = [
  approvals,
  board,
  catchingUp,
  chat,
  checkpoints,
  connect,
  devices,
  editor,
  layout,
  lsp,
  machines,
  notifications,
  panes,
  prompts,
  pullRequests,
  rooms,
  roundTables,
  settings,
  sleep,
  teams,
  tmux,
  usage,
  worktrees,
];
