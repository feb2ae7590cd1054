// The keys of the board while its columns are in view.
import type { RefObject } from "react";
import { flushSync } from "react-dom";
import type { Card, Columns } from "../cards";
import { openKeys } from "../dialogs/KeysDialog";
import { openImport, openNewTask, openRace, openRun } from "../dialogs/open";
import { cardAfterKey, isMovementKey, moveByKey, type Move } from "../movement";
import { leaveBoard, showBoard } from "../showing";
import { selectTask } from "../state";
import { taskActions, waitsForPerson } from "../taskActions";
import { runByKey, useKeys } from "../useKeys";

interface Board {
  room: string;
  view: RefObject<HTMLElement | null>;
  columns: Columns;
  selected: Card | undefined;
  move: (move: Move) => void;
  /** Empties the filter, if there is one. Escape does that before it leaves. */
  clearFilter: (() => void) | undefined;
}

export function useColumnKeys({ room, view, columns, selected, move, clearFilter }: Board) {
  const element = (selector: string) => view.current?.querySelector<HTMLElement>(selector);

  function step({ key, shiftKey }: KeyboardEvent) {
    const task = selected?.task.task;
    flushSync(() => {
      const wanted = shiftKey && task !== undefined && moveByKey(columns.backlog, task, key);
      if (wanted) move(wanted);
      selectTask(room, shiftKey ? task : cardAfterKey(columns, task, key)?.task.task);
    });
    element("[data-selected] [data-keyboard]")?.focus({ preventScroll: true });
    element("[data-selected]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function cardKeys(card: Card) {
    const run = () => showBoard(room, card.task.task);
    // Work is landed only with its diff on the screen, so the key leads there first.
    const toDiff = card.attempts.some(waitsForPerson) ? [{ key: "L", run }] : [];
    return [{ key: "Enter", run }, ...toDiff, ...taskActions(room, card).flat()];
  }

  useKeys(view, (event) => {
    if (isMovementKey(event.key)) {
      step(event);
      return true;
    }
    if (event.key === "Enter" && (event.target as Element).matches("button, a")) return false;
    return runByKey(event, [
      ...(selected ? cardKeys(selected) : []),
      { key: "N", run: () => element(".quick-add input")?.focus() },
      { key: "⇧N", run: () => openNewTask(room) },
      { key: "I", run: () => openImport(room) },
      { key: "⇧S", run: () => openRun(room) },
      { key: "⇧V", run: () => openRace(room) },
      { key: "/", run: () => element(".board-filter input")?.focus() },
      { key: "?", run: openKeys },
      { key: "Escape", run: clearFilter ?? leaveBoard },
    ]);
  });
}
