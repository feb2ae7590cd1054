import { useState } from "react";
import type { Workplace } from "../../api/types";

/** Returns the agent that something would be sent to, or why there is none. With several, `chooser` asks. */
export function useRecipient({ agents, worktree }: Workplace) {
  const [chosen, setChosen] = useState("");
  const agent = agents.length === 1 ? agents[0] : agents.find(({ pane }) => String(pane) === chosen);
  const nobody =
    agents.length > 0 ? "Several agents work here" : `No agent is working in this ${worktree ? "worktree" : "folder"}`;
  const chooser = agents.length > 1 && (
    <select aria-label="Send to" value={chosen} onChange={(e) => setChosen(e.target.value)}>
      <option value="">Choose an agent</option>
      {agents.map(({ pane, handle }) => (
        <option key={pane} value={pane}>
          {handle}
        </option>
      ))}
    </select>
  );
  return { agent, chooser, whyNot: agent ? agent.cannot_submit : nobody };
}
