import { useState } from "react";
import type { AttemptDetail } from "../../../api/types";
import { useToolAnswer } from "../../../state/queries";
import { Button } from "../../../ui/Button";
import { Problem } from "../../../ui/form";

interface Props {
  room: string;
  attempt: AttemptDetail;
}

/** What an attempt's agent or one of its reviewers was told and has said, from that agent's own record. */
export function Conversation(props: Props) {
  const { conversations, agent } = props.attempt;
  const [conversation, setConversation] = useState<number>();
  return (
    <div className="task-conversation" data-keyboard tabIndex={0} role="group" aria-label="Conversation">
      {conversations.length > 1 && (
        <select
          aria-label="Whose conversation"
          value={conversation ?? conversations.lastIndexOf(agent) + 1}
          onChange={({ target }) => setConversation(Number(target.value))}
        >
          {conversations.map((name, index) => (
            <option key={index} value={index + 1}>
              {index + 1}. {name}
            </option>
          ))}
        </select>
      )}
      <ConversationPage key={conversation} {...props} conversation={conversation} />
    </div>
  );
}

/** One page of the text, below those before it that the person has asked for. */
function ConversationPage({ room, attempt, conversation, cursor }: Props & { conversation?: number; cursor?: number }) {
  const { task, since } = attempt;
  const args = { room, task, attempt: attempt.attempt, conversation, cursor };
  const { answer, problem } = useToolAnswer("task transcript", args, { version: cursor ?? since });
  const [wantsEarlier, setWantsEarlier] = useState(false);
  const earlier = answer?.cursor ?? undefined;
  return (
    <>
      {earlier !== undefined &&
        (wantsEarlier ? (
          <ConversationPage key={earlier} room={room} attempt={attempt} conversation={conversation} cursor={earlier} />
        ) : (
          <Button onClick={() => setWantsEarlier(true)}>Show what came before</Button>
        ))}
      <Problem text={problem} />
      {answer && <pre>{answer.text || "Nothing has been said yet."}</pre>}
      {!answer && !problem && <p className="muted if-it-lasts">Reading…</p>}
    </>
  );
}
