import { MessageSquare, MessagesSquare, OctagonPause } from "lucide-react";
import type { Action, MaybeAction } from "../../actions/action";
import type { PaneView } from "../../api/types";
import type { Feature } from "../../app/feature";
import { openDialog } from "../../state/dialog";
import { isLiveAgent } from "../../state/status";
import { PromptDialog } from "./PromptDialog";
import { PromptQueue } from "./PromptQueue";
import { interruptAll, interruptPane } from "./requests";
import { StoppedWork } from "./StoppedWork";

const AGENT_ACTIONS: Action[] = [
  { id: "prompt", title: "Prompt agents…", icon: MessagesSquare, run: () => openDialog(PromptDialog, {}) },
  { id: "interrupt", title: "Interrupt every agent", icon: OctagonPause, run: interruptAll },
];

function promptPaneAction(pane: PaneView): MaybeAction[] {
  const run = () => openDialog(PromptDialog, { panes: [pane.pane] });
  return [isLiveAgent(pane) && { id: "prompt-pane", title: "Prompt this agent…", icon: MessageSquare, run }];
}

function interruptPaneAction(pane: PaneView): MaybeAction[] {
  const isInTurn = isLiveAgent(pane) && (pane.state === "working" || pane.state === "blocked");
  return [isInTurn && { title: "Interrupt this agent", icon: OctagonPause, run: () => interruptPane(pane.pane) }];
}

/** Prompting and interrupting agents. */
export const prompts: Feature = {
  actions: [{ order: 120, heading: "Agents", list: () => AGENT_ACTIONS }],
  paneMenu: [
    { order: 110, group: "use", list: promptPaneAction },
    { order: 115, group: "use", list: interruptPaneAction },
  ],
  paneNotes: [
    { order: 25, component: StoppedWork },
    { order: 30, component: PromptQueue },
  ],
};
