import { Square, X } from "lucide-react";
import { useEffect, useMemo, useState, type KeyboardEvent, type ReactNode, type RefObject } from "react";
import { useStore } from "zustand";
import { call, errorMessage } from "../../api/http";
import type { PaneView } from "../../api/types";
import { attempt } from "../../state/notices";
import { useSocket } from "../../state/session";
import { Button, IconButton } from "../../ui/Button";
import { Problem } from "../../ui/form";
import { keepFocus } from "../../ui/keyboard";
import { belongsToIme } from "../../ui/platform";
import { joinAttachments, splitAttachments } from "./attachments";
import { AttachmentList, rowsFor, SendButton } from "./composerParts";
import { openDraft } from "./draft";
import { AttachButton, useAttachFiles } from "./useAttachFiles";
import { useLostMessage } from "./useLostMessage";

interface Props {
  pane: PaneView;
  /** The element on which files can be dropped. */
  area: RefObject<HTMLElement | null>;
  /** Facts and menus for the bottom row. */
  children: ReactNode;
}

/** The box in which the person writes to an agent in its chat. */
export function ChatComposer({ pane, area, children }: Props) {
  const draft = useMemo(() => openDraft(pane.pane), [pane.pane]);
  const { text, files } = splitAttachments(useStore(draft.store).text);
  const [problem, setProblem] = useState<string>();
  const { lost, watch, forget } = useLostMessage(pane);
  const socket = useSocket();
  useEffect(() => {
    if (socket) draft.connect().catch(() => undefined);
  }, [draft, socket]);

  const { uploading, attach } = useAttachFiles(
    area,
    (path) => draft.set(joinAttachments(draft.store.getState().text, [path])),
    setProblem,
  );

  const ready = (text.trim() !== "" || files.length > 0) && !uploading && pane.state !== "exited";
  function send() {
    if (!ready) return;
    const message = joinAttachments(text, files);
    setProblem(undefined);
    draft.send().then(
      (turn) => watch(turn, message),
      (error: unknown) => setProblem(errorMessage(error)),
    );
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || belongsToIme(event.nativeEvent)) return;
    event.preventDefault();
    send();
  }

  function putBack(message: string) {
    draft.set([draft.store.getState().text, message].filter(Boolean).join("\n"));
    forget();
  }

  return (
    <>
      {lost && (
        <div className="chat-note" role="alert">
          <span>{lost.sentence}</span>
          <Button onClick={() => putBack(lost.message)}>Edit it</Button>
          <IconButton icon={X} label="Dismiss" onClick={forget} />
        </div>
      )}
      <Problem text={problem} />
      <div className="chat-composer">
        <AttachmentList
          files={files}
          uploading={uploading}
          onChange={(kept) => draft.set(joinAttachments(text, kept))}
        />
        <textarea
          data-keyboard
          rows={rowsFor(text)}
          aria-label={`Message ${pane.handle}`}
          placeholder={`Message ${pane.handle}`}
          value={text}
          onChange={(event) => draft.set(joinAttachments(event.target.value, files))}
          onKeyDown={onKeyDown}
        />
        <div className="chat-bar" onMouseDown={keepFocus}>
          <AttachButton attach={attach} />
          {children}
          {pane.state === "working" && (
            <Button onClick={() => attempt(call("chat_compose stop", { pane: pane.pane }))}>
              <Square /> Stop
            </Button>
          )}
          <SendButton disabled={!ready} onClick={send} />
        </div>
      </div>
    </>
  );
}
