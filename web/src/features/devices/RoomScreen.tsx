import "../rooms/rooms.css";
import "../rooms/discussion.css";
import "../rooms/lists.css";
import { Crown, Ellipsis, Square } from "lucide-react";
import { useState, type MouseEvent } from "react";
import { available } from "../../actions/action";
import type { RoomView } from "../../api/types";
import { may } from "../../state/device";
import { counted } from "../../state/format";
import { useTopics } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { Segments } from "../../ui/form";
import { openMenu } from "../../ui/Menu";
import { useReportView } from "../notifications/visibility";
import { addressOf, coordinatorAction, removeAction, roomActions } from "../rooms/actions";
import { Discussion } from "../rooms/Discussion";
import { Notes } from "../rooms/Notes";
import { Tasks } from "../rooms/Tasks";
import { roomTableAction } from "../round_tables/actions";
import { stopTable } from "../round_tables/tables";
import { kindOf, progressOf } from "../round_tables/wording";
import { ScreenHeader } from "./ScreenHeader";

/** One room on a paired device: its members, discussion, tasks and notes. */
export function RoomScreen({ room }: { room: RoomView }) {
  const view = useTopics("panes", "tables", "device");
  const [part, setPart] = useState("discussion");
  useReportView();
  const manages = may(view, "manage-rooms");
  const table = view.tables.find((one) => one.room === room.name);

  function showMenu(event: MouseEvent) {
    const talk = available(
      table && { title: "Stop the round table", icon: Square, run: () => stopTable(table) },
      may(view, "type") && roomTableAction(room),
    );
    openMenu(event, room.name, talk.length > 0 ? [talk, ...roomActions(room)] : roomActions(room));
  }

  const note = table ? `${kindOf(table)} · ${progressOf(view, table)}` : counted(room.members.length, "member");
  const parts = ["discussion", "tasks", ...(room.workspace === null ? [] : ["notes"])];
  return (
    <>
      <ScreenHeader title={room.name} note={note}>
        {manages && <IconButton icon={Ellipsis} label="Room actions" aria-haspopup="menu" onClick={showMenu} />}
      </ScreenHeader>
      <div className="device-members" role="group" aria-label="Members">
        {room.members.map((member) => (
          <button
            key={addressOf(member)}
            type="button"
            disabled={!manages}
            onClick={(event) =>
              openMenu(event, member.handle, [[coordinatorAction(member, room.name), removeAction(member, room.name)]])
            }
          >
            {member.coordinator && <Crown role="img" aria-label="Coordinator" />} {member.handle}
          </button>
        ))}
      </div>
      <div className="rooms">
        <Segments label="Parts of the room" options={parts} value={part} onChange={setPart} />
        <div>
          {part === "discussion" && <Discussion room={room} />}
          {part === "tasks" && <Tasks room={room} />}
          {part === "notes" && <Notes workspace={{ workspace: room.workspace ?? 0, name: room.name }} />}
        </div>
      </div>
    </>
  );
}
