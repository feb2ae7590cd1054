import { GitMerge, GitPullRequest } from "lucide-react";
import { useState, type ReactNode } from "react";
import { available } from "../../../actions/action";
import type { AttemptDetail } from "../../../api/types";
import { Button } from "../../../ui/Button";
import { Problem, Segments } from "../../../ui/form";
import { useNarrow } from "../../../ui/hooks";
import { useGitOptions } from "../../review/state";
import type { Card } from "../cards";
import { taskActions } from "../taskActions";
import { Conversation } from "./Conversation";
import { DiffFiles } from "./DiffFiles";
import { AnswerPart, CheckPart, Figures, HistoryPart, ReviewPart, Sentence, TextPart } from "./parts";
import { TaskBar } from "./TaskBar";
import { useAttemptDiff } from "./useAttemptDiff";
import { useLanding } from "./useLanding";

export interface WorkProps {
  room: string;
  card: Card;
  heading: ReactNode;
}

/** One attempt in full: its check, review and history beside its diff, and what the person can decide. */
export function AttemptWork({ room, card, attempt, heading }: WorkProps & { attempt: AttemptDetail }) {
  const diff = useAttemptDiff(room, attempt);
  const landing = useLanding(room, attempt, diff);
  const [part, setPart] = useState<"diff" | "conversation">("diff");
  const layout = useGitOptions(({ layout }) => layout);
  const narrow = useNarrow();
  const canLand = landing.isOffered && part === "diff";
  const landActions = available(
    canLand && { key: "L", title: "Land…", icon: GitMerge, run: () => landing.askFirst(false) },
    canLand && { title: "Land as a pull request…", icon: GitPullRequest, run: () => landing.askFirst(true) },
  );
  const actions = [landActions, ...taskActions(room, card, attempt.stage ? [attempt] : [])].filter(
    (group) => group.length > 0,
  );
  const hasConversation = attempt.conversations.length > 0 || attempt.stage === "working";

  return (
    <>
      <TaskBar heading={heading} actions={actions}>
        {canLand && (
          <Button
            kind={attempt.stage === "ready" ? "primary" : "plain"}
            title="Land the diff on the screen (L)"
            aria-disabled={!landing.isEnabled}
            onClick={landing.isEnabled ? landing.press : undefined}
          >
            {landing.isAlwaysPull ? <GitPullRequest /> : <GitMerge />}{" "}
            {landing.isAlwaysPull ? "Open a pull request…" : "Land"}
          </Button>
        )}
      </TaskBar>
      {landing.problem && (
        <div className="board-note">
          <Problem text={landing.problem} />
        </div>
      )}
      <div className="task-body">
        <div className="task-side" tabIndex={0} role="group" aria-label="About the work">
          <div>
            <Sentence attempt={attempt} />
            <CheckPart attempt={attempt} />
            <ReviewPart attempt={attempt} />
            <AnswerPart attempt={attempt} />
          </div>
          <div>
            <Figures attempt={attempt} />
            <TextPart room={room} task={card.task} />
            <HistoryPart attempt={attempt} />
          </div>
        </div>
        <div className="task-main">
          <div className="task-options">
            {hasConversation || part !== "diff" ? (
              <Segments label="Show" options={["diff", "conversation"]} value={part} onChange={setPart} />
            ) : (
              <h3 className="caption">Diff</h3>
            )}
            {part === "diff" && !narrow && (
              <Segments
                label="Layout"
                options={["unified", "side by side"]}
                value={layout}
                onChange={(layout) => useGitOptions.setState({ layout })}
              />
            )}
          </div>
          {part === "diff" ? (
            <DiffFiles
              room={room}
              attempt={attempt}
              diff={diff}
              split={layout === "side by side" && !narrow}
              takesKeyboard
            />
          ) : (
            <Conversation key={attempt.attempt} room={room} attempt={attempt} />
          )}
        </div>
      </div>
    </>
  );
}
