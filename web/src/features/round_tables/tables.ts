// Round tables and exchanges: starting them, following them, and saying how they ended.
import { create } from "zustand";
import { call } from "../../api/http";
import type { TableArgs, TableView } from "../../api/types";
import { openedWith } from "../../state/dialog";
import { attempt, toast } from "../../state/notices";
import { useView } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { showRoom } from "../rooms/actions";
import { endingOf, kindOf } from "./wording";

export const LazyTableDialog = lazyComponent(
  "The round table",
  async () => (await import("./TableDialog")).TableDialog,
);

/** The last known state of each table that this page has seen. The host's state lists only those that run. */
export const useTables = create<Record<number, TableView>>(() => ({}));

function remember(table: TableView) {
  if (useTables.getState()[table.table]?.ended) return;
  useTables.setState({ [table.table]: table });

  const text = endingOf(table);
  if (!text || openedWith(LazyTableDialog)?.table === table.table) return;
  const buttons = table.room ? [{ label: "Read", run: () => showRoom(table.room) }] : [];
  toast({ key: `table ${table.table}`, tone: "news", title: `${kindOf(table)} ended`, text, buttons });
}

/** Starts or looks up one table, and returns its state without waiting for its end. */
async function requestTable(args: TableArgs) {
  const result = await call("table", { ...args, no_wait: true });
  if ("tables" in result) throw new Error("Choose the seats of the round table.");
  return result;
}

/** Remembers a call's answer, unless the table still runs and is known: the host's state may be newer than the answer. */
function rememberAnswer(table: TableView) {
  if (table.ended || !(table.table in useTables.getState())) remember(table);
}

const fetchTable = (table: number) => attempt(requestTable({ wait: table }).then(rememberAnswer));

export function followTables() {
  useView.subscribe(({ loaded, tables }, before) => {
    if (!loaded || tables === before.tables) return;
    tables.forEach(remember);
    const gone = before.loaded ? before.tables.filter(({ table }) => !tables.some((one) => one.table === table)) : [];
    for (const { table } of gone) fetchTable(table);
  });
}

export async function startTable(args: TableArgs) {
  const table = await requestTable(args);
  rememberAnswer(table);
  // One that ends at once is never in the host's state.
  fetchTable(table.table);
  return table.table;
}

export const stopTable = ({ table }: TableView) => attempt(call("table", { stop: table }));
