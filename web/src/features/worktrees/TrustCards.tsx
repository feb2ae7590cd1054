import { gitOf, useView } from "../../state/view";
import { ApprovalCard } from "../approvals/ApprovalCard";

/** Whether a workspace's repository is trusted. A dialog that was refused asks again when this changes. */
export const useTrusted = (workspace: number) => useView((view) => gitOf(view, workspace)?.trusted);

/** The cards that ask whether to trust a repository, for a dialog that would otherwise cover them. */
export function TrustCards() {
  return useView((view) => view.approvals)
    .filter(({ kind, tool }) => kind === "request" && tool === "trust")
    .map((approval) => <ApprovalCard key={approval.id} approval={approval} inline />);
}
