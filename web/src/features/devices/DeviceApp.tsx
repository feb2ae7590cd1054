// The whole page on a paired device. It is built up from its rights, so the workbench's controls never reach it.
import "./device.css";
import { may, useScreen } from "../../state/device";
import { DialogHost } from "../../state/dialog";
import { useSocket } from "../../state/session";
import { paneById, useView } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { MenuHost } from "../../ui/Menu";
import { HomeScreen } from "./HomeScreen";
import { PaneScreen } from "./PaneScreen";
import { RoomScreen } from "./RoomScreen";

const BoardScreen = lazyComponent("The board", async () => (await import("./BoardScreen")).BoardScreen);

export function DeviceApp() {
  const connected = useSocket() !== undefined;
  return (
    <main className="device" data-stale={!connected || undefined}>
      <CurrentScreen />
      <DialogHost />
      <MenuHost />
    </main>
  );
}

function CurrentScreen() {
  const screen = useScreen();
  const pane = useView((view) => paneById(view, screen.pane));
  const room = useView((view) => view.rooms.find(({ room }) => room === screen.room));
  const hasBoard = useView((view) => may(view, "board"));
  if (screen.board && hasBoard) return <BoardScreen key={screen.board} room={screen.board} task={screen.task} />;
  if (pane) return <PaneScreen key={pane.pane} pane={pane} />;
  return room ? <RoomScreen key={room.room} room={room} /> : <HomeScreen />;
}
