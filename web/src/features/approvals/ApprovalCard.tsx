import "./approvals.css";
import { Crosshair, FileCog, MessageCircleQuestion, ShieldAlert, ShieldQuestion, TriangleAlert } from "lucide-react";
import { useId, useState, type ReactNode } from "react";
import type { ApprovalView, ChoiceView, PaneView } from "../../api/types";
import { agentName, goToPane, paneById, useView, workspaceById } from "../../state/view";
import { Button, IconButton } from "../../ui/Button";
import { keepFocus } from "../../ui/keyboard";
import { Path } from "../../ui/Path";
import { NoticeLink } from "../board/NoticeLink";
import { Detail } from "./Detail";
import { Expiry } from "./Expiry";
import { ignoreEnter, leaveOnEscape } from "./keys";
import { Questions, useAnswers } from "./Questions";
import { useArmed } from "./useArmed";
import { useDecision } from "./useDecision";

interface Props {
  approval: ApprovalView;
  /** Whether the card is part of another view, such as a pane's chat, and not an alert over the page. */
  inline?: boolean;
  /** Controls for the end of the header. `list` goes under the header. */
  pager?: ReactNode;
  list?: ReactNode;
}

const HEADINGS = {
  request: { icon: ShieldQuestion, words: "Request from" },
  permission: { icon: ShieldQuestion, words: "Request from" },
  question: { icon: MessageCircleQuestion, words: "Question from" },
  settings: { icon: FileCog, words: "Edit to" },
  notice: { icon: TriangleAlert, words: "Notice from" },
};

/** One entry of the queue, with the choices that the host gave it. */
export function ApprovalCard(props: Props) {
  return <Card key={props.approval.id} {...props} />;
}

function Card({ approval, inline, pager, list }: Props) {
  const target = useView((view) => paneById(view, approval.pane));
  const asker = useView((view) => paneById(view, approval.caller_pane));
  const answers = useAnswers(approval);
  const { decide, busy } = useDecision(approval);
  const [lasting, setLasting] = useState<ChoiceView>();
  // Opening the list moves the buttons.
  const ready = useArmed(Boolean(list)) && !busy;
  const sentenceId = useId();
  const pane = target ?? asker;
  const { icon, words } = HEADINGS[approval.questions.length > 0 ? "question" : approval.kind];
  const Icon = approval.heavy ? ShieldAlert : icon;
  const answering = approval.choices.find(({ verdict }) => verdict === "answered");
  const answered = (given: string[][]) => given.every((answer) => answer.length > 0);

  return (
    <div
      className={inline ? "approval" : "approval floating"}
      data-heavy={approval.heavy || approval.warning !== null || undefined}
      role={inline ? "group" : "alertdialog"}
      tabIndex={-1}
      onKeyDown={inline ? undefined : leaveOnEscape}
      aria-label={`${words} ${approval.caller}`}
      aria-describedby={sentenceId}
    >
      <header onMouseDown={keepFocus}>
        <Icon />
        <h2 className="clip">
          {words} {approval.caller}
          {asker && <AskerDetails pane={asker} />}
        </h2>
        {pager}
      </header>
      {list}
      <p id={sentenceId}>{approval.sentence}</p>
      {approval.warning && (
        <p className="approval-warning">
          <TriangleAlert /> {approval.warning}
        </p>
      )}
      {approval.detail && <Detail text={approval.detail} diff={approval.diff} />}
      {target && !inline && (
        <div className="approval-target" onMouseDown={keepFocus}>
          <span className="clip">
            {target.handle}
            <span className="muted">{approval.program && ` runs ${approval.program}`}</span>
          </span>
          <Path path={target.target ?? target.cwd} />
          <IconButton icon={Crosshair} label={`Go to ${target.handle}`} onClick={() => goToPane(target)} />
        </div>
      )}
      <Questions
        approval={approval}
        disabled={!ready || !answering}
        readOnly={!answering}
        onAnswer={(given = answers) => {
          if (ready && answering && answered(given)) decide(answering, given);
        }}
      />
      {approval.choices
        .filter((choice) => choice.lasting)
        .map((choice) => (
          <label key={choice.id} className="approval-lasting" onMouseDown={keepFocus}>
            <button
              type="button"
              role="checkbox"
              aria-checked={lasting?.id === choice.id}
              disabled={!ready}
              onKeyDown={ignoreEnter}
              onClick={() => setLasting(lasting?.id === choice.id ? undefined : choice)}
            />
            {choice.label}
          </label>
        ))}
      <footer onMouseDown={keepFocus}>
        <Expiry at={approval.expires} />
        <NoticeLink approval={approval} />
        {approval.choices.length === 0 && pane && <Button onClick={() => goToPane(pane)}>Go to {pane.handle}</Button>}
        {approval.choices
          .filter((choice) => !choice.lasting)
          .map((choice) => {
            const remembered = lasting?.verdict === choice.verdict ? lasting : undefined;
            return (
              <Button
                key={choice.id}
                kind={choice.verdict === "allowed" || choice.verdict === "answered" ? "primary" : "plain"}
                disabled={!ready || (choice.verdict === "answered" && !answered(answers))}
                onKeyDown={choice.verdict === "denied" ? undefined : ignoreEnter}
                onClick={() => decide(remembered ?? choice, answers)}
              >
                {choice.label}
                {remembered && " and remember"}
              </Button>
            );
          })}
      </footer>
    </div>
  );
}

/** The asker's agent, and its workspace when that is not the one in view. */
function AskerDetails({ pane }: { pane: PaneView }) {
  const words = useView((view) => {
    const elsewhere = pane.workspace !== view.workspace && workspaceById(view, pane.workspace);
    return [agentName(view, pane.agent), elsewhere && `in ${elsewhere.name}`].filter(Boolean).join(" ");
  });
  return words && <span className="muted"> · {words}</span>;
}
