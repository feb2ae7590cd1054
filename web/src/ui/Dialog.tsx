// Modal layers and dialogs.
import "./dialog.css";
import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { returnKeyboard } from "./keyboard";

interface Closable {
  onClose: () => void;
  children: ReactNode;
}

/** Keeps the dialog open on an Escape that closes a field's list of completions. */
function keepOpenForCompletions(event: KeyboardEvent) {
  if ((event.target as Element).matches(".folder-field [aria-expanded=true]")) event.preventDefault();
}

/** A bare modal layer, open while mounted. Afterwards the keyboard goes back to the selected pane. */
export function Modal({ className, label, onClose, children }: Closable & { className: string; label: string }) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="dialog-overlay">
          <Radix.Content
            className={className}
            aria-describedby={undefined}
            onEscapeKeyDown={keepOpenForCompletions}
            onCloseAutoFocus={returnKeyboard}
          >
            <Radix.Title hidden>{label}</Radix.Title>
            {children}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function Dialog(props: Closable & { title: string; description: string; wide?: boolean }) {
  return (
    <Modal className={`dialog floating${props.wide ? " wide" : ""}`} label={props.title} onClose={props.onClose}>
      <div>
        <h2>{props.title}</h2>
        <p className="muted">{props.description}</p>
      </div>
      {props.children}
      {/* Last, so that the keyboard starts in the first field. */}
      <IconButton icon={X} label="Close dialog" onClick={props.onClose} />
    </Modal>
  );
}

/** A dialog's last row: the button that closes it, then the buttons given. */
export function DialogActions({ leave = "Cancel", children }: { leave?: string; children: ReactNode }) {
  return (
    <div className="dialog-actions">
      <Radix.Close asChild>
        <Button>{leave}</Button>
      </Radix.Close>
      {children}
    </div>
  );
}
