import { useView } from "../../state/view";
import { Choice, Choices } from "../../ui/form";

// No machine's name has a space.
const HERE = "this machine";

/** A dialog's choice of machine, which shows only if another is linked. Null is this machine. */
export function MachineChoice({ value, onChange }: { value: string | null; onChange: (name: string | null) => void }) {
  const machines = useView((view) => view.machines).filter(({ target }) => target);
  if (machines.length === 0) return null;
  return (
    <Choices label="Machine" value={value ?? HERE} onChange={(name) => onChange(name === HERE ? null : name)}>
      <Choice value={HERE} label="This machine" />
      {machines.map(({ name, state }) => (
        <Choice key={name} value={name} label={name} disabled={state !== "connected"}>
          {state !== "connected" && "link down"}
        </Choice>
      ))}
    </Choices>
  );
}
