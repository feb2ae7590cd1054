import { ChevronDown, Flag, Hash, Play, Search } from "lucide-react";
import type { KeyboardEvent, MouseEvent } from "react";
import { focusSelected, useView } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { literalInput } from "../../ui/form";
import { openMenu } from "../../ui/Menu";
import { belongsToIme } from "../../ui/platform";
import { openRace, openRun } from "./dialogs/open";
import { ImportButton } from "./ImportButton";
import { PauseButton, RunState } from "./RunState";
import { showBoard } from "./showing";
import { boardOf } from "./state";
import { waitingOn, waitingWords } from "./waiting";

function chooseRoom(event: MouseEvent) {
  const view = useView.getState();
  const rows = view.rooms.map(({ name }) => ({
    title: name,
    icon: Hash,
    detail: waitingWords(waitingOn(boardOf(view, name))),
    run: () => showBoard(name),
  }));
  openMenu(event, "Rooms", [rows]);
}

/** The top of the board: its room, its run, the filter, and the ways to start work. */
export function BoardHeader({
  room,
  filter,
  onFilter,
}: {
  room: string;
  filter: string;
  onFilter: (filter: string) => void;
}) {
  const run = useView((view) => boardOf(view, room)?.run);
  const isGoing = run?.is_going === true && !run.paused;

  function leaveFilter(event: KeyboardEvent) {
    if (!["Escape", "Enter", "ArrowDown"].includes(event.key) || belongsToIme(event.nativeEvent)) return;
    event.preventDefault();
    if (event.key === "Escape") onFilter("");
    focusSelected();
  }

  return (
    <header className="board-bar">
      <h2>
        <button type="button" aria-haspopup="menu" title="Show another room's board" onClick={chooseRoom}>
          <Hash /> <span className="clip">{room}</span> <ChevronDown />
        </button>
      </h2>
      <RunState run={run} />
      <div className="board-tools">
        <label className="board-filter">
          <Search />
          <input
            aria-label="Filter the tasks"
            placeholder="Filter"
            value={filter}
            onChange={({ target }) => onFilter(target.value)}
            onKeyDown={leaveFilter}
            {...literalInput}
          />
        </label>
        <ImportButton room={room} />
        <IconButton icon={Flag} label="Start a race…" onClick={() => openRace(room)} />
        <PauseButton room={room} run={run} />
        <Button kind={isGoing ? "plain" : "primary"} onClick={() => openRun(room)}>
          <Play /> Run…
        </Button>
      </div>
    </header>
  );
}
