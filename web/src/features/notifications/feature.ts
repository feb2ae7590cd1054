import { BellRing } from "lucide-react";
import type { Action } from "../../actions/action";
import { viewAction } from "../../actions/run";
import type { Feature } from "../../app/feature";
import { report } from "../../state/notices";
import { needsPerson } from "../../state/status";
import type { View } from "../../state/view";
import { focusCard } from "../approvals/keys";
import { stepToNeedingPane } from "../layout/stepping";
import { followAlerts } from "./alerts";
import { followUrgency } from "./browserTab";

function nextNeedingAction({ panes, approvals }: View): Action {
  const action = viewAction("next-needing", "Go to the next agent that needs you", BellRing, stepToNeedingPane);
  if (panes.some(needsPerson)) return action;
  return { ...action, run: approvals.length > 0 ? focusCard : () => report("No agent needs you.") };
}

export const notifications: Feature = {
  start() {
    followUrgency();
    followAlerts();
  },
  actions: [{ order: 100, heading: "Agents", list: (view) => [nextNeedingAction(view)] }],
};
