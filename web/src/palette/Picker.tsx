import "./palette.css";
import { Command } from "cmdk";
import { useState } from "react";
import { flushSync } from "react-dom";
import type { Action } from "../actions/action";
import { closeDialog, openDialog } from "../state/dialog";
import { ActionLabel } from "../ui/ActionLabel";
import { Modal } from "../ui/Dialog";
import { matching } from "./search";

function choose({ run }: Action) {
  // While the dialog is there, it would pull back the keyboard from wherever the action puts it.
  flushSync(closeDialog);
  run();
}

/** A searchable list of actions under headings. */
export function Picker(props: { label: string; placeholder: string; groups: Record<string, Action[]> }) {
  const [search, setSearch] = useState("");
  // As they were when it opened: rows must not change places under the person's hand.
  const [groups] = useState(props.groups);
  const shown = matching(groups, search.trim().toLowerCase());
  return (
    <Modal className="picker floating" label={props.label} onClose={closeDialog}>
      <Command label={props.label} shouldFilter={false} vimBindings={false} loop>
        <Command.Input placeholder={props.placeholder} value={search} onValueChange={setSearch} />
        <Command.List>
          {shown.map(({ heading, found }) => (
            <Command.Group key={heading} heading={<span className="caption">{heading}</span>} value={heading}>
              {found.map(({ action, key }) => (
                <Command.Item key={key} value={key} className="menu-item" onSelect={() => choose(action)}>
                  <ActionLabel action={action} />
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
        {shown.length === 0 && <p className="muted">Nothing matches. Try fewer words.</p>}
      </Command>
    </Modal>
  );
}

/** Opens a dialog in which the person chooses one of these actions. */
export function pickAction(label: string, groups: Record<string, Action[]>) {
  openDialog(Picker, { label, placeholder: label, groups });
}
