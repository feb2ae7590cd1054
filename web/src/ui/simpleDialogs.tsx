// The two smallest dialogs: what to call something, and whether to go ahead.
import { closeDialog, openDialog } from "../state/dialog";
import { Button } from "./Button";
import { Dialog, DialogActions } from "./Dialog";
import { DialogForm } from "./DialogForm";
import { Field, literalInput } from "./form";

interface TextQuestion {
  title: string;
  description: string;
  current: string;
  /** The field's label, for a line of text that is not a new name. */
  label?: string;
  button?: string;
  save: (text: string) => Promise<unknown>;
}

interface Confirmation {
  title: string;
  description: string;
  button: string;
  /** The button's look, where it is not that of a danger. */
  kind?: "primary";
  /** The words for not going ahead, where "Cancel" would be unclear. */
  leave?: string;
  confirm: () => void;
}

export const askForText = (question: TextQuestion) => openDialog(TextDialog, question);
export const askToConfirm = (question: Confirmation) => openDialog(ConfirmDialog, question);

function TextDialog({ title, description, current, save, label = "Name", button = "Rename" }: TextQuestion) {
  return (
    <Dialog title={title} description={description} onClose={closeDialog}>
      <DialogForm button={button} onSubmit={(filled) => save(filled("name") ?? "")}>
        <Field label={label}>
          <input name="name" defaultValue={current} {...literalInput} />
        </Field>
      </DialogForm>
    </Dialog>
  );
}

function ConfirmDialog({ title, description, button, kind, leave, confirm }: Confirmation) {
  function proceed() {
    closeDialog();
    confirm();
  }
  return (
    <Dialog title={title} description={description} onClose={closeDialog}>
      <DialogActions leave={leave}>
        <Button kind={kind ?? "danger"} onClick={proceed}>
          {button}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
