import "../chat/chat.css";
import "../chat/messages.css";
import "./rooms.css";
import "./discussion.css";
import "./lists.css";
import { ChevronDown, Ellipsis, Hash, Orbit, Search, X } from "lucide-react";
import { useId } from "react";
import { useShallow } from "zustand/react/shallow";
import { withShortcut } from "../../actions/keymap";
import type { RoomView, WorkspaceView } from "../../api/types";
import { uncoverPanes } from "../../state/panels";
import { useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { useNarrow } from "../../ui/hooks";
import { arrowKeys } from "../../ui/keyboard";
import { openMenu } from "../../ui/Menu";
import { roomTableAction } from "../round_tables/actions";
import { TableStrip } from "../round_tables/TableStrip";
import { roomActions, roomSwitcher, showRoom } from "./actions";
import { Discussion } from "./Discussion";
import { Members } from "./Members";
import { Notes } from "./Notes";
import { SearchResults } from "./SearchResults";
import { SECTIONS, shownRoom, unreadByOwner, useRooms, type Section } from "./state";
import { Tasks } from "./Tasks";

/** The side panel that shows one room: its discussion, members, tasks and notes. */
export function RoomsPanel({ workspace }: { workspace: WorkspaceView }) {
  const rooms = useRooms();
  const { section, search } = rooms;
  const room = useView((view) => shownRoom(view, rooms));
  const tables = useView(useShallow((view) => view.tables.filter((table) => table.room === room?.name)));
  const id = useId();
  const narrow = useNarrow();
  if (!room) return null;
  const counts: Partial<Record<Section, number>> = { Members: room.members.length, Discussion: room.for_owner };
  return (
    <div className="rooms">
      <RoomBar room={room} />
      <div role="tablist" aria-label="Parts of the room" onKeyDown={arrowKeys("ArrowLeft", "ArrowRight", "[role=tab]")}>
        {SECTIONS.map((one) => (
          <button
            key={one}
            type="button"
            role="tab"
            id={id + one}
            aria-selected={one === section}
            aria-controls={id}
            tabIndex={one === section ? 0 : -1}
            // On a phone, a field that took the keyboard would cover half the panel with it.
            data-keyboard={(narrow && search === null && one === section) || undefined}
            onFocus={() => useRooms.setState({ section: one })}
            onClick={() => useRooms.setState({ section: one, search: null })}
          >
            {one} {!!counts[one] && <span className={one === "Members" ? "muted" : "badge"}>{counts[one]}</span>}
          </button>
        ))}
      </div>
      {tables.map((table) => (
        <TableStrip key={table.table} table={table} />
      ))}
      <div key={room.room} role="tabpanel" id={id} aria-labelledby={id + section}>
        {section === "Discussion" &&
          (search === null ? <Discussion room={room} /> : <SearchResults room={room} search={search} />)}
        {section === "Members" && <Members room={room} />}
        {section === "Tasks" && <Tasks room={room} />}
        {section === "Notes" && <Notes workspace={workspace} />}
      </div>
    </div>
  );
}

function RoomBar({ room }: { room: RoomView }) {
  const elsewhere = useView(unreadByOwner) - room.for_owner;
  const narrow = useNarrow();

  return (
    <div className="room-bar">
      <h2>
        <button
          type="button"
          aria-haspopup="menu"
          title="Switch room"
          onClick={(event) => openMenu(event, "Rooms", roomSwitcher(useView.getState()))}
        >
          <Hash /> <span className="clip">{room.name}</span> <ChevronDown />
          {elsewhere > 0 && (
            <span className="badge">
              {elsewhere} <span className="unseen">for you in other rooms</span>
            </span>
          )}
        </button>
      </h2>
      <IconButton icon={Search} label="Search the discussion" onClick={() => showRoom(room.name, "Discussion", "")} />
      <IconButton
        icon={Orbit}
        label="Round table"
        title={withShortcut("Round table", "round-table")}
        onClick={() => roomTableAction(room).run()}
      />
      <IconButton
        icon={Ellipsis}
        label="Room actions"
        aria-haspopup="menu"
        onClick={(event) => openMenu(event, room.name, roomActions(room))}
      />
      {narrow && <IconButton icon={X} label="Close the panel" onClick={uncoverPanes} />}
    </div>
  );
}
