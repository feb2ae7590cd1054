// The fields that choose agents, and the check.
import { useAgents } from "../../../state/machine";
import { useToolAnswer } from "../../../state/queries";
import { Field, literalInput } from "../../../ui/form";

export const useInstalledAgents = () => useAgents().filter(({ installed }) => installed);

/** A choice of one agent, or of none. */
export function AgentSelect(props: { label: string; none: string; value: string; onChange: (agent: string) => void }) {
  const { label, none, value, onChange } = props;
  const agents = useInstalledAgents();
  return (
    <Field label={label}>
      <select value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">{none}</option>
        {agents.map(({ agent, name }) => (
          <option key={agent} value={agent}>
            {name}
          </option>
        ))}
        {value && !agents.some(({ agent }) => agent === value) && <option>{value}</option>}
      </select>
    </Field>
  );
}

/** The command that work must pass. Left empty, it is the workspace's or the repository's. */
export function CheckField(props: { workspace: string; value: string; onChange: (check: string) => void }) {
  const usual = useToolAnswer("isolate", { workspace: props.workspace }).answer?.check;
  return (
    <Field label="Check that the work must pass">
      <input
        value={props.value}
        placeholder={usual ?? "The repository's, if it has one. For example: npm test"}
        onChange={({ target }) => props.onChange(target.value)}
        {...literalInput}
      />
    </Field>
  );
}
