import { useCallback, useMemo, useState } from "react";
import { call } from "../../api/http";
import { serialQueue } from "../../api/serialQueue";
import { attempt } from "../../state/notices";
import { useView } from "../../state/view";
import { columnsOf, matching, restingCards } from "./cards";
import { withMove, type Move } from "./movement";
import { boardOf } from "./state";
import { listCaughtUp, useTaskList } from "./taskList";

const inOrder = serialQueue();

/** Returns the moves that the host's list does not show yet, and the way to make one. */
function usePendingMoves(room: string) {
  const [moves, setMoves] = useState<Move[]>([]);
  const move = useCallback(
    (wanted: Move) => {
      const { task, before } = wanted;
      setMoves((earlier) => [...earlier, wanted]);
      const sent = inOrder(() => call("task move", { room, task, ...(before === null ? { last: true } : { before }) }));
      attempt(
        sent.then(() => listCaughtUp(room)).finally(() => setMoves((all) => all.filter((one) => one !== wanted))),
      );
    },
    [room],
  );
  return [moves, move] as const;
}

/** Returns a room's cards by column. The backlog keeps its identity while attempts only move on. */
export function useColumns(room: string, filter = "") {
  const { answer, problem, askAgain } = useTaskList(room);
  const board = useView((view) => boardOf(view, room));
  const [moves, move] = usePendingMoves(room);
  const tasks = useMemo(() => matching(moves.reduce(withMove, answer?.tasks ?? []), filter), [answer, moves, filter]);
  const byNumber = useMemo(() => new Map(tasks.map((task) => [task.task, task])), [tasks]);
  const underWay = board?.attempts.map(({ task }) => task).join() ?? "";
  const resting = useMemo(() => restingCards(tasks, new Set(underWay.split(",").map(Number))), [tasks, underWay]);
  const columns = useMemo(() => columnsOf(resting, byNumber, board), [resting, byNumber, board]);
  return { columns, byNumber, total: answer?.tasks.length, problem, askAgain, move };
}
