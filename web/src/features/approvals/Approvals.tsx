import { ChevronLeft, ChevronRight, List } from "lucide-react";
import { useLayoutEffect, useRef, useState } from "react";
import { useShallow } from "zustand/react/shallow";
import type { ApprovalView } from "../../api/types";
import { currentApproval, showApproval, useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { usePageVisible } from "../../ui/hooks";
import { useRoomOnBoard } from "../board/state";
import { isBoardNotice, subjectOf } from "../board/waiting";
import { SettingsProblem } from "../settings/SettingsProblem";
import { ApprovalCard } from "./ApprovalCard";
import { isDialogOf, useChats } from "./PaneCards";
import { Queue } from "./Queue";
import { useCardPosition } from "./useCardPosition";

/** The cards that wait for the person, shown one at a time. */
export function Approvals() {
  const chats = useChats(({ panes }) => panes);
  const room = useRoomOnBoard();
  const onBoard = room !== undefined;
  const approvals = useView(
    useShallow(({ approvals, boards }) => {
      // The board in view says for itself what its notices say, and they would cover that.
      const isOnBoard = (one: ApprovalView) => onBoard && isBoardNotice(one) && subjectOf(one, boards)?.room === room;
      return approvals.filter((one) => !isDialogOf(chats, one) && !isOnBoard(one));
    }),
  );
  const approval = useView((view) => currentApproval({ approval: view.approval, approvals }));
  // A card that came while the page was hidden is as new to the person as one that comes now.
  const visible = usePageVisible();
  const element = useRef<HTMLDivElement>(null);
  const place = useCardPosition(element, onBoard ? undefined : approval?.pane, approval !== undefined);
  return (
    <div className="approvals" ref={element} data-place={onBoard ? "bottom left" : place}>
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
