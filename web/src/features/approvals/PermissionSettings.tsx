import "./policy.css";
import { ChevronRight, Undo2 } from "lucide-react";
import { useState } from "react";
import { call } from "../../api/http";
import type { GroupRule, PolicyResult, ToolRule } from "../../api/types";
import { attempt } from "../../state/notices";
import { useToolQuery } from "../../state/queries";
import { useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { Segments, Switch } from "../../ui/form";
import { changeSetting } from "../settings/change";
import { Row, Section } from "../settings/Section";
import { ApprovalCard } from "./ApprovalCard";

const RULES: ToolRule["rule"][] = ["allow", "ask", "off"];
const PRESETS: [name: PolicyResult["preset"], title: string, about: string][] = [
  ["default", "Default", "Agents read, show and talk. To act on a pane or a workspace, they ask."],
  ["ask-before-changes", "Ask before changes", "Everything asks, except reading and an agent's own questions."],
  ["read-only", "Read only", "Everything is off, except reading."],
];

/** The settings section for the policy: which tools agents may use, and which ask first. */
export function PermissionSettings() {
  const edit = useView((view) => view.approvals.find(({ kind }) => kind === "settings"));
  const policy = useToolQuery("policy show", {}, { staleOn: "policy" });
  if (!policy) return null;

  return (
    <>
      {edit && <ApprovalCard approval={edit} inline />}
      <Section title="Master switch">
        <Row label="Let agents use Covey" note={policy.summary}>
          <Switch
            label="Let agents use Covey"
            on={policy.enabled}
            onChange={(on) => attempt(call(on ? "policy on" : "policy off", {}))}
          />
        </Row>
      </Section>
      <Section title="Presets">
        {PRESETS.map(([name, title, about]) => (
          <Row key={name} label={title} note={about}>
            {name === policy.preset && !policy.customised ? (
              <span className="muted row-controls">In use</span>
            ) : (
              <Button aria-label={`Use ${title}`} onClick={() => attempt(call("policy preset", { name }))}>
                {name === policy.preset ? "Reset to this" : "Use"}
              </Button>
            )}
          </Row>
        ))}
      </Section>
      <div className="policy-rules" data-off={!policy.enabled || undefined}>
        <Section title="Tools">
          {policy.groups.map((group) => (
            <Group key={group.name} group={group} />
          ))}
        </Section>
      </div>
      <OwnPrompts />
      <Section title="Remembered pairs">
        {policy.pairs.map(({ name, sentence }) => (
          <Row key={name} label={sentence}>
            <Button aria-label={`Revoke: ${sentence}`} onClick={() => attempt(call("policy forget", { name }))}>
              Revoke
            </Button>
          </Row>
        ))}
        {policy.pairs.length === 0 && (
          <Row
            label="None"
            note="A card can allow one tool from one pane to another, or let one pane start a few helpers."
          />
        )}
      </Section>
    </>
  );
}

const OWN_PROMPTS = [
  ["agent_cards", "Show them as cards", "They can still be answered in their panes."],
  ["gate", "Ask for agents that never do", "Their commands and edits wait for you, and are denied on expiry."],
] as const;

function OwnPrompts() {
  const settings = useView((view) => view.settings);
  return (
    <Section title="Agents' own permission prompts">
      {OWN_PROMPTS.map(([key, label, note]) => (
        <Row key={key} label={label} note={note}>
          <Switch label={label} on={settings[key]} onChange={(on) => changeSetting(key, on)} />
        </Row>
      ))}
    </Section>
  );
}

function Group({ group: { name, title, rule, anywhere, own, tools } }: { group: GroupRule }) {
  const [unfolded, setUnfolded] = useState<boolean>();
  // The odd one out must not hide, and a group does not fold under the pointer once it is even again.
  if (unfolded === undefined && tools.some(({ own }) => own)) setUnfolded(true);
  const open = unfolded ?? rule === "mixed";
  return (
    <>
      <li>
        <button type="button" className="policy-fold" aria-expanded={open} onClick={() => setUnfolded(!open)}>
          <ChevronRight /> {title}
          {anywhere && <small>in any workspace</small>}
        </button>
        <span className="row-controls">
          {rule === "mixed" && <span className="policy-mixed">Mixed</span>}
          {own && (
            <IconButton
              icon={Undo2}
              label={`Reset ${title}`}
              onClick={() => attempt(call("policy reset-group", { name }))}
            />
          )}
          <Segments
            label={title}
            options={RULES}
            value={rule === "mixed" ? undefined : rule}
            onChange={(rule) => attempt(call("policy group", { name, rule }))}
          />
        </span>
      </li>
      {open && tools.map((tool) => <Tool key={tool.name} tool={tool} />)}
    </>
  );
}

function Tool({ tool: { name, description, rule, anywhere, own } }: { tool: ToolRule }) {
  return (
    <li>
      <span className="policy-tool">
        <code>{name}</code>
        {anywhere && <span className="muted"> · in any workspace</span>}
        <small>{description}</small>
      </span>
      <span className="row-controls">
        {own && (
          <IconButton icon={Undo2} label={`Reset ${name}`} onClick={() => attempt(call("policy reset", { name }))} />
        )}
        <Segments
          label={name}
          options={RULES}
          value={rule}
          onChange={(rule) => attempt(call("policy set", { name, rule }))}
        />
      </span>
    </li>
  );
}
