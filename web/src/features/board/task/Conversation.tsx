import { useState } from "react";
import type { AttemptView } from "../../../api/types";
import { useToolAnswer } from "../../../state/queries";
import { Button } from "../../../ui/Button";
import { Problem } from "../../../ui/form";

interface Props {
  room: string;
  attempt: AttemptView;
}

/** What an attempt's agent was told and has said, from its own record. */
export function Conversation(props: Props) {
  return (
    <div className="task-conversation" data-keyboard tabIndex={0} role="group" aria-label="Conversation">
      <ConversationPage {...props} />
    </div>
  );
}

/** One page of the text, below those before it that the person has asked for. */
function ConversationPage({ room, attempt, cursor }: Props & { cursor?: number }) {
  const { task, since } = attempt;
  const args = { room, task, attempt: attempt.attempt, cursor };
  const { answer, problem } = useToolAnswer("task transcript", args, { version: cursor ?? since });
  const [wantsEarlier, setWantsEarlier] = useState(false);
  const earlier = answer?.cursor ?? undefined;
  return (
    <>
      {earlier !== undefined &&
        (wantsEarlier ? (
          <ConversationPage key={earlier} room={room} attempt={attempt} cursor={earlier} />
        ) : (
          <Button onClick={() => setWantsEarlier(true)}>Show what came before</Button>
        ))}
      <Problem text={problem} />
      {answer && <pre>{answer.text || "Nothing has been said yet."}</pre>}
      {!answer && !problem && <p className="muted if-it-lasts">Reading…</p>}
    </>
  );
}
