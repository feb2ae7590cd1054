import "./table.css";
import { useId, useState } from "react";
import { flushSync } from "react-dom";
import type { TableView } from "../../api/types";
import { closeDialog, openDialog, useDialog } from "../../state/dialog";
import { isLiveAgent } from "../../state/status";
import { paneById, useTopics } from "../../state/view";
import { Button } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { DialogForm } from "../../ui/DialogForm";
import { Field, literalInput } from "../../ui/form";
import { StatusLabel } from "../../ui/StatusLabel";
import { PaneChecklist } from "../panes/PaneChecklist";
import { showRoom } from "../rooms/actions";
import { roomNamed } from "../rooms/state";
import { LazyTableDialog, startTable, stopTable, useTables } from "./tables";
import { endingOf, kindOf, progressOf } from "./wording";

const SEATS = { min: 2, max: 8 };

/** A round table to set up, or with `table`, one to watch. */
interface Props {
  seats?: number[];
  room?: string;
  table?: number;
}

/** The dialog that sets up a round table, and then shows its progress. */
export function TableDialog({ table: id, ...setup }: Props) {
  const table = useTables((tables) => tables[id ?? 0]);
  return table ? <Progress table={table} /> : <Setup {...setup} />;
}

/** Returns whether a room is on this machine, where tables are held. Another's rooms have its name and a colon. */
const isHere = (room: string) => !room.includes(":");

function Setup({ seats = [], room = "" }: Props) {
  const view = useTopics("panes", "rooms", "tables");
  const agents = view.panes.filter(isLiveAgent);
  const [ticked, setTicked] = useState(seats.slice(0, SEATS.max));
  const [name, setName] = useState(isHere(room) ? room : "");
  const rooms = useId();
  const chosen = ticked.flatMap((id) => agents.find(({ pane }) => pane === id) ?? []);
  const fits = chosen.length >= SEATS.min && chosen.length <= SEATS.max;
  const topicHint = roomNamed(view, name.trim().toLowerCase())?.latest
    ? "Leave it empty to go on from what was said in the room."
    : `Leave it empty to open with the last answer of ${chosen[0]?.handle ?? "the first seat"}.`;

  async function start(filled: (field: string) => string | undefined) {
    const { open } = useDialog.getState();
    const panes = chosen.map(({ pane }) => String(pane));
    const table = await startTable({
      panes,
      topic: filled("topic"),
      room: filled("room"),
      turns: Number(filled("turns")),
    });
    if (useDialog.getState().open === open) openDialog(LazyTableDialog, { table });
  }

  return (
    <Dialog
      title="Round table"
      description="Agents speak in turn until they agree or the turns run out. Each turn is a full turn on your account."
      onClose={closeDialog}
    >
      <DialogForm button="Start" disabled={!fits} onSubmit={start}>
        <Field label="Topic">
          <textarea name="topic" rows={3} placeholder={topicHint} />
        </Field>
        <div className="field">
          <span aria-live="polite">
            {agents.length < SEATS.min
              ? "Start at least two agents first."
              : `Seats: ${SEATS.min} to ${SEATS.max}, in the order that you tick them`}
          </span>
          {agents.length > 0 && (
            <PaneChecklist
              panes={agents}
              ticked={ticked}
              onChange={setTicked}
              detail={(pane) =>
                view.tables.some(({ seats }) => seats.includes(pane.pane))
                  ? "at another table"
                  : chosen.includes(pane) && `seat ${chosen.indexOf(pane) + 1}`
              }
            />
          )}
        </div>
        <div className="table-fields">
          <Field label="Turns in all">
            <input name="turns" type="number" required min={1} max={100} defaultValue={6} />
          </Field>
          <Field label="Room">
            <input
              name="room"
              list={rooms}
              placeholder="A fresh one"
              value={name}
              onChange={({ target }) => setName(target.value)}
              {...literalInput}
            />
          </Field>
          <datalist id={rooms}>
            {view.rooms
              .filter(({ name }) => isHere(name))
              .map(({ name }) => (
                <option key={name} value={name} />
              ))}
          </datalist>
        </div>
      </DialogForm>
    </Dialog>
  );
}

function Progress({ table }: { table: TableView }) {
  const view = useTopics("panes");
  const { seats, speaker, turns, budget, ended, room } = table;
  function read() {
    flushSync(closeDialog);
    showRoom(room);
  }
  return (
    <Dialog
      title={kindOf(table)}
      description={ended ? `What was said is in the room ${room}.` : "It goes on if you close this, or the page."}
      onClose={closeDialog}
    >
      <div className="table-progress">
        <p role="status">{endingOf(table) ?? progressOf(view, table)}</p>
        <progress aria-label="Turns taken" value={turns} max={budget} />
      </div>
      <ul className="table-seats" aria-label="Seats">
        {seats.map((id) => {
          const pane = paneById(view, id);
          return (
            <li key={id} aria-current={id === speaker}>
              <span className="clip">{pane?.handle ?? `Pane ${id}`}</span>
              <small className="clip muted">
                {id === speaker && (pane?.prompts.find(({ held }) => held)?.held ?? "has the turn")}
              </small>
              {pane ? <StatusLabel pane={pane} /> : <small className="muted">closed</small>}
            </li>
          );
        })}
      </ul>
      <div className="dialog-actions table-actions">
        <Button kind="primary" onClick={read}>
          Read the discussion
        </Button>
        <Button onClick={ended ? closeDialog : () => stopTable(table)}>{ended ? "Done" : "Stop"}</Button>
      </div>
    </Dialog>
  );
}
