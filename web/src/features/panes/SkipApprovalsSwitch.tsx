import { SKIPPING } from "./agentActions";
import { Switch } from "../../ui/form";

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
