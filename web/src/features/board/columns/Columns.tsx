import "./columns.css";
import { useEffect, useState, type PointerEvent, type RefObject } from "react";
import { Button } from "../../../ui/Button";
import { Problem } from "../../../ui/form";
import { cardNumbered, firstCard } from "../movement";
import { STAGE_ORDER } from "../stages";
import { useBoard } from "../state";
import { useColumns } from "../useColumns";
import { Backlog } from "./Backlog";
import { Column } from "./Column";
import { Hints } from "./Hints";
import { useColumnKeys } from "./useColumnKeys";
import { Welcome } from "./Welcome";

interface Props {
  room: string;
  filter: string;
  /** The element whose keys are the board's. */
  view: RefObject<HTMLElement | null>;
  onClearFilter: () => void;
}

const LATER_STAGES = STAGE_ORDER.filter((stage) => stage !== "backlog");

/** A room's tasks, with a column for each stage. */
export function Columns({ room, filter, view, onClearFilter }: Props) {
  const { columns, byNumber, total, problem, askAgain, move } = useColumns(room, filter);
  const chosen = useBoard(({ selected }) => selected[room]);
  // A card is in no column for a moment after its attempt has ended, and keeps the selection meanwhile.
  const selected = byNumber.has(chosen ?? 0) ? cardNumbered(columns, chosen) : firstCard(columns);
  const [pointed, setPointed] = useState<number>();
  useColumnKeys({ room, view, columns, selected, move, clearFilter: filter ? onClearFilter : undefined });

  function point({ target }: PointerEvent) {
    const number = (target as Element).closest<HTMLElement>("[data-task]")?.dataset.task;
    setPointed(number ? Number(number) : undefined);
  }

  const shared = { room, selected: selected?.task.task, marked: byNumber.get(pointed ?? 0) ?? selected?.task };
  const isLoaded = total !== undefined;
  // In a narrow window the selected card, which at first is one that waits for the person, may be far to the right.
  useEffect(() => {
    view.current?.querySelector("[data-selected]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [view, isLoaded]);

  return (
    <>
      {problem && (
        <div className="board-note">
          <Problem text={problem} /> <Button onClick={askAgain}>Try again</Button>
        </div>
      )}
      {isLoaded && filter.trim() && byNumber.size === 0 && (
        <div className="board-note muted">
          No task matches the filter. <Button onClick={onClearFilter}>Show all</Button>
        </div>
      )}
      <div
        className="board-columns"
        role="group"
        aria-label="Columns"
        tabIndex={selected ? -1 : 0}
        data-keyboard={(!selected && (isLoaded || problem !== undefined)) || undefined}
        onPointerMove={point}
        onPointerLeave={() => setPointed(undefined)}
        onKeyDown={() => setPointed(undefined)}
      >
        {isLoaded && <Backlog cards={columns.backlog} onMove={move} {...shared} />}
        {total === 0 && <Welcome room={room} />}
        {!!total &&
          LATER_STAGES.map((stage) => <Column key={stage} stage={stage} cards={columns[stage]} {...shared} />)}
      </div>
      <Hints room={room} card={selected} />
    </>
  );
}
