import "./installs.css";
import { useAgents } from "../../state/machine";

/** The commands that install the agents which are missing. */
export function InstallHints() {
  const agents = useAgents();
  const missing = agents.filter(({ installed }) => !installed);
  const none = missing.length === agents.length;
  if (missing.length === 0) return null;
  return (
    <details className="installs" open={none}>
      <summary>{none ? "No agent is installed. To get one, run:" : "Get more agents"}</summary>
      <div tabIndex={0} role="group" aria-label="How to install">
        {missing.map(({ agent, name, install }) => (
          <p key={agent}>
            {name} <code>{install}</code>
          </p>
        ))}
      </div>
    </details>
  );
}
