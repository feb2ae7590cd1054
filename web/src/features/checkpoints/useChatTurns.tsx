import { useMemo } from "react";
import type { Item, PaneView } from "../../api/types";
import { useToolQuery } from "../../state/queries";
import { useView } from "../../state/view";
import { placeTurns } from "./placing";
import { TurnChanges } from "./TurnChanges";

/** Returns a function that gives what a turn changed, for the index of the chat's item with which that turn ends. */
export function useChatTurns({ pane, workspace }: PaneView, items: Item[] | undefined, live: boolean) {
  // A paired device may not read files.
  const enabled = useView((view) => view.device === null) && live;
  const turns = useToolQuery("turns", { pane: String(pane), last: 100 }, { staleOn: "turns", enabled })?.turns;
  const placed = useMemo(() => {
    const given = turns?.filter(({ status }) => status !== "queued" && status !== "cancelled");
    return placeTurns(items ?? [], given ?? []);
  }, [items, turns]);

  return function turnAfter(index: number) {
    const turn = placed.get(index);
    return turn?.files.length ? <TurnChanges turn={turn} workspace={workspace} /> : null;
  };
}
