import { useState } from "react";
import { closeDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { useView } from "../../state/view";
import { Dialog } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { PaneChecklist } from "../panes/PaneChecklist";
import { addMembers, addressOf } from "./actions";

/** The dialog that adds panes to a room. */
export function MembersDialog({ room }: { room: string }) {
  const others = useView((view) => view.panes).filter((pane) => pane.kind === "terminal" && pane.room !== room);
  const [ticked, setTicked] = useState<number[]>([]);
  const chosen = others.filter(({ pane }) => ticked.includes(pane));
  const description =
    others.length > 0
      ? "A pane is in one room at a time. Those that you add can wake each other without asking."
      : "Every pane is here already. Start another, and then add it.";
  return (
    <Dialog title={`Add members to ${room}`} description={description} onClose={closeDialog}>
      <DialogForm
        button={`Add ${counted(chosen.length, "pane")}`}
        disabled={chosen.length === 0}
        onSubmit={() => addMembers(room, chosen.map(addressOf))}
      >
        {others.length > 0 && (
          <PaneChecklist
            panes={others}
            ticked={ticked}
            onChange={setTicked}
            detail={(pane) => (pane.room ? `in ${pane.room}` : "in no room")}
          />
        )}
      </DialogForm>
    </Dialog>
  );
}
