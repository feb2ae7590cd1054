import { useScreen } from "../../state/device";
import { counted } from "../../state/format";
import { dismiss, toast } from "../../state/notices";
import { usePanels } from "../../state/panels";
import { useView, type View } from "../../state/view";
import { showRoom } from "./actions";
import { ROOMS_PANEL, shownRoom, useRooms } from "./state";

function roomBeingRead(view: View) {
  if (view.device) return useScreen.getState().room;
  const { section, search } = useRooms.getState();
  const reading = usePanels.getState().side === ROOMS_PANEL && section === "Discussion" && search === null;
  return reading ? shownRoom(view)?.room : undefined;
}

/** Says when an agent has written to the person, unless that discussion is on the screen. */
export function followOwnerMail() {
  useView.subscribe((view, before) => {
    if (!before.loaded || view.rooms === before.rooms) return;
    const shown = roomBeingRead(view);
    for (const { room, name, for_owner } of view.rooms) {
      const key = `room ${room}`;
      const had = before.rooms.find((one) => one.room === room)?.for_owner ?? 0;
      if (for_owner < had) dismiss(key);
      if (for_owner <= had || room === shown) continue;
      const buttons = [{ label: "Read", run: () => showRoom(name) }];
      toast({ key, tone: "news", text: `${counted(for_owner, "message")} for you in ${name}`, buttons });
    }
  });
}
