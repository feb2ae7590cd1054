import { Square, X } from "lucide-react";
import { useEffect, useMemo, useState, type KeyboardEvent, type ReactNode, type RefObject } from "react";
import { useStore } from "zustand";
import { call, sentenceOf } from "../../api/http";
import type { PaneView } from "../../api/types";
import { attempt } from "../../state/notices";
import { useSocket } from "../../state/session";
import { Button, IconButton } from "../../ui/Button";
import { Problem } from "../../ui/form";
import { leaveKeyboardAlone } from "../../ui/keyboard";
import { belongsToIme } from "../../ui/platform";
import { join, split } from "./attachments";
import { Enclosures, rowsFor, SendButton } from "./composerParts";
import { openDraft } from "./draft";
import { AttachButton, useAttachFiles } from "./useAttachFiles";
import { useLostMessage } from "./useLostMessage";

interface Props {
  pane: PaneView;
  /** Files can be dropped anywhere on it. */
  area: RefObject<HTMLElement | null>;
  /** Facts and menus for its bottom row. */
  children: ReactNode;
}

export function ChatComposer({ pane, area, children }: Props) {
  const draft = useMemo(() => openDraft(pane.pane), [pane.pane]);
  const { text, files } = split(useStore(draft.store).text);
  const [problem, setProblem] = useState<string>();
  const { lost, watch, forget } = useLostMessage(pane);
  const socket = useSocket();
  useEffect(() => void (socket && draft.connect().catch(() => undefined)), [draft, socket]);

  const { uploading, attach } = useAttachFiles(
    area,
    (path) => draft.set(join(draft.store.getState().text, [path])),
    setProblem,
  );

  const ready = (text.trim() !== "" || files.length > 0) && !uploading && pane.state !== "exited";
  function send() {
    if (!ready) return;
    const message = join(text, files);
    setProblem(undefined);
    draft.send().then(
      (turn) => watch(turn, message),
      (error: unknown) => setProblem(sentenceOf(error)),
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
        <Enclosures files={files} uploading={uploading} onChange={(kept) => draft.set(join(text, kept))} />
        <textarea
          data-keyboard
          rows={rowsFor(text)}
          aria-label={`Message ${pane.handle}`}
          placeholder={`Message ${pane.handle}`}
          value={text}
          onChange={(event) => draft.set(join(event.target.value, files))}
          onKeyDown={onKeyDown}
        />
        <div className="chat-bar" onMouseDown={leaveKeyboardAlone}>
          <AttachButton attach={attach} />
          {children}
          {pane.state === "working" && (
            <Button onClick={() => attempt(call("chat_compose", { pane: pane.pane, action: "stop" }))}>
              <Square /> Stop
            </Button>
          )}
          <SendButton disabled={!ready} onClick={send} />
        </div>
      </div>
    </>
  );
}
