import { Bell, BellOff, CornerUpLeft, Crown, X } from "lucide-react";
import { useId, useRef, useState, type KeyboardEvent, type RefObject } from "react";
import { useStore } from "zustand";
import { call, errorMessage } from "../../api/http";
import { serialQueue } from "../../api/serialQueue";
import type { PaneView, RoomView } from "../../api/types";
import { may } from "../../state/device";
import { isLiveAgent } from "../../state/status";
import { useView } from "../../state/view";
import { IconButton } from "../../ui/Button";
import { Problem, Segments } from "../../ui/form";
import { keepFocus } from "../../ui/keyboard";
import { belongsToIme } from "../../ui/platform";
import { joinAttachments, splitAttachments } from "../chat/attachments";
import { AttachmentList, rowsFor, SendButton } from "../chat/composerParts";
import { AttachButton, useAttachFiles } from "../chat/useAttachFiles";
import { sendPrompt } from "../prompts/requests";
import { addressOf } from "./actions";
import { draftOf, type Draft } from "./draft";
import { useMentions } from "./useMentions";

/** Sends a draft. It throws if that reached nobody, and says who missed it if it reached only some. */
async function deliver(room: string, { text, to, mode, wake, answers }: Draft) {
  const isFor = (pane: PaneView) => (to === "all" ? pane.room === room : to === addressOf(pane) || to === pane.handle);
  const view = useView.getState();
  const agents = view.panes.filter((pane) => may(view, "type") && isLiveAgent(pane) && isFor(pane));
  if (mode === "message") {
    const sent = await call("message", { to, text, room, wake: wake && agents.length > 0, answers: answers?.id });
    return sent.note ?? undefined;
  }
  if (agents.length === 0) throw new Error("Only a running agent takes a prompt. Choose one, or send a message.");
  const problems = (await Promise.all(agents.map((pane) => sendPrompt(pane, text, true)))).filter(Boolean);
  if (problems.length === agents.length) throw new Error(problems.join(" "));
  return problems.length > 0 ? `${problems.join(" ")} The others have the prompt.` : undefined;
}

interface Props {
  room: RoomView;
  /** The element on which files can be dropped. */
  area: RefObject<HTMLElement | null>;
  onSent: () => void;
}

/** The box in which the person writes a message or a prompt to a room's members. */
export function RoomComposer({ room: { room, name, members }, area, onSent }: Props) {
  const store = draftOf(room);
  const draft = useStore(store);
  const { text, files } = splitAttachments(draft.text);
  const [problem, setProblem] = useState<string>();
  const box = useRef<HTMLTextAreaElement>(null);
  const [inOrder] = useState(serialQueue);
  const list = useId();
  const mayType = useView((view) => may(view, "type"));
  const write = (text: string, kept = files) => store.setState({ text: joinAttachments(text, kept) });
  const mentions = useMentions(box, [...members.map(({ handle }) => handle), "owner"], write);
  const recipient = members.find((member) => addressOf(member) === draft.to);
  // A member that has left stays chosen: what was meant for one member must not go to all.
  const outsider = useView((view) => view.panes.find((pane) => addressOf(pane) === draft.to)?.handle) ?? draft.to;
  const addressee = draft.to === "all" ? `all in ${name}` : (recipient?.handle ?? outsider);
  const label = `${draft.mode === "prompt" ? "Prompt" : "Message"} ${addressee}`;

  const { uploading, attach } = useAttachFiles(
    area,
    (path) => store.setState(({ text }) => ({ text: joinAttachments(text, [path]) })),
    setProblem,
  );

  const ready = draft.text.trim() !== "" && !uploading;
  /** Sends the draft. The box is free at once, and gets the message back if it is refused. */
  function send() {
    if (!ready) return;
    store.setState({ text: "", answers: null });
    setProblem(undefined);
    onSent();
    inOrder(() => deliver(name, draft)).then(setProblem, (error: unknown) => {
      store.setState(({ text }) => ({ ...draft, text: [draft.text, text].filter(Boolean).join("\n") }));
      setProblem(errorMessage(error));
    });
  }

  function onKeyDown(event: KeyboardEvent) {
    if (belongsToIme(event.nativeEvent)) return;
    if (mentions.handleKey(event)) event.stopPropagation();
    else if (event.key === "Enter" && !event.shiftKey) send();
    else if (event.key === "Escape" && draft.answers) store.setState({ answers: null });
    else return;
    event.preventDefault();
  }

  const open = mentions.offered.length > 0;
  return (
    <>
      <Problem text={problem} />
      <div className="chat-composer">
        {open && (
          <div id={list} className="mentions floating" role="listbox" aria-label="Mention" onMouseDown={keepFocus}>
            {mentions.offered.map((handle, index) => (
              <div
                key={handle}
                id={`${list}-${index}`}
                className="menu-item"
                role="option"
                aria-selected={index === mentions.index}
                onClick={() => mentions.choose(handle)}
              >
                <span className="clip">@{handle}</span>
                {members.some((one) => one.handle === handle && one.coordinator) && (
                  <Crown role="img" aria-label="Coordinator" />
                )}
              </div>
            ))}
          </div>
        )}
        <AttachmentList files={files} uploading={uploading} onChange={(kept) => write(text, kept)}>
          {draft.answers && (
            <span className="attachment">
              <CornerUpLeft /> <span className="clip">Answering {draft.answers.from}</span>
              <IconButton icon={X} label="Do not answer it" onClick={() => store.setState({ answers: null })} />
            </span>
          )}
        </AttachmentList>
        <textarea
          ref={box}
          data-keyboard
          rows={rowsFor(text)}
          aria-label={label}
          aria-autocomplete="list"
          aria-controls={open ? list : undefined}
          aria-activedescendant={open ? `${list}-${mentions.index}` : undefined}
          placeholder={label}
          value={text}
          onChange={({ target }) => {
            write(target.value);
            mentions.update(target);
          }}
          onKeyDown={onKeyDown}
          onBlur={mentions.close}
          onClick={mentions.close}
        />
        <div className="chat-bar">
          <select
            aria-label="Recipient"
            value={draft.to}
            onChange={({ target }) => store.setState({ to: target.value })}
          >
            <option value="all">To all</option>
            {members.map((member) => (
              <option key={addressOf(member)} value={addressOf(member)}>
                To {member.handle}
              </option>
            ))}
            {!recipient && draft.to !== "all" && <option value={draft.to}>To {outsider} (not here)</option>}
          </select>
          {mayType && (
            <Segments
              label="Send as"
              options={["message", "prompt"]}
              value={draft.mode}
              onChange={(mode) => store.setState({ mode, answers: null })}
            />
          )}
          {mayType && draft.mode === "message" && (
            <IconButton
              icon={draft.wake ? Bell : BellOff}
              label="Wake idle agents"
              title={draft.wake ? "An idle agent is woken to read it" : "An idle agent reads it when it next works"}
              aria-pressed={draft.wake}
              onClick={() => store.setState({ wake: !draft.wake })}
            />
          )}
          {mayType && <AttachButton attach={attach} />}
          <SendButton disabled={!ready} onClick={send} />
        </div>
      </div>
    </>
  );
}
