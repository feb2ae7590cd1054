import "../panes/switches.css";
import { Field, literal, Switch } from "../../ui/form";
import { TrustCards } from "./TrustCards";

/** While it is on, its form has the field `base`. */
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
          <input name="base" placeholder="HEAD" {...literal} />
        </Field>
      )}
      {on && <TrustCards />}
    </>
  );
}
