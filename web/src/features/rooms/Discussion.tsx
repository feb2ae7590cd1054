import { ArrowDown } from "lucide-react";
import { useCallback, useLayoutEffect, useRef, useState, type KeyboardEvent } from "react";
import type { MessageView, RoomView } from "../../api/types";
import { attempt } from "../../state/notices";
import { Button } from "../../ui/Button";
import { useStickyEnd } from "../chat/useStickyEnd";
import { draftOf, recipientFor } from "./draft";
import { Posts } from "./Posts";
import { RoomComposer } from "./RoomComposer";
import { useRooms } from "./state";
import { useDiscussion } from "./useDiscussion";

/** A room's messages, with the box for writing to it. */
export function Discussion({ room }: { room: RoomView }) {
  const area = useRef<HTMLDivElement>(null);
  const [place] = useState(useRooms.getState().place);
  const { scroller, content, keepPlace, away, toEnd } = useStickyEnd(!place);
  const { messages, showEarlier, showLater, showLatest } = useDiscussion(room, !away, place);
  const last = messages?.at(-1)?.id ?? 0;
  const [seen, setSeen] = useState(last);
  if (!away && seen !== last) setSeen(last);
  // What was there already when it opened at an old message is no news.
  const [latestAtOpening] = useState(place ? room.latest : 0);
  const missed = messages?.filter(({ id }) => id > Math.max(seen, latestAtOpening)).length ?? 0;

  const ready = !!messages;
  useLayoutEffect(() => {
    useRooms.setState({ place: undefined });
    if (!place || !ready) return;
    const entries = [...(content.current?.querySelectorAll<HTMLElement>("[data-id]") ?? [])];
    // One prompt to several is a single entry, with the id of the first.
    const found = entries.findLast(({ dataset }) => Number(dataset.id) <= place);
    found?.setAttribute("data-found", "");
    found?.scrollIntoView({ block: "center" });
    found?.focus({ preventScroll: true });
  }, [place, ready, content]);

  function jump() {
    showLatest();
    toEnd();
  }

  const focusComposer = () => area.current?.querySelector("textarea")?.focus();
  const id = room.room;
  const reply = useCallback(
    (message: MessageView) => {
      draftOf(id).setState({
        ...recipientFor(id, message),
        mode: "message",
        answers: { id: message.id, from: message.from },
      });
      area.current?.querySelector("textarea")?.focus();
    },
    [id],
  );

  /** Moves the keyboard with the arrows: up from an empty box through the messages, and back down. */
  function moveFocus(event: KeyboardEvent) {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>(".post, textarea")];
    const here = event.target as HTMLElement;
    if (!by || !stops.includes(here) || (here instanceof HTMLTextAreaElement && here.value)) return;
    event.preventDefault();
    stops[stops.indexOf(here) + by]?.focus();
  }

  return (
    <div ref={area} className="chat" onKeyDown={moveFocus}>
      <div ref={scroller} className="messages" role="log" aria-label="Discussion" aria-busy={!messages} tabIndex={0}>
        <div ref={content}>
          {showEarlier && (
            <Button onClick={() => attempt(keepPlace(showEarlier))}>
              Show earlier messages{room.for_owner > 0 && ` (${room.for_owner} for you)`}
            </Button>
          )}
          {messages?.length === 0 && (
            <p className="room-empty">
              Nothing has been said yet. Write to the room below. What its members send each other shows here too.
            </p>
          )}
          {messages && <Posts messages={messages} members={room.members} onReply={reply} />}
          {showLater && (
            <Button data-more onClick={() => attempt(showLater())}>
              Show later messages
            </Button>
          )}
        </div>
      </div>
      <div className="room-foot">
        {(away || showLater) && (
          <Button
            data-jump
            onClick={() => {
              jump();
              if (matchMedia("(pointer: fine)").matches) focusComposer();
            }}
          >
            <ArrowDown /> Jump to latest {missed > 0 && <span className="badge">{missed}</span>}
          </Button>
        )}
        <RoomComposer room={room} area={area} onSent={jump} />
      </div>
    </div>
  );
}
