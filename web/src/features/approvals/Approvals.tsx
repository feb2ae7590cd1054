import { ChevronLeft, ChevronRight, List } from "lucide-react";
import { useLayoutEffect, useMemo, useRef, useState } from "react";
import type { ApprovalView } from "../../api/types";
import { usePanels } from "../../state/panels";
import { currentApproval, showApproval, useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { usePageVisible } from "../../ui/hooks";
import { isBoardNotice } from "../board/waiting";
import { SettingsProblem } from "../settings/SettingsProblem";
import { ApprovalCard } from "./ApprovalCard";
import { isDialogOf, useChats } from "./PaneCards";
import { Queue } from "./Queue";
import { useCardPosition } from "./useCardPosition";

/** The cards that wait for the person, shown one at a time. */
export function Approvals() {
  const all = useView((view) => view.approvals);
  const chats = useChats(({ panes }) => panes);
  const board = usePanels(({ board }) => board);
  const onBoard = useView((view) => board && !view.device && view.workspace !== undefined);
  // The board says for itself what its notices say, and they would cover that.
  const approvals = useMemo(
    () => all.filter((approval) => !isDialogOf(chats, approval) && !(onBoard && isBoardNotice(approval))),
    [all, chats, onBoard],
  );
  const approval = useView((view) => currentApproval({ approval: view.approval, approvals }));
  // A card that came while the page was hidden is as new to the person as one that comes now.
  const visible = usePageVisible();
  const element = useRef<HTMLDivElement>(null);
  const place = useCardPosition(element, approval?.pane, approval !== undefined);
  return (
    <div className="approvals" ref={element} data-place={onBoard ? "bottom right" : place}>
      <SettingsProblem />
      {approval && visible && <Cards approval={approval} approvals={approvals} />}
    </div>
  );
}

function Cards({ approval, approvals }: { approval: ApprovalView; approvals: ApprovalView[] }) {
  const pagedTo = useView((view) => view.approval);
  const [listed, setListed] = useState(false);

  // When the card in view has gone, its nearest neighbour comes next.
  useLayoutEffect(() => {
    const nearest = approvals.find(({ id }) => id >= (pagedTo ?? 0)) ?? approvals.at(-1);
    if (nearest && nearest.id !== pagedTo) showApproval(nearest.id);
  }, [approvals, pagedTo]);

  if (approvals.length === 1) return <ApprovalCard approval={approval} />;
  const index = approvals.indexOf(approval);
  const turnTo = (other = approval) => ({ disabled: other === approval, onClick: () => showApproval(other.id) });
  const pager = (
    <div className="approval-pager">
      <IconButton icon={ChevronLeft} label="Previous request" {...turnTo(approvals[index - 1])} />
      {index + 1} of {approvals.length}
      <IconButton icon={ChevronRight} label="Next request" {...turnTo(approvals[index + 1])} />
      <IconButton icon={List} label="List the requests" aria-expanded={listed} onClick={() => setListed(!listed)} />
    </div>
  );
  const list = listed && <Queue approvals={approvals} shown={approval} />;
  return <ApprovalCard approval={approval} pager={pager} list={list} />;
}
