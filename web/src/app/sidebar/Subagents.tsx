import { CornerDownRight } from "lucide-react";
import type { PaneView } from "../../api/types";
import { Age } from "../../ui/Age";

/** The rows under an agent's own in the sidebar, one for each subagent that it is running. */
export function Subagents({ pane }: { pane: PaneView }) {
  if (pane.subagents.length === 0) return null;
  return (
    <ul className="subagents muted" aria-label={`Subagents of ${pane.handle}`}>
      {pane.subagents.map(({ id, kind, tool, since }) => (
        <li key={id}>
          <CornerDownRight />
          <span className="clip">{tool ? `${kind} · ${tool}` : kind}</span>
          <Age since={since} />
        </li>
      ))}
    </ul>
  );
}
