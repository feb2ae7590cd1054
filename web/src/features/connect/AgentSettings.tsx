import "./agents.css";
import { useState } from "react";
import { call, errorMessage } from "../../api/http";
import type { ConnectResult, KnownAgent } from "../../api/types";
import { refetch, useToolQuery } from "../../state/queries";
import { Age } from "../../ui/Age";
import { Button } from "../../ui/Button";
import { Row, Section } from "../settings/Section";

const ABILITIES: Record<KnownAgent["can"][number], string> = {
  start: "Start",
  state: "State",
  prompt: "Prompts",
  replies: "Replies",
  tools: "Covey's tools",
  history: "History",
  resume: "Resume",
  once: "Headless",
};

/** The settings section that lists the known agents, and connects them to Covey's tools. */
export function AgentSettings() {
  // The list does not wait for the programs to say their versions.
  const listing = useToolQuery("agents", { quick: true });
  const versions = useToolQuery("agents", {});
  if (!listing) return null;

  const rows = (installed: boolean) =>
    listing.agents
      .filter((agent) => agent.installed === installed)
      .map((agent) => (
        <Agent
          key={agent.agent}
          agent={agent}
          version={versions?.agents.find((other) => other.agent === agent.agent)?.version}
          onChanged={() => refetch({ queryKey: ["agents", { quick: true }] })}
        />
      ));
  const installed = rows(true);
  const others = rows(false);
  return (
    <>
      {listing.problems.length > 0 && (
        <Section title="Your agent files that were passed over">
          {listing.problems.map((problem) => (
            <Row key={problem} label={problem} />
          ))}
        </Section>
      )}
      <Section title="Installed">
        {installed}
        {installed.length === 0 && <Row label="None" note="Install one of those below, and open this section again." />}
      </Section>
      {others.length > 0 && <Section title="Not installed">{others}</Section>}
    </>
  );
}

type Props = { agent: KnownAgent; version?: string | null; onChanged: () => void };

function Agent({ agent, version, onChanged }: Props) {
  const { name, installed, connection, needs_connecting, tested, last_call } = agent;
  const [proposal, setProposal] = useState<ConnectResult & { remove: boolean }>();
  const [outcome, setOutcome] = useState<{ text: string; failed?: boolean }>();
  const [busy, setBusy] = useState(false);

  /** Connects or disconnects the agent. Without `shown`, it only finds out what would change. */
  function connect(remove: boolean, shown?: string) {
    if (busy) return;
    setBusy(true);
    setOutcome(undefined);
    void call("connect", { agent: agent.agent, remove, shown, dry_run: !shown })
      .then((result) => {
        setProposal(result.done ? undefined : { ...result, remove });
        if (result.done) setOutcome({ text: result.done });
      })
      .catch((error: unknown) => {
        setProposal(undefined);
        setOutcome({ text: errorMessage(error), failed: true });
      })
      .finally(() => {
        setBusy(false);
        onChanged();
      });
  }

  const offer = (verb: string, remove: boolean) => (
    <Button
      aria-label={`${verb} ${name}`}
      aria-expanded={proposal?.remove === remove}
      onClick={() => (proposal?.remove === remove ? setProposal(undefined) : connect(remove))}
    >
      {verb}
    </Button>
  );
  const problem = outcome?.failed ? outcome.text : agent.problem;
  return (
    <li className="known-agent" aria-label={name}>
      <span>
        <strong title={agent.path ?? undefined}>{name}</strong> <span className="muted">{version}</span>
        <small>{agent.can.map((ability) => ABILITIES[ability]).join(" · ")}</small>
        <small>
          {tested ? `Tested with ${tested}` : "Untested"}
          {connection === "connected" && " · Connected"}
          {last_call ? (
            <>
              {" · Last call "}
              <Age since={last_call} /> ago
            </>
          ) : (
            installed && " · No call yet"
          )}
        </small>
        {!installed && agent.install && <code>{agent.install}</code>}
        {connection === "stale" && <small data-tone="warning">Its connection is out of date.</small>}
        {installed && needs_connecting && connection === "absent" && (
          <small data-tone="warning">It gets Covey's tools once it is connected.</small>
        )}
        {problem && (
          <small data-tone="failed" role="alert">
            {problem}
          </small>
        )}
        {outcome && !outcome.failed && <small role="status">{outcome.text}</small>}
      </span>
      <span className="row-controls">
        {installed && connection === "absent" && offer("Connect", false)}
        {connection === "stale" && offer("Update", false)}
        {(connection === "connected" || connection === "stale") && offer("Disconnect", true)}
      </span>
      {proposal && (
        <div className="agent-change">
          {!needs_connecting && !proposal.remove && (
            <small>In a pane it has Covey's tools already. This gives it them in other terminals too.</small>
          )}
          <pre className="boxed">{proposal.change}</pre>
          <span className="row-controls">
            <Button onClick={() => setProposal(undefined)}>Cancel</Button>
            <Button kind="primary" aria-busy={busy} onClick={() => connect(proposal.remove, proposal.digest)}>
              Make this change
            </Button>
          </span>
        </div>
      )}
    </li>
  );
}
