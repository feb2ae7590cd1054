import { Plus, X } from "lucide-react";
import type { TeamMember } from "../../api/types";
import { useAgents } from "../../state/machine";
import { IconButton } from "../../ui/Button";
import { literalInput, Stepper } from "../../ui/form";
import { InstallHints } from "../connect/InstallHints";
import { MOST_MEMBERS, SHELL } from "./members";

/** The editable list of a team's agents. An agent can have several rows, to give each its own model and flags. */
export function MemberList({
  members,
  onChange,
}: {
  members: TeamMember[];
  onChange: (members: TeamMember[]) => void;
}) {
  const agents = useAgents();
  const programs = [...agents, { agent: SHELL, name: "Shell", installed: true }];

  return (
    <div className="field" role="group" aria-label="Team">
      <span>Team</span>
      <ul className="members">
        {members.map((member, index) => {
          const name = programs.find(({ agent }) => agent === member.agent)?.name ?? member.agent;
          const change = (fields: Partial<TeamMember>) => onChange(members.with(index, { ...member, ...fields }));
          const input = (field: "model" | "flags", placeholder: string) => (
            <input
              aria-label={`${name} ${field}`}
              placeholder={placeholder}
              value={member[field] ?? ""}
              onChange={(event) => change({ [field]: event.target.value })}
              {...literalInput}
            />
          );
          return (
            <li key={index}>
              <span className="clip">{name}</span>
              <Stepper
                label={`${name} count`}
                value={member.count ?? 1}
                min={1}
                max={MOST_MEMBERS}
                onChange={(count) => change({ count })}
              />
              {member.agent !== SHELL && (
                <span className="member-options">
                  {input("model", "Default model")} {input("flags", "Flags")}
                </span>
              )}
              <IconButton icon={X} label={`Remove ${name}`} onClick={() => onChange(members.toSpliced(index, 1))} />
            </li>
          );
        })}
      </ul>
      <div className="chips">
        {programs
          .filter(({ installed }) => installed)
          .map(({ agent, name }) => (
            <button
              key={agent}
              type="button"
              className="chip"
              aria-label={`Add ${name}`}
              onClick={() => onChange([...members, { agent }])}
            >
              <Plus /> {name}
            </button>
          ))}
      </div>
      <InstallHints />
    </div>
  );
}
