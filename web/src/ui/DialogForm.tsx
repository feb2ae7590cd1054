import type { KeyboardEvent, ReactNode, SubmitEvent } from "react";
import { closeDialog, useDialog } from "../state/dialog";
import { Button } from "./Button";
import { DialogActions } from "./Dialog";
import { Problem, useRequest } from "./form";
import { belongsToIme } from "./platform";

interface Props {
  button: string;
  disabled?: boolean;
  /** Gets a way to read the named fields, trimmed. If it throws, the dialog stays and says why. */
  onSubmit: (filled: (field: string) => string | undefined) => Promise<unknown>;
  children: ReactNode;
}

/** Submits on Ctrl or Cmd with Enter, from a text area too. */
function submitOnEnter(event: KeyboardEvent<HTMLFormElement>) {
  if (event.key !== "Enter" || belongsToIme(event.nativeEvent) || event.defaultPrevented) return;
  if (event.ctrlKey || event.metaKey) {
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }
}

/** Submits on Enter at a radio button. Radix keeps that key from the form, so this has to come first. */
function submitFromRadio(event: KeyboardEvent<HTMLFormElement>) {
  if (event.key === "Enter" && (event.target as Element).role === "radio") event.currentTarget.requestSubmit();
}

/** The props with which a form is submitted from the keyboard, wherever in it that is. */
export const submitKeys = { onKeyDown: submitOnEnter, onKeyDownCapture: submitFromRadio };

/** A dialog's form, which shows its request's failure and closes the dialog on success. */
export function DialogForm({ button, disabled, onSubmit, children }: Props) {
  const { busy, problem, send } = useRequest();

  function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (busy || disabled) return;
    const form = new FormData(event.currentTarget);
    const { open } = useDialog.getState();
    send(async () => {
      await onSubmit((field) => (form.get(field) as string | null)?.trim() || undefined);
      // The person may have left it meanwhile, and opened another.
      if (useDialog.getState().open === open) closeDialog();
    });
  }

  return (
    <form onSubmit={submit} {...submitKeys} autoComplete="off">
      {children}
      <Problem text={problem} />
      <DialogActions>
        <Button kind="primary" type="submit" disabled={disabled} aria-busy={busy}>
          {button}
        </Button>
      </DialogActions>
    </form>
  );
}
