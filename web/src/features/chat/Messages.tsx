import "./messages.css";
import { ChevronRight, CircleX } from "lucide-react";
import { Fragment, memo, useEffect, useState, type ReactNode } from "react";
import type { ChatResult, Item } from "../../api/types";
import { Button } from "../../ui/Button";
import { FileChip } from "./Attachment";
import { splitAttachments } from "./attachments";
import { MESSAGES_KEPT } from "./limits";
import { Markdown } from "./Markdown";
import { useStickyEnd } from "./useStickyEnd";

function ToolCall({ item }: { item: Item }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="tool-call" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight /> <b className="clip">{item.tool}</b> <code className="clip">{item.text}</code>
        {item.failed && <CircleX data-status="failed" role="img" aria-label="failed" />}
      </summary>
      {open && item.input && <pre>{item.input}</pre>}
      {open && <pre className="muted">{item.output === null ? "No result yet." : item.output || "No output."}</pre>}
    </details>
  );
}

function Prompt({ message }: { message: string }) {
  const { text, files } = splitAttachments(message);
  return (
    <div className="message as-typed" data-kind="user">
      <span className="unseen">Prompt: </span>
      {text}
      {files.map((path) => (
        <FileChip key={path} path={path} />
      ))}
    </div>
  );
}

const Message = memo(function Message({ item }: { item: Item }) {
  if (item.kind === "tool") return <ToolCall item={item} />;
  if (item.kind === "user") return <Prompt message={item.text} />;
  return (
    <div className="message" data-kind={item.kind}>
      {item.kind === "agent" ? <Markdown text={item.text} /> : <p className="as-typed">{item.text}</p>}
    </div>
  );
});

/** Gives each item a stable key. A row of the record can give several items, which are told apart by their order. */
function keyed(items: Item[]) {
  let first = 0;
  return items.map((item, index) => {
    if (item.at !== items[first]?.at) first = index;
    return { item, key: `${item.at} ${index - first}` };
  });
}

interface Props {
  chat: ChatResult;
  earlier: () => Promise<void>;
  shorten: () => Promise<void>;
  /** What follows the item with this index, if anything. */
  after?: (index: number) => ReactNode;
  /** What follows the last message. */
  children?: ReactNode;
}

/** The scrolling list of a conversation's prompts, answers and tool calls. */
export function Messages({ chat, earlier, shorten, after, children }: Props) {
  const { scroller, content, keepPlace, away } = useStickyEnd();
  const count = chat.items.length;
  useEffect(() => {
    if (!away && count > MESSAGES_KEPT) void shorten();
  }, [away, count, shorten]);

  return (
    <div className="messages" ref={scroller} role="log" aria-label="Conversation" tabIndex={0}>
      <div ref={content}>
        {chat.before !== null && <Button onClick={() => void keepPlace(earlier)}>Show earlier messages</Button>}
        {keyed(chat.items).map(({ item, key }, index) => (
          <Fragment key={key}>
            <Message item={item} />
            {after?.(index)}
          </Fragment>
        ))}
        {children}
      </div>
    </div>
  );
}
