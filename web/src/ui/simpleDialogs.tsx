// The two smallest dialogs: what to call something, and whether to go ahead.
import { closeOverlay, type Naming, type Question } from "../state/overlay";
import { Button } from "./Button";
import { Dialog, DialogActions } from "./Dialog";
import { DialogForm } from "./DialogForm";
import { Field, literal } from "./form";

export function NameDialog({ title, description, current, save, label = "Name", button = "Rename" }: Naming) {
  return (
    <Dialog title={title} description={description} onClose={closeOverlay}>
      <DialogForm button={button} onSubmit={(filled) => save(filled("name") ?? "")}>
        <Field label={label}>
          <input name="name" defaultValue={current} {...literal} />
        </Field>
      </DialogForm>
    </Dialog>
  );
}

export function ConfirmDialog({ title, description, button, confirm }: Question) {
  function proceed() {
    closeOverlay();
    confirm();
  }
  return (
    <Dialog title={title} description={description} onClose={closeOverlay}>
      <DialogActions>
        <Button kind="danger" onClick={proceed}>
          {button}
        </Button>
      </DialogActions>
    </Dialog>
  );
}
