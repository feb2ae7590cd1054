import "../panes/switches.css";
import { Field, literalInput, Switch } from "../../ui/form";
import { TrustCards } from "./TrustCards";

/** The switch that gives agents their own worktrees. While it is on, its form has the field `base`. */
export function WorktreeSwitch({
  label,
  on,
  onChange,
}: {
  label: string;
  on: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <>
      <label className="skip-switch">
        <Switch label={label} on={on} onChange={onChange} /> {label}
      </label>
      {on && (
        <Field label="Branch from">
          <input name="base" placeholder="HEAD" {...literalInput} />
        </Field>
      )}
      {on && <TrustCards />}
    </>
  );
}
