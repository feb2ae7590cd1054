import { Trash2 } from "lucide-react";
import { call } from "../../api/http";
import type { ReviewNote, Workplace } from "../../api/types";
import { counted } from "../../state/format";
import { attempt, showDone } from "../../state/notices";
import { uncoverPanes } from "../../state/panels";
import { goToPane } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { Problem, useRequest } from "../../ui/form";
import { askToConfirm } from "../../ui/simpleDialogs";
import { useRecipient } from "../worktrees/useRecipient";
import type { DiffTarget } from "./state";

/** The bar that sends the unsent review notes to an agent. */
export function SendBar({ target, place, notes }: { target: DiffTarget; place: Workplace; notes: ReviewNote[] }) {
  const { agent, chooser, whyNot } = useRecipient(place);
  const { busy, problem, send } = useRequest();
  const unsent = notes.filter(({ queued, held }) => !queued && !held).length;
  if (unsent === 0) return null;
  const what = counted(unsent, "note");

  const deliver = (paste: boolean) => () =>
    send(async () => {
      const { done, pane } = await call("review send", { ...target, paste, pane: String(agent?.pane) });
      showDone(done);
      if (!paste) return;
      uncoverPanes();
      goToPane({ pane });
    });
  const clear = () =>
    askToConfirm({
      title: "Clear all notes?",
      description: `${counted(notes.length, "note")} will be thrown away.`,
      button: "Clear",
      confirm: () => attempt(call("review clear", target)),
    });

  return (
    <footer className="git-send">
      <Problem text={problem} />
      <IconButton icon={Trash2} label="Clear all notes" onClick={clear} />
      {chooser}
      {agent && !whyNot && (
        <Button disabled={!!agent.cannot_paste} aria-busy={busy} onClick={deliver(true)}>
          {agent.cannot_paste ? `Cannot paste: ${agent.cannot_paste}` : "Paste unsent"}
        </Button>
      )}
      <Button kind="primary" disabled={!!whyNot} aria-busy={busy} onClick={deliver(false)}>
        {whyNot ? `Cannot send ${what}: ${whyNot}` : `Send ${what} to ${agent?.handle ?? ""}`}
      </Button>
    </footer>
  );
}
