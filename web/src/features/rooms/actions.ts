// What can be done with rooms and their members.
import {
  Crown,
  Download,
  Eraser,
  Hash,
  ListChecks,
  LogOut,
  Pencil,
  Plus,
  Search,
  StickyNote,
  Trash2,
  UserPlus,
} from "lucide-react";
import { flushSync } from "react-dom";
import { available, type Action } from "../../actions/action";
import { call } from "../../api/http";
import type { MemberView, PaneView, RoomView } from "../../api/types";
import { showSidePanel } from "../../app/sidePanels";
import { pickAction } from "../../palette/Picker";
import { showScreen } from "../../state/device";
import { closeDialog, openDialog } from "../../state/dialog";
import { counted } from "../../state/format";
import { attempt } from "../../state/notices";
import { useView, waitForView, type View } from "../../state/view";
import { lazyComponent } from "../../ui/lazyComponent";
import { askForText, askToConfirm } from "../../ui/simpleDialogs";
import { roomNamed, ROOMS_PANEL, shownRoom, useRooms, type Section } from "./state";

const MembersDialog = lazyComponent("The dialog", async () => (await import("./MembersDialog")).MembersDialog);

export const openMembersDialog = (room: string) => openDialog(MembersDialog, { room });

const NAME_RULE = "Letters, digits and dashes.";

/** A pane or a guest. */
export type Member = Pick<MemberView, "pane" | "handle">;

/** Returns how to address a member: by its pane's id, which a rename cannot change, or by a guest's handle. */
export const addressOf = ({ pane, handle }: Member) => String(pane ?? handle);

export const addMembers = (room: string, members: string[]) => call("room add", { name: room, words: members });

export function showRoom(name: string | null, section: Section = "Discussion", search: string | null = null) {
  const view = useView.getState();
  const room = roomNamed(view, name)?.room;
  if (room === undefined) return;
  if (view.device) {
    showScreen({ room });
    return;
  }
  flushSync(() =>
    useRooms.setState(({ chosen }) => ({ chosen: { ...chosen, [view.workspace ?? 0]: room }, section, search })),
  );
  showSidePanel(ROOMS_PANEL);
}

export function newRoom(...members: string[]) {
  async function save(typed: string) {
    const name = typed.toLowerCase();
    await call("room new", { name });
    if (members.length > 0) await addMembers(name, members);
    await waitForView((view) => roomNamed(view, name));
    // While the dialog is there, it would pull the keyboard back from the panel.
    flushSync(closeDialog);
    showRoom(name, "Members");
  }
  const run = () => askForText({ title: "New room", description: NAME_RULE, current: "", button: "Create", save });
  return { title: "New room…", icon: Plus, run };
}

async function download({ name }: RoomView, format: "markdown" | "jsonl") {
  const { text } = await call("room export", { name, format });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text && `${text}\n`]));
  link.download = `${name}.${format === "markdown" ? "md" : format}`;
  link.click();
  URL.revokeObjectURL(link.href);
}

function summaryOf({ members, for_owner }: RoomView) {
  if (for_owner > 0) return `${for_owner} for you`;
  return members.length > 0 ? counted(members.length, "member") : "";
}

/** A row for each room, but for the silent ones of closed workspaces. This workspace's own comes first. */
export function roomRows(view: View, choose: (name: string) => void): Action[] {
  const isClosed = (id: number | null) => view.workspaces.some(({ workspace, closed }) => closed && workspace === id);
  const rank = ({ workspace }: RoomView) => Number(workspace !== view.workspace);
  return view.rooms
    .filter(({ workspace, for_owner }) => for_owner > 0 || !isClosed(workspace))
    .toSorted((a, b) => rank(a) - rank(b) || b.latest - a.latest)
    .map((room) => ({ title: room.name, icon: Hash, detail: summaryOf(room), run: () => choose(room.name) }));
}

export const roomSwitcher = (view: View) => [roomRows(view, showRoom), [newRoom()]];

/** Returns what can be done with a room, in the groups of its menu. */
export function roomActions(room: RoomView): Action[][] {
  const { name } = room;
  const ask = (button: "Clear" | "Delete", description: string) => () => {
    const confirm = () => attempt(call(button === "Clear" ? "room clear" : "room delete", { name }));
    askToConfirm({ title: `${button} ${name}?`, description, button, confirm });
  };
  const save = (typed: string) => call("room rename", { name, words: [typed] });
  const rename = () => askForText({ title: `Rename ${name}`, description: NAME_RULE, current: name, save });
  const clear = ask("Clear", "Its discussion is deleted for good. Members, tasks and unread mail stay.");
  const remove = ask("Delete", "Its discussion and tasks are deleted for good. Its members keep running, in no room.");
  return [
    [
      { title: "Add members…", icon: UserPlus, run: () => openMembersDialog(name) },
      { title: "Rename room…", icon: Pencil, run: rename },
    ],
    [
      { title: "Export as Markdown", icon: Download, run: () => attempt(download(room, "markdown")) },
      { title: "Export as JSON Lines", icon: Download, run: () => attempt(download(room, "jsonl")) },
    ],
    available(
      { title: "Clear the discussion…", icon: Eraser, run: clear },
      room.workspace === null && { title: "Delete room…", icon: Trash2, run: remove },
    ),
  ];
}

export function coordinatorAction(member: MemberView, room: string): Action {
  const words = member.coordinator ? [] : [addressOf(member)];
  const run = () => attempt(call("room coordinator", { name: room, words }));
  return { title: member.coordinator ? "Dismiss as coordinator" : "Make coordinator", icon: Crown, run };
}

export function removeAction(member: Member, room: string): Action {
  return {
    title: `Remove from the room ${room}`,
    icon: LogOut,
    run: () => attempt(call("room remove", { name: room, words: [addressOf(member)] })),
  };
}

/** Returns the actions that move or remove a member of `room`, or of no room. */
export function membershipActions(member: Member, room: string | null): Action[] {
  const address = addressOf(member);
  function pick() {
    const join = (name: string) => attempt(addMembers(name, [address]).then(() => showRoom(name, "Members")));
    const rooms = roomRows(useView.getState(), join).filter(({ title }) => title !== room);
    const label = `Put ${member.handle} in a room`;
    pickAction(label, { Rooms: [...rooms, newRoom(address)] });
  }
  return available(
    { title: room ? "Move to room…" : "Add to room…", icon: UserPlus, run: pick },
    room !== null && removeAction(member, room),
  );
}

export function paneRoomActions(pane: PaneView): Action[] {
  if (pane.kind !== "terminal") return [];
  const { room } = pane;
  const [move, leave] = membershipActions(pane, room);
  return available(
    room !== null && { id: "show-room", title: `Show the room ${room}`, icon: Hash, run: () => showRoom(room) },
    move && { ...move, id: "move-to-room" },
    leave && { ...leave, id: "leave-room" },
  );
}

/** Returns the palette's actions on the room that the panel shows, or would. */
export function shownRoomActions(view: View): Action[] {
  const room = shownRoom(view);
  if (!room) return [];
  const { name } = room;
  const own: Action[] = [
    { title: "Search the discussion", icon: Search, run: () => showRoom(name, "Discussion", "") },
    { title: "Show the tasks", icon: ListChecks, run: () => showRoom(name, "Tasks") },
    { title: "Show the notes", icon: StickyNote, run: () => showRoom(name, "Notes") },
    ...roomActions(room).flat(),
  ];
  return [newRoom(), ...own.map((action) => ({ ...action, detail: name }))];
}
