// The conversations between agents that the person can start.
import { ArrowLeftRight, ClipboardPaste, Orbit } from "lucide-react";
import { available, type Action } from "../../actions/action";
import { call } from "../../api/http";
import type { PaneView, RoomView } from "../../api/types";
import { pickAction } from "../../palette/Picker";
import { openDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import { isLiveAgent, statusWord } from "../../state/status";
import { goToPane, useView } from "../../state/view";
import { paneIcon } from "../../ui/StatusLabel";
import { showsChat, toggleChat } from "../chat/toggle";
import { LazyTableDialog, startTable } from "./tables";

async function passAnswer(source: PaneView, pane: PaneView) {
  await call("pass", { source: String(source.pane), pane: String(pane.pane) });
  // The answer is in the agent's own input box, which a chat covers.
  if (showsChat(useView.getState(), pane)) toggleChat(pane);
  else goToPane(pane);
}

export function conversationActions(pane: PaneView): Action[] {
  const others = useView.getState().panes.filter((other) => isLiveAgent(other) && other.pane !== pane.pane);
  if (!isLiveAgent(pane) || others.length === 0) return [];
  const pick = (label: string, act: (other: PaneView) => Promise<unknown>) => () => {
    const rows = others.map((other) => ({
      title: other.handle,
      icon: paneIcon(other),
      detail: other.last_answer ?? statusWord(other),
      run: () => attempt(act(other)),
    }));
    pickAction(label, { Agents: rows });
  };
  const exchange = (other: PaneView) => startTable({ panes: [String(pane.pane), String(other.pane)], exchange: true });
  return available(
    {
      id: "bring-answer",
      title: "Bring an answer here…",
      icon: ClipboardPaste,
      run: pick(`Whose last answer goes into the input of ${pane.handle}?`, (other) => passAnswer(other, pane)),
    },
    {
      id: "exchange",
      title: "Exchange with…",
      icon: ArrowLeftRight,
      run: pick(`Who replies to the last answer of ${pane.handle}?`, exchange),
    },
    tableAction([pane.pane]),
  );
}

export function tableAction(seats: number[], room?: string): Action {
  const run = () => openDialog(LazyTableDialog, { seats, room });
  return { id: "round-table", title: "Round table…", icon: Orbit, run };
}

/** Returns the action that seats a room's agents. A main room is for mail; the table can go on in any other. */
export function roomTableAction({ name, workspace }: RoomView) {
  const agents = useView.getState().panes.filter((pane) => pane.room === name && isLiveAgent(pane));
  const seats = agents.map(({ pane }) => pane);
  return tableAction(seats, workspace === null ? name : undefined);
}
