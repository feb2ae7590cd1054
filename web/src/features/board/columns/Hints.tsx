import type { Card } from "../cards";
import { openKeys } from "../dialogs/KeysDialog";
import { taskActions, waitsForPerson } from "../taskActions";

/** The foot of the board, with the keys for the selected card. */
export function Hints({ room, card }: { room: string; card: Card | undefined }) {
  const actions = card ? taskActions(room, card).flat() : [];
  const hints = [
    card && { key: "Enter", title: "Open" },
    card?.attempts.some(waitsForPerson) && { key: "L", title: card.race ? "Compare and pick" : "Read and land" },
    ...actions.filter(({ key }) => key && key !== "Delete"),
    card?.stage === "backlog" && { key: "⇧↑↓", title: "Reorder" },
    { key: "N", title: "New task" },
  ].filter((hint) => !!hint);
  return (
    <footer className="board-keys if-wide">
      <ul aria-label="Keys">
        {hints.map(({ key, title }) => (
          <li key={key}>
            <kbd>{key}</kbd> {title.replace("…", "")}
          </li>
        ))}
      </ul>
      <button type="button" onClick={openKeys}>
        <kbd>?</kbd> All keys
      </button>
    </footer>
  );
}
