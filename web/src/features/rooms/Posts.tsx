import { ArrowRight, CornerUpLeft, Crown, LocateFixed, Reply } from "lucide-react";
import { memo, useMemo, useState } from "react";
import type { MemberView, MessageView } from "../../api/types";
import { IconButton } from "../../ui/Button";
import { useIsToday } from "../../ui/hooks";
import { Attachment } from "../chat/Attachment";
import { splitAttachments } from "../chat/attachments";
import { Markdown } from "../chat/Markdown";
import { joinPrompts } from "./joinPrompts";
import { anyOf, Marked } from "./Marked";

const FOLDED = { characters: 1500, lines: 20 };

const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });
const TAGS: Partial<Record<MessageView["role"] | MessageView["kind"], [string, string]>> = {
  label: ["label", "Posted by a script under this name, which nobody has checked"],
  prompt: ["prompt", "Typed into the agent's input"],
  turn: ["turn", "Said at a round table or in an exchange"],
};

const mentionOf = (handles: string[]) => `(?<![\\w@])@(?:${anyOf(handles)})(?![\\w-])`;
const OWNER = new RegExp(mentionOf(["owner"]), "i");

interface Props {
  messages: MessageView[];
  members: MemberView[];
  /** The words to mark, in place of mentions. */
  search?: string;
  onReply?: (message: MessageView) => void;
  /** Goes to a search result's place in the discussion. */
  onShow?: (message: MessageView) => void;
}

/** A run of a room's messages and events, in the discussion or among search results. */
export function Posts({ messages, members, search, onReply, onShow }: Props) {
  const handles = ["owner", "all", ...members.map(({ handle }) => handle)];
  const marks = search ? anyOf(search.trim().split(/\s+/)) : mentionOf(handles);
  const byId = useMemo(() => new Map(messages.map((message) => [message.id, message])), [messages]);
  return useMemo(() => joinPrompts(messages), [messages]).map((message) =>
    message.kind === "event" ? (
      <p key={message.id} className="room-event muted" data-id={message.id} tabIndex={-1}>
        <span>{message.text}</span> <When time={message.time} />
        {onShow && <ShowButton onClick={() => onShow(message)} />}
      </p>
    ) : (
      <Post
        key={message.id}
        message={message}
        answered={byId.get(message.answers ?? 0)}
        marks={marks}
        plain={!!search}
        onReply={onReply}
        onShow={onShow}
      />
    ),
  );
}

function ShowButton({ onClick }: { onClick: () => void }) {
  return <IconButton icon={LocateFixed} label="Show in the discussion" data-show onClick={onClick} />;
}

function When({ time }: { time: number }) {
  const date = new Date(time * 1000);
  const today = useIsToday(time);
  return (
    <time className="muted" dateTime={date.toISOString()} title={date.toLocaleString()}>
      {today ? TIME.format(date) : `${DAY.format(date)}, ${TIME.format(date)}`}
    </time>
  );
}

interface PostProps extends Pick<Props, "onReply" | "onShow"> {
  message: MessageView;
  answered?: MessageView;
  marks: string;
  plain: boolean;
}

const Post = memo(function Post({ message, answered, marks, plain, onReply, onShow }: PostProps) {
  const { id, role, kind, from, to, answers } = message;
  // Only the person attaches files. Another's last line is just a line.
  const { text, files } = role === "owner" ? splitAttachments(message.text) : { text: message.text, files: [] };
  const start = text.slice(0, FOLDED.characters).split("\n", FOLDED.lines).join("\n");
  const [unfolded, setUnfolded] = useState(false);
  const shown = unfolded ? text : start;
  const forOwner = role !== "owner" && (to === "owner" || OWNER.test(text));
  return (
    <article
      className="post"
      aria-label={`From ${from}${role === "label" ? " (a label)" : ""} to ${to}`}
      data-id={id}
      data-for-owner={forOwner || undefined}
      tabIndex={-1}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.target !== event.currentTarget) return;
        event.preventDefault();
        (onReply ?? onShow)?.(message);
      }}
      onClick={({ target }) => {
        if (!(target as Element).closest("button, a") && getSelection()?.isCollapsed) onShow?.(message);
      }}
    >
      <div className="post-heading">
        <b className="clip" data-role={role}>
          {role === "owner" ? "You" : from}
        </b>
        {role === "coordinator" && <Crown role="img" aria-label="Coordinator" />}
        {to !== "all" && (
          <>
            <ArrowRight /> <span className="clip muted">{to === "owner" ? "you" : to}</span>
          </>
        )}
        {[TAGS[role], TAGS[kind]].map(
          (tag) =>
            tag && (
              <span key={tag[0]} className="room-tag" title={tag[1]}>
                {tag[0]}
              </span>
            ),
        )}
        <When time={message.time} />
        {onShow && <ShowButton onClick={() => onShow(message)} />}
        {onReply && (
          <IconButton
            icon={Reply}
            label="Reply"
            title={`Reply to #${id} (Enter)`}
            tabIndex={-1}
            onClick={() => onReply(message)}
          />
        )}
      </div>
      {answers !== null && (
        <p className="post-answers muted">
          <CornerUpLeft role="img" aria-label="Answers" />
          <span className="clip">{answered ? answered.text.slice(0, 200) : `#${answers}`}</span>
        </p>
      )}
      {kind === "turn" && !plain ? (
        <div className="message" data-kind="agent">
          <Markdown text={shown} />
        </div>
      ) : (
        <p className="as-typed">
          <Marked text={shown} pattern={marks} />
        </p>
      )}
      {start.length < text.trimEnd().length && (
        <button type="button" className="room-link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
          {unfolded ? "Show less" : "Show all"}
        </button>
      )}
      {files.map((path) => (
        <Attachment key={path} path={path} />
      ))}
    </article>
  );
});
