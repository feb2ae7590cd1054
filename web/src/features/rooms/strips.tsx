// Lines that say what is going on with a pane's mail or its round table, on the pane and in the panel.
import "./strips.css";
import { Mail, MailWarning, Orbit } from "lucide-react";
import { useEffect, useState } from "react";
import { call } from "../../api/http";
import type { PaneView, TableView } from "../../api/types";
import { attempt } from "../../state/notices";
import { openOverlay } from "../../state/overlay";
import { useView } from "../../state/view";
import { counted } from "../../state/format";
import { Button } from "../../ui/Button";
import { showRoom } from "./actions";
import { kindOf, progressOf, stopTable } from "../round_tables/tables";

const ARRIVAL_MS = 5000;

export function Arrival({ pane: { arrival, room } }: { pane: PaneView }) {
  // What came before the pane was drawn is no news.
  const [past, setPast] = useState(arrival?.id);
  const id = arrival?.id;
  useEffect(() => {
    const timer = setTimeout(() => setPast(id), ARRIVAL_MS);
    return () => clearTimeout(timer);
  }, [id]);
  if (!arrival || id === past) return null;
  return (
    <button type="button" className="strip arrival" tabIndex={-1} onClick={() => showRoom(room)}>
      <Mail />
      <span className="clip">
        <b>{arrival.sender}</b> {arrival.text}
      </span>
    </button>
  );
}

export function HeldMail({ pane: { pane, held } }: { pane: PaneView }) {
  if (!held) return null;
  const deliver = (dismiss: boolean) => () => attempt(call("deliver", { pane: String(pane), dismiss }));
  return (
    <div className="strip held-mail if-it-lasts" role="group" aria-label="Held mail">
      <MailWarning />
      <p>
        <b>{counted(held.count, "message")} held</b> <span className="muted">{held.reason}</span>
      </p>
      <span className="strip-buttons">
        <Button disabled={!held.can_force} onClick={deliver(false)}>
          Deliver now
        </Button>
        <Button title="It is not woken, and the senders are told" onClick={deliver(true)}>
          Dismiss
        </Button>
      </span>
    </div>
  );
}

export function TableStrip({ table }: { table: TableView }) {
  const progress = useView((view) => progressOf(view, table));
  return (
    <div className="strip" role="group" aria-label={kindOf(table)}>
      <Orbit />
      <button type="button" className="clip" onClick={() => openOverlay({ kind: "table", table: table.table })}>
        <b>{kindOf(table)}</b> <span className="muted">{progress}</span>
      </button>
      <Button onClick={() => stopTable(table)}>Stop</Button>
    </div>
  );
}

export function PaneTable({ pane }: { pane: PaneView }) {
  const table = useView((view) => view.tables.find(({ seats }) => seats.includes(pane.pane)));
  return table && <TableStrip table={table} />;
}
