import { UserPlus, UsersRound } from "lucide-react";
import type { PaneView } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { openMenu } from "../../ui/Menu";
import { conversationActions } from "../round_tables/actions";
import { paneRoomActions } from "./actions";

/** The button in a terminal's header that opens the menu for its room. */
export function RoomButton({ pane }: { pane: PaneView }) {
  if (pane.kind !== "terminal") return null;
  const label = pane.room ? `In the room ${pane.room}` : "In no room";
  return (
    <IconButton
      icon={pane.room ? UsersRound : UserPlus}
      label={label}
      aria-haspopup="menu"
      data-spare
      onClick={(event) => openMenu(event, label, [paneRoomActions(pane), conversationActions(pane)])}
    />
  );
}
