import "../rooms/strips.css";
import { Orbit } from "lucide-react";
import type { PaneView, TableView } from "../../api/types";
import { openDialog } from "../../state/dialog";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { LazyTableDialog, stopTable } from "./tables";
import { kindOf, progressOf } from "./wording";

/** A line that says whose turn it is at a table, with a button to stop it. */
export function TableStrip({ table }: { table: TableView }) {
  const progress = useView((view) => progressOf(view, table));
  return (
    <div className="strip" role="group" aria-label={kindOf(table)}>
      <Orbit />
      <button type="button" className="clip" onClick={() => openDialog(LazyTableDialog, { table: table.table })}>
        <b>{kindOf(table)}</b> <span className="muted">{progress}</span>
      </button>
      <Button onClick={() => stopTable(table)}>Stop</Button>
    </div>
  );
}

/** The strip of the table at which a pane is seated, if any. */
export function PaneTable({ pane }: { pane: PaneView }) {
  const table = useView((view) => view.tables.find(({ seats }) => seats.includes(pane.pane)));
  return table && <TableStrip table={table} />;
}
