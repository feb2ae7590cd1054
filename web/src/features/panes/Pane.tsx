import "../chat/layer.css";
import "./panes.css";
import { memo, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { PaneView } from "../../api/types";
import { declared } from "../../app/feature";
import { useDialog } from "../../state/dialog";
import { currentApproval, focusSelected, paneFocused, useView } from "../../state/view";
import { ErrorBoundary } from "../../ui/ErrorBoundary";
import { giveKeyboard, keepFocus } from "../../ui/keyboard";
import { lazyComponent } from "../../ui/lazyComponent";
import { showsChat } from "../chat/toggle";
import { DropZones } from "../layout/DropZones";
import { styleOf, type Rect } from "../layout/geometry";
import { useMarkSeen } from "../notifications/visibility";
import { PaneHeader } from "./PaneHeader";
import { prebuild } from "./prebuild";

interface Props extends Rect {
  pane: PaneView;
  shown: boolean;
  /** Whether no other pane is on the screen. */
  alone: boolean;
}

const ChatView = lazyComponent("The chat", async () => (await import("../chat/ChatView")).ChatView);

const Content = memo(function Content({ pane, shown }: { pane: PaneView; shown: boolean }) {
  const content = declared("paneViews").find(({ kind }) => kind === pane.kind);
  return content && <content.component pane={pane} shown={shown} />;
});

/**
 * A pane with its header and content. Once built it is kept, so that showing it is instant. An editor or a preview
 * loads nothing until first shown.
 */
export const Pane = memo(function Pane(props: Props) {
  const [built, setBuilt] = useState(false);
  if (props.shown && !built) setBuilt(true);
  const ahead = !built && props.pane.kind === "terminal";
  useEffect(() => (ahead ? prebuild(() => flushSync(() => setBuilt(true))) : undefined), [ahead]);
  return built && <BuiltPane {...props} />;
});

function BuiltPane({ pane, shown, alone, ...rect }: Props) {
  const id = pane.pane;
  const content = useRef<HTMLDivElement>(null);
  const chatLayer = useRef<HTMLDivElement>(null);
  const chat = useView((view) => showsChat(view, pane));
  const [focused, setFocused] = useState(false);
  const selected = useView((view) => view.selected === id);
  const targeted = useView((view) => currentApproval(view)?.pane === id);
  const asked = useView((view) => shown && view.wantsKeyboard && view.selected === id);
  const wanted = useDialog(({ open }) => asked && !open);

  useEffect(() => {
    const front = (chat ? chatLayer : content).current;
    if (wanted && front) return giveKeyboard(front, () => paneFocused(id));
  }, [wanted, id, chat]);

  // An agent that starts or ends at a shell's prompt changes what is in front, and the keyboard goes along.
  const [wasChat, setWasChat] = useState({ chat, focused: false });
  if (wasChat.chat !== chat) setWasChat({ chat, focused });
  useEffect(() => (wasChat.focused ? focusSelected() : undefined), [wasChat]);

  // Among twenty panes, being on the screen is not being looked at.
  useMarkSeen(pane, shown && (focused || alone));

  return (
    <section
      className="pane"
      style={styleOf(rect)}
      aria-label={pane.handle}
      data-pane={id}
      data-state={pane.state}
      aria-hidden={!shown || undefined}
      data-hidden={!shown || undefined}
      data-selected={(selected && !alone) || undefined}
      data-targeted={targeted || undefined}
    >
      <PaneHeader pane={pane} />
      <div
        className="pane-body"
        onFocus={() => {
          setFocused(true);
          paneFocused(id);
        }}
        onBlur={() => setFocused(false)}
      >
        <div ref={content} className="pane-content" inert={chat}>
          <Content pane={pane} shown={shown} />
        </div>
        {chat && (
          <div ref={chatLayer} className="chat-layer">
            <ErrorBoundary what="This chat">
              <ChatView pane={pane} shown={shown} />
            </ErrorBoundary>
          </div>
        )}
        {/* Over the terminal: taking rows would make the agent redraw. */}
        <div className="pane-notes" onMouseDown={keepFocus}>
          {declared("paneNotes").map(({ component: Note }, index) => (
            <Note key={index} pane={pane} />
          ))}
        </div>
      </div>
      {shown && <DropZones pane={id} />}
    </section>
  );
}
