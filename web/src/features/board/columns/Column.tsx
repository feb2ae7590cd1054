// One column of the board.
import { memo, type ReactNode } from "react";
import type { BoardTask } from "../../../api/types";
import { relationTo, type Card } from "../cards";
import { StageIcon } from "../marks";
import { STAGES, type Stage } from "../stages";
import { TaskCard } from "./TaskCard";

// As in covey/features/board/tools/listing.py.
const DONE_LISTED = 50;

export interface ColumnProps {
  room: string;
  cards: Card[];
  selected: number | undefined;
  /** The task whose dependencies are marked. */
  marked: BoardTask | undefined;
}

export function ColumnFrame(props: { stage: Stage; count: number; button?: ReactNode; children: ReactNode }) {
  const { stage, count, button, children } = props;
  const { title, hint } = STAGES[stage];
  const isEmpty = count === 0;
  return (
    <section
      className="board-column"
      aria-label={title}
      data-stage={stage}
      data-empty={(isEmpty && stage !== "backlog") || undefined}
    >
      <header title={hint}>
        <StageIcon stage={stage} />
        <h3>{title}</h3>
        <span className="muted">
          {stage === "done" && count >= DONE_LISTED ? `last ${count}` : count.toLocaleString("en")}
        </span>
        {button}
      </header>
      {children}
    </section>
  );
}

export function CardOfColumn({ room, card, selected, marked }: Omit<ColumnProps, "cards"> & { card: Card }) {
  const relation = relationTo(marked, card.task);
  return (
    <TaskCard
      room={room}
      card={card}
      isSelected={card.task.task === selected}
      relation={relation}
      relatedTo={relation && marked?.task}
    />
  );
}

export const Column = memo(function Column({ stage, cards, ...rest }: ColumnProps & { stage: Stage }) {
  return (
    <ColumnFrame stage={stage} count={cards.length}>
      {cards.length === 0 ? (
        <p className="board-hint">{STAGES[stage].hint}</p>
      ) : (
        <div className="board-cards" tabIndex={-1}>
          <ul>
            {cards.map((card) => (
              <li key={card.task.task}>
                <CardOfColumn card={card} {...rest} />
              </li>
            ))}
          </ul>
        </div>
      )}
    </ColumnFrame>
  );
});
