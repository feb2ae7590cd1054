// Choosing which agent a pane runs and whether it asks before it acts.
import { ArrowRightLeft, Bot, ShieldCheck, ShieldOff, SquareTerminal } from "lucide-react";
import { available, type Action } from "../../actions/action";
import { call } from "../../api/http";
import type { PaneView, SwitchArgs } from "../../api/types";
import { attempt } from "../../state/notices";
import { goToPane, useView } from "../../state/view";
import { askToConfirm } from "../../ui/simpleDialogs";

export const SKIP_WARNING = "run commands and edit files without asking";

function confirmSwitch(pane: PaneView, title: string, description: string, args: Omit<SwitchArgs, "pane">) {
  const confirm = () => attempt(call("switch", { pane: String(pane.pane), ...args }).then(() => goToPane(pane)));
  const change = args.handoff ? "Hand over" : "Switch";
  const button = args.agent ? change : "Restart";
  return () => askToConfirm({ title, description, button, confirm });
}

const otherAgents = (pane: PaneView) =>
  useView.getState().agents.filter(({ installed, agent }) => installed && agent !== pane.agent);

/** Returns the actions that give the work of a pane's agent to another. */
export function handoffActions(pane: PaneView): Action[] {
  if (pane.address || pane.agent === null) return [];
  return otherAgents(pane).map(({ agent, name }) => {
    const outcome = `Everything that runs in ${pane.handle} ends. ${name} gets the task, a recap and the state of the files, and then the prompts that wait.`;
    const run = confirmSwitch(pane, `Hand the work to ${name}?`, outcome, { agent, handoff: true });
    return { title: `Hand the work to ${name}…`, icon: ArrowRightLeft, run };
  });
}

/** Returns the actions that switch or restart a pane's agent, in the groups of their menu. */
export function switchActions(pane: PaneView): Action[][] {
  if (pane.address) return [];
  const ends = `Everything that runs in ${pane.handle} ends.`;
  const to = (agent: string, name: string, icon: Action["icon"]): Action => ({
    title: `Switch to ${name}…`,
    icon,
    run: confirmSwitch(pane, `Switch to ${name}?`, ends, { agent }),
  });
  const others = otherAgents(pane);
  const skip = !pane.skips_approvals;
  const title = skip ? "Restart, skipping approvals" : "Restart, asking for approval";
  const outcome = `${ends} The agent takes up its conversation where it can${skip ? `, and will ${SKIP_WARNING}` : ""}.`;
  const restart = confirmSwitch(pane, `${title}?`, outcome, { skip_approvals: skip });
  return [
    available(
      ...others.map(({ agent, name }) => to(agent, name, Bot)),
      pane.agent !== null && to("shell", "a shell", SquareTerminal),
    ),
    handoffActions(pane),
    available(pane.agent !== null && { title: `${title}…`, icon: skip ? ShieldOff : ShieldCheck, run: restart }),
  ].filter((group) => group.length > 0);
}
