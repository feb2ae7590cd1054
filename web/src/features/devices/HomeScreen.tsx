import { ChevronRight, Hash, OctagonPause, Plus, Smartphone, SquareKanban } from "lucide-react";
import type { ReactNode } from "react";
import type { BoardView, PaneView, RoomView } from "../../api/types";
import { may, showScreen } from "../../state/device";
import { counted } from "../../state/format";
import { byUrgency, needsPerson, statusAndReason, statusOf } from "../../state/status";
import { useTopics, useView, workspaceById } from "../../state/view";
import { Age } from "../../ui/Age";
import { IconButton } from "../../ui/Button";
import { Empty } from "../../ui/Empty";
import { Logo } from "../../ui/Logo";
import { askToConfirm } from "../../ui/simpleDialogs";
import { PaneMark } from "../../ui/StatusLabel";
import { Approvals } from "../approvals/Approvals";
import { waitingOn, waitingWords } from "../board/waiting";
import { useReportView } from "../notifications/visibility";
import { interruptAll } from "../prompts/requests";
import { newRoom } from "../rooms/actions";

const interrupt = () =>
  askToConfirm({
    title: "Interrupt every agent?",
    description: "Their turns stop, and all queued prompts are cancelled.",
    button: "Interrupt",
    confirm: interruptAll,
  });

/** A paired device's first screen: waiting cards, panes by urgency, boards and rooms. */
export function HomeScreen() {
  const view = useTopics("panes", "rooms", "boards", "approvals", "device");
  useReportView();
  const panes = byUrgency(view.panes.filter(({ kind }) => kind === "terminal"));
  const quiet = panes.filter((pane) => !needsPerson(pane));
  const rows = (some: PaneView[]) => some.map((pane) => <PaneRow key={pane.pane} pane={pane} />);
  const canAdd = may(view, "manage-rooms") && <IconButton icon={Plus} label="New room" onClick={newRoom().run} />;
  return (
    <>
      <header className="device-bar" data-home>
        <Logo />
        <div>
          <h1>Covey</h1>
          <p className="clip muted">
            {view.device?.name} · {view.device?.rights.join(", ") || "no rights"}
          </p>
        </div>
        {may(view, "type") && panes.some(({ state }) => state === "working") && (
          <IconButton icon={OctagonPause} label="Interrupt every agent" onClick={interrupt} />
        )}
      </header>
      <div className="device-home">
        <Approvals />
        <Group title="Needs you" rows={rows(panes.filter(needsPerson))} />
        <Group
          title="Boards"
          rows={view.boards.map((board) => (
            <BoardRow key={board.room} board={board} />
          ))}
        />
        <Group title="Agents" rows={rows(quiet.filter(({ agent }) => agent))} />
        <Group
          title="Rooms"
          rows={view.rooms.map((room) => (
            <RoomRow key={room.room} room={room} />
          ))}
          button={canAdd}
        />
        <Group title="Terminals" rows={rows(quiet.filter(({ agent }) => !agent))} />
        {panes.length + view.rooms.length + view.boards.length + view.approvals.length === 0 && (
          <Empty icon={<Smartphone />} title="Nothing to show">
            <p>
              {may(view, "watch") && "Agents that you start on the computer appear here. "}
              {may(view, "approve") && "Requests appear here as they come. "}
              Settings → Devices on the computer says what this device may do.
            </p>
          </Empty>
        )}
      </div>
    </>
  );
}

function Group({ title, rows, button }: { title: string; rows: ReactNode[]; button?: ReactNode }) {
  if (rows.length === 0 && !button) return null;
  return (
    <section className="device-group">
      <div>
        <h2 className="caption">{title}</h2>
        {button}
      </div>
      <ul aria-label={title}>{rows}</ul>
    </section>
  );
}

function PaneRow({ pane }: { pane: PaneView }) {
  const place = useView((view) => view.workspaces.length > 1 && workspaceById(view, pane.workspace)?.name);
  const last = pane.agent ? pane.last_answer : pane.last_line;
  return (
    <li>
      <button type="button" className="device-row" onClick={() => showScreen({ pane: pane.pane })}>
        <PaneMark pane={pane} />
        <span>
          <strong className="clip">{pane.handle}</strong>
          <span className="clip muted">{place}</span>
          <Age since={pane.since} />
        </span>
        <small>
          <span data-status={statusOf(pane)}>{statusAndReason(pane)}</span>
          {last && ` · ${last}`}
        </small>
        <ChevronRight />
      </button>
    </li>
  );
}

function BoardRow({ board }: { board: BoardView }) {
  const waiting = waitingOn(board);
  const underWay = new Set(board.attempts.map(({ task }) => task)).size;
  const progress = underWay > 0 ? `${counted(underWay, "task")} under way` : "Nothing is under way";
  return (
    <li>
      <button type="button" className="device-row" onClick={() => showScreen({ board: board.room })}>
        <SquareKanban className="muted" />
        <span>
          <strong className="clip">{board.room}</strong>
          <span />
          {waiting.count > 0 && (
            <span className="badge">
              {waiting.count} <span className="unseen">for you</span>
            </span>
          )}
        </span>
        <small>{waitingWords(waiting) || progress}</small>
        <ChevronRight />
      </button>
    </li>
  );
}

function RoomRow({ room }: { room: RoomView }) {
  return (
    <li>
      <button type="button" className="device-row" onClick={() => showScreen({ room: room.room })}>
        <Hash className="muted" />
        <span>
          <strong className="clip">{room.name}</strong>
          <span />
          {room.for_owner > 0 && (
            <span className="badge">
              {room.for_owner} <span className="unseen">for you</span>
            </span>
          )}
        </span>
        <small>{counted(room.members.length, "member")}</small>
        <ChevronRight />
      </button>
    </li>
  );
}
