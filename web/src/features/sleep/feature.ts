import { Moon } from "lucide-react";
import type { MaybeAction } from "../../actions/action";
import { call } from "../../api/http";
import type { PaneView } from "../../api/types";
import type { Feature } from "../../app/feature";
import { attempt, showDone } from "../../state/notices";
import { isLiveAgent } from "../../state/status";

function sleepAction(pane: PaneView): MaybeAction[] {
  const maySleep = isLiveAgent(pane) && pane.state === "idle" && !pane.asleep && pane.address === null;
  const run = () => attempt(call("sleep", { pane: [String(pane.pane)] }).then(({ done }) => showDone(done)));
  return [maySleep && { title: "Put this agent to sleep", icon: Moon, run }];
}

/** Putting idle agents to sleep. */
export const sleep: Feature = { paneMenu: [{ order: 117, group: "use", list: sleepAction }] };
