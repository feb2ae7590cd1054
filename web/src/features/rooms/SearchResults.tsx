import { Search, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import type { MessageView, RoomView } from "../../api/types";
import { counted } from "../../state/format";
import { useToolQuery } from "../../state/queries";
import { IconButton } from "../../ui/Button";
import { literalInput } from "../../ui/form";
import { belongsToIme } from "../../ui/platform";
import { useDebounced } from "../../ui/useDebounced";
import { showRoom } from "./actions";
import { Posts } from "./Posts";
import { useRooms } from "./state";

const MOST = 100;
// A search can read a room's whole history, so not for every letter.
const PAUSE_MS = 150;

const show = ({ id }: MessageView) => useRooms.setState({ search: null, place: id });

/** The search field of a room's discussion, and the messages that match. */
export function SearchResults({ room, search }: { room: RoomView; search: string }) {
  const words = useDebounced(search.trim(), PAUSE_MS);
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape" || belongsToIme(event.nativeEvent)) return;
    event.preventDefault();
    // React would flush this key's own changes only afterwards.
    queueMicrotask(() => showRoom(room.name));
  }
  return (
    <>
      <div className="room-entry" role="search" onKeyDown={onKeyDown}>
        <Search />
        <input
          data-keyboard
          aria-label={`Search ${room.name}`}
          placeholder="Words, or a sender"
          value={search}
          onChange={({ target }) => useRooms.setState({ search: target.value })}
          {...literalInput}
        />
        <IconButton icon={X} label="End the search" onClick={() => showRoom(room.name)} />
      </div>
      {words && <Found room={room} words={words} />}
    </>
  );
}

function Found({ room: { name, earliest, members }, words }: { room: RoomView; words: string }) {
  const found = useToolQuery("room read", { name, search: words, limit: MOST }, { version: earliest })?.messages;
  if (!found) return null;
  const count = found.length === MOST ? `The latest ${MOST} messages` : counted(found.length, "message");
  return (
    <div className="messages" role="group" aria-label="Search results" tabIndex={0}>
      <div>
        <p className="caption" role="status">
          {found.length > 0 ? `${count}, newest first` : "Nothing matches. Try fewer words."}
        </p>
        <Posts messages={found.toReversed()} members={members} search={words} onShow={show} />
      </div>
    </div>
  );
}
