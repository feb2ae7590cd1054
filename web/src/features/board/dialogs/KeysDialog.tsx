import "./dialogs.css";
import { closeDialog, openDialog } from "../../../state/dialog";
import { Dialog } from "../../../ui/Dialog";

const KEYS: Record<string, [key: string, meaning: string][]> = {
  "The board": [
    ["↑ ↓ ← →", "Go from card to card"],
    ["Home End", "Go to a column's first or last"],
    ["N", "Add a task by its title"],
    ["⇧N", "New task, with all its fields"],
    ["I", "Import tasks"],
    ["⇧S", "Run the board"],
    ["⇧V", "Start a race"],
    ["/", "Filter"],
    ["Esc", "Back, and then to the panes"],
  ],
  "A task": [
    ["Enter", "Open it"],
    ["L", "Read its diff; there, land it"],
    ["R", "Answer, ask for changes, try again"],
    ["G", "Go to its pane"],
    ["E", "Edit"],
    ["S", "Run this task"],
    ["V", "Race it"],
    ["⇧↑ ⇧↓", "Move it in the backlog"],
    ["X", "Cancel the work"],
    ["Delete", "Delete it"],
  ],
};

export const openKeys = () => openDialog(KeysDialog, {});

function KeysDialog() {
  return (
    <Dialog
      wide
      title="Keys on the board"
      description="A key that would land or end work asks first."
      onClose={closeDialog}
    >
      <div className="key-lists">
        {Object.entries(KEYS).map(([heading, keys]) => (
          <div key={heading}>
            <h3 className="caption">{heading}</h3>
            <ul>
              {keys.map(([names, meaning]) => (
                <li key={names}>
                  <span>{meaning}</span>
                  {names.split(" ").map((name) => (
                    <kbd key={name}>{name}</kbd>
                  ))}
                </li>
              ))}
            </ul>
          </div>
        ))}
      </div>
    </Dialog>
  );
}
