import { useView } from "../../state/view";

/** Chooses the machine that a report is of. With no linked machine it shows nothing. */
export function MachineSelect(props: { value: string | null; onChange: (machine: string | null) => void }) {
  const links = useView((view) => view.machines).filter(({ target }) => target !== null);
  if (links.length === 0) return null;
  return (
    <select
      aria-label="Machine"
      value={props.value ?? ""}
      onChange={({ target }) => props.onChange(target.value || null)}
    >
      <option value="">This machine</option>
      {links.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
