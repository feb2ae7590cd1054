import "./palette.css";
import { ledKey } from "../actions/keymap";
import { availableActions } from "../actions/run";
import { useLeading } from "../actions/shortcuts";
import { useView } from "../state/view";
import { useLight } from "../ui/hooks";

/** After the leader, the keys that can follow it. */
export function LeaderHints() {
  return useLeading() && <Hints />;
}

function Hints() {
  // What a key does can change while the hints are up, and the theme's key names the other theme.
  useLight();
  const hints = availableActions(useView((view) => view))
    .map(({ id, title }) => ({ key: id && ledKey(id), title }))
    .filter(({ key }) => key);
  return (
    <aside className="leader-hints floating if-it-lasts" aria-label="Keys after the leader">
      <ul>
        {[...hints, { key: "1–9", title: "Go to that tab" }, { key: "Esc", title: "Cancel" }].map(({ key, title }) => (
          <li key={key}>
            <kbd>{key}</kbd> <span className="clip">{title}</span>
          </li>
        ))}
      </ul>
    </aside>
  );
}
