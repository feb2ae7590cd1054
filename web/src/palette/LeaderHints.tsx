import "./palette.css";
import { keyAfterLeader } from "../actions/keymap";
import { availableActions } from "../actions/run";
import { useLeaderPressed } from "../actions/shortcuts";
import { useView } from "../state/view";
import { useLight } from "../ui/hooks";

/** The list of keys that can follow the leader, shown once it is pressed. */
export function LeaderHints() {
  return useLeaderPressed() && <Hints />;
}

function Hints() {
  // What a key does can change while the hints are up, and the theme's key names the other theme.
  useLight();
  const hints = availableActions(useView((view) => view))
    .map(({ id, title }) => ({ key: id && keyAfterLeader(id), title }))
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
