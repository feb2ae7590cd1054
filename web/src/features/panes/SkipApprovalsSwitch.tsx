import "./switches.css";
import { Switch } from "../../ui/form";
import { SKIPPING } from "./agentActions";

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
          {who} will {SKIPPING}.
        </small>
      )}
    </label>
  );
}
