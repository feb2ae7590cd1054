import { UsersRound } from "lucide-react";
import type { Feature } from "../../app/feature";
import { currentWorkspace } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { paneRoomActions, roomRows, shownRoomActions, showRoom } from "./actions";
import { followOwnerMail } from "./ownerMail";
import { RoomButton } from "./RoomButton";
import { ROOMS_PANEL, unreadByOwner } from "./state";
import { Arrival, HeldMail } from "./strips";

const RoomsPanel = lazyComponent("The rooms", async () => (await import("./RoomsPanel")).RoomsPanel);

/** Rooms, in which agents and the person exchange mail and share tasks, notes and claims. */
export const rooms: Feature = {
  start: followOwnerMail,
  actions: [{ order: 310, heading: "Room", list: shownRoomActions }],
  paletteRows: [
    { order: 40, heading: "Go to room", list: (view) => (currentWorkspace(view) ? roomRows(view, showRoom) : []) },
  ],
  paneMenu: [{ order: 200, group: "room", list: paneRoomActions }],
  paneButtons: [{ order: 30, component: RoomButton }],
  paneNotes: [
    { order: 20, component: HeldMail },
    { order: 40, component: Arrival },
  ],
  sidePanels: [
    {
      order: 10,
      id: ROOMS_PANEL,
      label: "Rooms",
      icon: UsersRound,
      action: { id: "toggle-rooms", title: "Show or hide the rooms" },
      width: 400,
      count: unreadByOwner,
      component: RoomsPanel,
    },
  ],
};
