import "./chat.css";
import { ChevronDown, Cpu } from "lucide-react";
import { useEffect, useRef, type MouseEvent } from "react";
import { call } from "../../api/http";
import type { ChatResult, PaneView, Usage } from "../../api/types";
import { may } from "../../state/device";
import { attempt } from "../../state/notices";
import { useSocket } from "../../state/session";
import { queuedPrompts } from "../../state/status";
import { useView } from "../../state/view";
import { Age } from "../../ui/Age";
import { Button } from "../../ui/Button";
import { Problem } from "../../ui/form";
import { usePageVisible } from "../../ui/hooks";
import { openMenu } from "../../ui/Menu";
import { PaneMark } from "../../ui/StatusLabel";
import { ChatCards } from "../approvals/PaneCards";
import { useChatTurns } from "../checkpoints/useChatTurns";
import { followChat } from "./changes";
import { ChatComposer } from "./ChatComposer";
import { Messages } from "./Messages";
import { toggleChat } from "./toggle";
import { TokenUse } from "./TokenUse";
import { useConversation } from "./useConversation";

/** A pane's conversation, laid over its terminal. It is followed only while it can be seen. */
export function ChatView({ pane, shown }: { pane: PaneView; shown: boolean }) {
  const { chat, problem, refresh, earlier, shorten } = useConversation({ pane: pane.pane });
  const area = useRef<HTMLDivElement>(null);
  const socket = useSocket();
  const types = useView((view) => may(view, "type"));
  const live = usePageVisible() && shown;
  useEffect(() => (live && socket ? followChat(pane.pane, refresh) : undefined), [live, socket, pane.pane, refresh]);
  const turnAfter = useChatTurns(pane, chat?.items, live);

  return (
    <div className="chat" ref={area}>
      {chat && (
        <Messages key={chat.conversation} chat={chat} earlier={earlier} shorten={shorten} after={turnAfter}>
          {chat.items.length === 0 && pane.state === "idle" && (
            <p className="chat-empty muted">No messages yet.{types && " Write the first one below."}</p>
          )}
          {pane.state === "working" && (
            <p className="status" data-status="working">
              <PaneMark pane={pane} /> Working
              <span aria-hidden>
                <Age since={pane.since} />
              </span>
            </p>
          )}
        </Messages>
      )}
      <div className="chat-foot">
        <Problem text={problem} />
        <Limit usage={chat?.usage} />
        <TerminalNeeded pane={pane} />
        <div className="chat-cards">{live && <ChatCards pane={pane.pane} />}</div>
        {types && (
          <ChatComposer pane={pane} area={area}>
            {chat && <ModelMenu pane={pane} chat={chat} />}
            <TokenUse usage={chat?.usage} />
          </ChatComposer>
        )}
      </div>
    </div>
  );
}

function Limit({ usage }: { usage: Usage | null | undefined }) {
  if (!usage?.limited) return null;
  const resets =
    usage.resets && new Date(usage.resets * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
  return <p className="chat-note">The agent has hit a usage limit{resets && `, which resets at ${resets}`}.</p>;
}

const WAITS_FOR: Record<string, string> = {
  permission: "is asking for permission",
  question: "has a question for you",
  trust: "is asking whether to trust something",
};

/** Says what is going on in the terminal that the conversation does not show. */
function terminalOnlyNotice(pane: PaneView) {
  const { handle, state, reason } = pane;
  if (state === "blocked") return `${handle} ${WAITS_FOR[reason ?? ""] ?? "is waiting for you"}.`;
  if (state === "exited") return `${handle} has exited.`;
  if (state === "unknown") return `${handle} is starting, or shows something that only its terminal has.`;
  const next = state === "idle" ? queuedPrompts(pane)[0] : undefined;
  return next?.held && !next.held_by_chat && `A prompt is waiting because ${next.held}.`;
}

function TerminalNeeded({ pane }: { pane: PaneView }) {
  const notice = terminalOnlyNotice(pane);
  if (!notice) return null;
  return (
    <div className="chat-note if-it-lasts" role="status" data-blocked={pane.state === "blocked" || undefined}>
      <PaneMark pane={pane} /> <span>{notice}</span>
      <Button onClick={() => toggleChat(pane)}>Go to the terminal</Button>
    </div>
  );
}

function ModelMenu({ pane, chat: { models, usage } }: { pane: PaneView; chat: ChatResult }) {
  if (models.length === 0) return <span className="clip muted">{usage?.model}</span>;
  const choose = (text: string) => () => attempt(call("chat_compose model", { pane: pane.pane, text }));
  const open = (event: MouseEvent) =>
    openMenu(event, "Models", [models.map((model) => ({ title: model, icon: Cpu, run: choose(model) }))]);
  return (
    <button type="button" className="model-menu muted" title="Switch the model" aria-haspopup="menu" onClick={open}>
      <span className="clip">{usage?.model ?? "Model"}</span> <ChevronDown />
    </button>
  );
}
