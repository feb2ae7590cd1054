import "./switches.css";
import { Switch } from "../../ui/form";
import { SKIP_WARNING } from "./agentActions";

/** The switch that starts agents without their own permission prompts. `who` begins its warning. */
export function SkipApprovalsSwitch({
  who,
  on,
  onChange,
}: {
  who: string;
  on: boolean;
  onChange: (on: boolean) => void;
}) {
  return (
    <label className="skip-switch">
      <Switch label="Skip approvals" on={on} onChange={onChange} /> Skip approvals
      {on && (
        <small>
          {who} will {SKIP_WARNING}.
        </small>
      )}
    </label>
  );
}
