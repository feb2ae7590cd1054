// A room's list of tasks, which all who show it share.
import type { TaskList } from "../../api/types";
import { queryClient, refetch, useToolAnswer } from "../../state/queries";
import { onStale } from "../../state/stale";
import { useView } from "../../state/view";

// The version keeps it apart from the Rooms panel's list, which is asked for again on another signal.
const VERSION = "board";
const ALL_LISTS = { queryKey: ["task list", {}, VERSION] };
// A run changes the list all the time, and the host sends all of it. A long one would keep the host from the run.
const REST_MS_PER_TASK = 1;

let resting: { isStale: boolean } | undefined;

function askAgain() {
  if (resting) {
    resting.isStale = true;
    return;
  }
  refetch(ALL_LISTS);
  if (!useView.getState().boards.some(({ run }) => run?.is_going && !run.paused)) return;
  const listed = queryClient
    .getQueriesData<TaskList>(ALL_LISTS)
    .reduce((sum, [, list]) => sum + (list?.tasks.length ?? 0), 0);
  const rest = { isStale: false };
  resting = rest;
  setTimeout(() => {
    resting = undefined;
    if (rest.isStale) askAgain();
  }, listed * REST_MS_PER_TASK);
}

onStale((name) => {
  if (name === "tasks") askAgain();
});

export const useTaskList = (room: string) => useToolAnswer("task list", { room }, { version: VERSION });

/** Resolves once a room's list shows all that has happened so far. */
export async function listCaughtUp(room: string) {
  const ask = () =>
    queryClient.refetchQueries({ queryKey: ["task list", { room }, VERSION] }, { cancelRefetch: false });
  // An answer that is on its way may be from before, so this waits for it and then for another.
  await ask();
  await ask();
}
