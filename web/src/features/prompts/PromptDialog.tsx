import { useState } from "react";
import { run } from "../../actions/run";
import { closeDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { showDone } from "../../state/notices";
import { isLiveAgent } from "../../state/status";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { Field } from "../../ui/form";
import { PaneChecklist } from "../panes/PaneChecklist";
import { sendPrompt } from "./requests";

/** The dialog that sends one prompt to several agents. Those given start ticked, or else those in this tab. */
export function PromptDialog({ panes }: { panes?: number[] }) {
  const agents = useView((view) => view.panes).filter(isLiveAgent);
  const tab = useView((view) => view.tab);
  const [ticked, setTicked] = useState(panes ?? agents.filter((pane) => pane.tab === tab).map(({ pane }) => pane));
  const chosen = agents.filter(({ pane }) => ticked.includes(pane));

  async function send(filled: (field: string) => string | undefined) {
    const problems = await Promise.all(chosen.map((pane) => sendPrompt(pane, filled("text") ?? "")));
    const failed = chosen.filter((_, index) => problems[index]).map(({ pane }) => pane);
    if (failed.length < chosen.length) showDone(`Prompted ${counted(chosen.length - failed.length, "agent")}`);
    if (failed.length === 0) return;
    // Only these stay ticked, so that trying again sends nobody the prompt twice.
    setTicked(failed);
    throw new Error([...new Set(problems.filter(Boolean))].join(" "));
  }

  if (agents.length === 0) {
    return (
      <Dialog title="Prompt agents" description="No agent is running yet." onClose={closeDialog}>
        <DialogActions>
          <Button kind="primary" onClick={() => run("new-workspace")}>
            Start agents
          </Button>
        </DialogActions>
      </Dialog>
    );
  }
  return (
    <Dialog title="Prompt agents" description="A busy agent gets it when its turn ends." onClose={closeDialog}>
      <DialogForm button={`Send to ${counted(chosen.length, "agent")}`} disabled={chosen.length === 0} onSubmit={send}>
        <Field label="Prompt">
          <textarea name="text" rows={5} required />
        </Field>
        <PaneChecklist panes={agents} ticked={ticked} onChange={setTicked} />
      </DialogForm>
    </Dialog>
  );
}
