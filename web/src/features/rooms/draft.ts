// What the person has begun to write in each room. This browser keeps it until it is sent.
import { createStore, type StoreApi } from "zustand";
import { persist } from "zustand/middleware";
import type { MessageView } from "../../api/types";
import { useView } from "../../state/view";
import { addressOf } from "./actions";

export interface Draft {
  /** The text with its attachments, as it will be sent. */
  text: string;
  /** A member's address, or "all". */
  to: string;
  mode: "message" | "prompt";
  wake: boolean;
  answers: { id: number; from: string } | null;
}

const drafts = new Map<number, StoreApi<Draft>>();
const blank = (): Draft => ({ text: "", to: "all", mode: "message", wake: true, answers: null });

export function draftOf(room: number) {
  const draft = drafts.get(room) ?? createStore(persist(blank, { name: `covey.room-draft.${room}` }));
  drafts.set(room, draft);
  return draft;
}

/** Returns the handle of someone whom a room's post names. Another machine's posts have that machine's own names. */
function handleIn(room: string, name: string) {
  const machine = room.slice(0, room.indexOf(":") + 1);
  return name === "all" || name === "owner" ? name : machine + name;
}

/** Returns whom a reply goes to: the other party, wherever it is now. A label has no inbox, so that goes to all. */
export function recipientFor(room: number, { role, from, to }: MessageView) {
  const sender = role === "label" || role === "covey" ? "all" : from;
  const shown = useView.getState().rooms.find((one) => one.room === room);
  const handle = handleIn(shown?.name ?? "", role === "owner" ? to : sender);
  const member = shown?.members.find((one) => one.handle === handle);
  return { to: member ? addressOf(member) : handle };
}
