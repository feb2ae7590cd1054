import { call } from "../../api/http";
import type { HerdrAgent } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import { MOST_URGENT_FIRST } from "../../state/status";
import { goToPane, useView } from "../../state/view";
import { Age } from "../../ui/Age";
import { StatusMark } from "../../ui/StatusLabel";

const rank = ({ state }: HerdrAgent) => MOST_URGENT_FIRST.indexOf(state);

async function open({ id }: HerdrAgent) {
  closeDialog();
  const { workspace } = useView.getState();
  goToPane(await call("herdr open", { agent: id, workspace: workspace?.toString() }));
}

/** The agents that herdr hosts. A row only shows, and a click opens herdr's own view. */
export function HerdrRows() {
  const agents = useView((view) => view.herdr);
  if (agents.length === 0) return null;
  return (
    <>
      <div className="sidebar-heading caption">
        <h2>herdr</h2> <span>{agents.length}</span>
      </div>
      <ul aria-label="herdr">
        {agents
          .toSorted((a, b) => rank(a) - rank(b))
          .map((agent) => (
            <li key={agent.id}>
              <button
                type="button"
                className="sidebar-row pane-row"
                title={[agent.agent, agent.title, agent.cwd].filter(Boolean).join("\n")}
                onClick={() => attempt(open(agent))}
              >
                <StatusMark status={agent.state} />
                <span className="pane-row-line">
                  <span className="pane-row-name clip">{agent.name}</span>
                  <span className="pane-row-place clip muted">{agent.workspace}</span>
                  <Age since={agent.since} />
                </span>
                <small className="pane-row-detail clip">
                  <span data-status={agent.state}>{agent.state}</span> · via herdr{agent.title && ` · ${agent.title}`}
                </small>
              </button>
            </li>
          ))}
      </ul>
    </>
  );
}
