import { useState } from "react";
import { call, errorMessage } from "../../api/http";
import type { ApprovalView, ChoiceView } from "../../api/types";
import { showScreen } from "../../state/device";
import { showProblem } from "../../state/notices";
import { goToPane, paneById, useView } from "../../state/view";
import { showsChat, toggleChat } from "../chat/toggle";
import { handBackKeyboard } from "./keys";

function goToTerminal(id: number | null) {
  const view = useView.getState();
  const pane = paneById(view, id);
  if (pane && view.device) showScreen({ pane: pane.pane, terminal: true });
  else if (pane) (showsChat(view, pane) ? toggleChat : goToPane)(pane);
}

/** Returns the function that sends the person's choice on a card, and whether one is on its way. */
export function useDecision(approval: ApprovalView) {
  const [busy, setBusy] = useState(false);

  function decide(choice: ChoiceView, answers: string[][] = []) {
    handBackKeyboard();
    setBusy(true);
    if (choice.verdict === "handed back") goToTerminal(approval.pane ?? approval.caller_pane);
    const args = { id: approval.id, choice: choice.id, answers: choice.verdict === "answered" ? answers : [] };
    // In a notice, since the card has gone by the time that what it allowed fails.
    call("decide", args).catch((error: unknown) => {
      showProblem(errorMessage(error));
      setBusy(false);
    });
  }

  return { decide, busy };
}
