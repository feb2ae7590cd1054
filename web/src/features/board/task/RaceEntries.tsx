import { GitMerge, Maximize2, Trophy } from "lucide-react";
import type { AttemptDetail } from "../../../api/types";
import { Button, IconButton } from "../../../ui/Button";
import { Problem } from "../../../ui/form";
import { Sign, StageIcon } from "../marks";
import { paneAction, taskActions } from "../taskActions";
import { RACE_WORDS } from "../wording";
import type { WorkProps } from "./AttemptWork";
import { DiffFiles } from "./DiffFiles";
import { AnswerPart, CheckPart, Figures, Part, Sentence } from "./parts";
import { TaskBar } from "./TaskBar";
import { useAttemptDiff } from "./useAttemptDiff";
import { useLanding } from "./useLanding";

interface Props extends WorkProps {
  entries: AttemptDetail[];
  onOpen: (attempt: number) => void;
}

/** The entries of a race side by side, each with its figures, check, answer and diff. */
export function RaceEntries({ room, card, entries, heading, onOpen }: Props) {
  const { race, task } = card;
  const winner = race?.verdict?.winner;
  return (
    <>
      <TaskBar heading={heading} actions={taskActions(room, card, [])} />
      <div className="race" tabIndex={0} role="group" aria-label="The race" data-keyboard>
        <div className="race-top">
          <Part title="Race" mark={<span role="status">{race && RACE_WORDS[race.status]}</span>}>
            <p className="task-prose muted" tabIndex={0}>
              {task.body ?? task.title}
            </p>
          </Part>
          {race?.verdict && (
            <Part title={`Verdict of ${race.judge ?? "the judge"}`} mark={<span>{winner ?? "no winner"}</span>}>
              <p className="task-prose muted" tabIndex={0}>
                {race.verdict.text}
              </p>
            </Part>
          )}
        </div>
        <div className="race-entries">
          {entries.map((entry) => (
            <Entry key={entry.attempt} room={room} entry={entry} isWinner={entry.name === winner} onOpen={onOpen} />
          ))}
        </div>
      </div>
    </>
  );
}

function Entry(props: { room: string; entry: AttemptDetail; isWinner: boolean; onOpen: (attempt: number) => void }) {
  const { room, entry, isWinner, onOpen } = props;
  const diff = useAttemptDiff(room, entry);
  const landing = useLanding(room, entry, diff);
  const toPane = paneAction([entry]);
  return (
    <div className="race-entry" role="group" aria-label={entry.name}>
      <header>
        <StageIcon stage={entry.stage ?? "done"} />
        <h3 className="clip">{entry.name}</h3>
        {isWinner && <Sign brief mark={{ icon: Trophy, status: "done", words: "the judge's choice" }} />}
        <span />
        {toPane && <IconButton icon={toPane.icon} label={`Go to the pane of ${entry.name}`} onClick={toPane.run} />}
        <IconButton icon={Maximize2} label={`Show all of ${entry.name}`} onClick={() => onOpen(entry.attempt)} />
        {landing.isOffered && (
          <Button
            kind={isWinner ? "primary" : "plain"}
            title="Land this entry. The others are saved and removed."
            aria-disabled={!landing.isEnabled}
            onClick={() => landing.askFirst(false)}
          >
            <GitMerge /> Pick…
          </Button>
        )}
      </header>
      <div>
        <Problem text={landing.problem} />
        <Sentence attempt={entry} />
      </div>
      <Figures attempt={entry} />
      <CheckPart attempt={entry} />
      <div>
        <AnswerPart attempt={entry} />
      </div>
      <DiffFiles room={room} attempt={entry} diff={diff} />
    </div>
  );
}
