// The column of tasks that have not begun, which can be long and can be reordered.
import { SquarePen } from "lucide-react";
import { memo, useState, type DragEvent } from "react";
import { IconButton } from "../../../ui/Button";
import { draggable, useDragged } from "../../layout/dragging";
import { openNewTask } from "../dialogs/open";
import { moveToGap, type Move } from "../movement";
import { STAGES } from "../stages";
import { CardOfColumn, ColumnFrame, type ColumnProps } from "./Column";
import { QuickAdd } from "./QuickAdd";

/** Up to this many cards are all drawn, each as tall as it needs. Of more, only those near the screen are. */
const MOST_DRAWN = 40;
const ROW_PX = 78;
const ROWS_ABOVE = 8;
/** About as many as a column shows without scrolling. */
const ROWS_IN_VIEW = 8;

/** Returns the rows to draw. The pinned ones stay, since they would take the keyboard or a drag with them. */
function drawnRows(count: number, top: number, pinned: number[]) {
  const first = Math.max(0, Math.min(top - ROWS_ABOVE, count - MOST_DRAWN));
  const near = Array.from({ length: Math.min(count, MOST_DRAWN) }, (_, index) => first + index);
  return [...new Set([...near, ...pinned.filter((row) => row >= 0)])].toSorted((a, b) => a - b);
}

/** Returns the gap that a dragged card would fall into: that above the first row whose middle is below the pointer. */
function gapAt({ currentTarget, clientY }: DragEvent, count: number) {
  for (const row of currentTarget.querySelectorAll("li")) {
    const { top, height } = row.getBoundingClientRect();
    if (clientY < top + height / 2) return Number(row.ariaPosInSet) - 1;
  }
  return count;
}

export const Backlog = memo(function Backlog({
  cards,
  onMove,
  ...rest
}: ColumnProps & { onMove: (move: Move) => void }) {
  const { room, selected } = rest;
  const [top, setTop] = useState(0);
  const [gap, setGap] = useState<number>();
  const dragged = useDragged((one) => (one?.kind === "task" ? one.id : undefined));
  const isLong = cards.length > MOST_DRAWN;
  const pinned = [selected, dragged].map((task) => cards.findIndex((card) => card.task.task === task));

  function consider(event: DragEvent) {
    if (dragged === undefined) return;
    event.preventDefault();
    setGap(gapAt(event, cards.length));
  }
  function drop(event: DragEvent) {
    if (dragged === undefined) return;
    event.preventDefault();
    setGap(undefined);
    const move = moveToGap(cards, dragged, gapAt(event, cards.length));
    if (move) onMove(move);
  }
  function sideOfGap(row: number) {
    if (dragged === undefined) return undefined;
    if (gap === row) return "above";
    return gap === cards.length && row === gap - 1 ? "below" : undefined;
  }

  const button = <IconButton icon={SquarePen} label="New task…" onClick={() => openNewTask(room)} />;
  return (
    <ColumnFrame stage="backlog" count={cards.length} button={button}>
      <QuickAdd room={room} isEndHidden={cards.length > ROWS_IN_VIEW} />
      {cards.length === 0 && <p className="board-hint">{STAGES.backlog.hint}</p>}
      <div
        className="board-cards"
        tabIndex={-1}
        onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ROW_PX))}
        onDragEnter={consider}
        onDragOver={consider}
        onDragLeave={() => setGap(undefined)}
        onDrop={drop}
      >
        <ul data-long={isLong || undefined} style={isLong ? { height: cards.length * ROW_PX } : undefined}>
          {drawnRows(cards.length, top, pinned).map((row) => {
            const card = cards[row];
            return (
              card && (
                <li
                  key={card.task.task}
                  style={isLong ? { top: row * ROW_PX, height: ROW_PX } : undefined}
                  aria-posinset={row + 1}
                  aria-setsize={cards.length}
                  data-gap={sideOfGap(row)}
                  data-dragged={card.task.task === dragged || undefined}
                  {...draggable("task", card.task.task)}
                >
                  <CardOfColumn card={card} {...rest} />
                </li>
              )
            );
          })}
        </ul>
      </div>
    </ColumnFrame>
  );
});
