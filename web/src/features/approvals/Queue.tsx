import { call } from "../../api/http";
import type { ApprovalView } from "../../api/types";
import { attempt } from "../../state/notices";
import { showApproval, useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { keepFocus } from "../../ui/keyboard";
import { handBackKeyboard, ignoreEnter } from "./keys";
import { useArmed } from "./useArmed";

const BULK_CHOICES = [
  { tool: "deny", choice: "deny", label: "Deny" },
  { tool: "approve", choice: "allow", label: "Allow" },
] as const;

/** The list of waiting requests, oldest first, with buttons that decide them all. */
export function Queue({ approvals, shown }: { approvals: ApprovalView[]; shown: ApprovalView }) {
  // Naming the newest keeps a request that is still on its way out of "all".
  const newest = approvals.findLast(({ with_all }) => with_all.length > 0)?.id;
  const armed = useArmed(newest);
  // "All" would decide those in a chat view too, which this list does not show.
  const complete = useView((view) => view.approvals.length) === approvals.length;
  return (
    <div className="approval-queue" onMouseDown={keepFocus}>
      <ul aria-label="Waiting requests">
        {approvals.map((approval, index) => (
          <li key={approval.id}>
            <button type="button" aria-current={approval === shown} onClick={() => showApproval(approval.id)}>
              <span className="clip">
                {index + 1}. {approval.sentence}
              </span>
              {approval.detail && !approval.diff && <code className="clip muted">{approval.detail.slice(0, 200)}</code>}
            </button>
          </li>
        ))}
      </ul>
      <div>
        {BULK_CHOICES.map(({ tool, choice, label }) => {
          const count = approvals.filter(({ with_all }) => with_all.includes(choice)).length;
          return (
            <Button
              key={tool}
              disabled={!armed || !complete || count === 0}
              title={count < approvals.length || !complete ? "The others must be decided one by one" : undefined}
              onKeyDown={ignoreEnter}
              onClick={() => {
                handBackKeyboard();
                attempt(call(tool, { all: true, id: newest }));
              }}
            >
              {label} {count < approvals.length ? `${count} of ${approvals.length}` : `all ${count}`}
            </Button>
          );
        })}
      </div>
    </div>
  );
}
