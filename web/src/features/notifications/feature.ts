import { BellRing } from "lucide-react";
import type { Action } from "../../actions/action";
import { showingPanes, viewAction } from "../../actions/run";
import type { Feature } from "../../app/feature";
import { showDone } from "../../state/notices";
import { needsPerson } from "../../state/status";
import type { View } from "../../state/view";
import { focusCard } from "../approvals/keys";
import { stepToNeedingPane } from "../layout/stepping";
import { followAlerts } from "./alerts";
import { followUrgency } from "./browserTab";

function nextNeedingAction({ panes, approvals }: View): Action {
  const action = viewAction("next-needing", "Go to the next agent that needs you", BellRing, stepToNeedingPane);
  if (panes.some(needsPerson)) return showingPanes(action);
  return { ...action, run: approvals.length > 0 ? focusCard : () => showDone("No agent needs you.") };
}

/** Getting the person's attention, and taking them to the agent that needs it. */
export const notifications: Feature = {
  start() {
    followUrgency();
    followAlerts();
  },
  actions: [{ order: 100, heading: "Agents", list: (view) => [nextNeedingAction(view)] }],
};
