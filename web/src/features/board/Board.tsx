import "./board.css";
import { useEffect, useRef, useState } from "react";
import { useDialog } from "../../state/dialog";
import { focusSelected, useView } from "../../state/view";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { giveKeyboard } from "../../ui/keyboard";
import { BoardHeader } from "./BoardHeader";
import { Columns } from "./columns/Columns";
import { setOpened, useBoard, useRoomOnBoard } from "./state";
import { TaskPage } from "./task/TaskPage";

/** The board of the current workspace, which stands in place of its panes. */
export function Board() {
  const room = useRoomOnBoard();
  return (
    room && (
      <section className="board" aria-label="Board" key={room}>
        <ErrorBoundary what="The board">
          <RoomBoard room={room} />
        </ErrorBoundary>
      </section>
    )
  );
}

function RoomBoard({ room }: { room: string }) {
  const opened = useBoard(({ opened }) => opened[room]);
  const [filter, setFilter] = useState("");
  const overview = useRef<HTMLDivElement>(null);
  const page = useRef<HTMLDivElement>(null);
  const asked = useView((view) => view.wantsKeyboard);
  const wanted = useDialog(({ open }) => asked && !open);
  useEffect(() => {
    const front = (opened === undefined ? overview : page).current;
    if (wanted && front) return giveKeyboard(front, () => useView.setState({ wantsKeyboard: false }));
  }, [wanted, opened]);

  function close() {
    setOpened(room, undefined);
    focusSelected();
  }

  return (
    <>
      {/* The columns stay underneath a task, so that they are as they were left. */}
      <div ref={overview} className="board-layer" inert={opened !== undefined}>
        <BoardHeader room={room} filter={filter} onFilter={setFilter} />
        <Columns room={room} filter={filter} view={overview} onClearFilter={() => setFilter("")} />
      </div>
      {opened !== undefined && (
        <div ref={page} className="board-layer">
          <TaskPage key={opened} room={room} number={opened} onClose={close} />
        </div>
      )}
    </>
  );
}
