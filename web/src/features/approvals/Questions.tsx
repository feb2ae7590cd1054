// An agent's questions on a card, and the answers given so far.
import { Square, SquareCheck } from "lucide-react";
import { create } from "zustand";
import type { ApprovalView, QuestionView } from "../../api/types";
import { useView } from "../../state/view";
import { keepFocus } from "../../ui/keyboard";
import { belongsToIme } from "../../ui/platform";
import { ignoreEnter } from "./keys";

interface Draft {
  picked: string[];
  text: string;
}

const EMPTY: Draft = { picked: [], text: "" };

// Outside the card, so that an answer half given outlasts a look at another card or another window.
const useDrafts = create<Record<number, Draft[] | undefined>>(() => ({}));

function saveDrafts(id: number, drafts: Draft[]) {
  const waiting = useView.getState().approvals.map(({ id }) => [id, useDrafts.getState()[id]] as const);
  useDrafts.setState({ ...Object.fromEntries(waiting), [id]: drafts }, true);
}

function useDraftsOf({ id, questions }: ApprovalView) {
  const drafts = useDrafts((all) => all[id]);
  return questions.map((_, index) => drafts?.[index] ?? EMPTY);
}

/** Returns what has been picked and written so far, for each question. */
export function useAnswers(approval: ApprovalView) {
  return useDraftsOf(approval).map(({ picked, text }) => (text.trim() ? [...picked, text] : picked));
}

interface Props {
  approval: ApprovalView;
  disabled: boolean;
  /** Whether the questions can be answered only in the pane. */
  readOnly: boolean;
  onAnswer: (now?: string[][]) => void;
}

export function Questions({ approval, disabled, readOnly, onAnswer }: Props) {
  const drafts = useDraftsOf(approval);
  const alone = approval.questions.length === 1;

  return approval.questions.map((question, index) => {
    const { picked, text } = drafts[index] ?? EMPTY;
    const { multiple } = question;
    const change = (draft: Draft) =>
      saveDrafts(
        approval.id,
        drafts.map((other, place) => (place === index ? draft : other)),
      );
    const oneClick = alone && !multiple;

    function pick(label: string) {
      if (oneClick) onAnswer([[label]]);
      else if (!multiple) change({ picked: [label], text: "" });
      else
        change({ picked: picked.includes(label) ? picked.filter((one) => one !== label) : [...picked, label], text });
    }

    return (
      <div key={index} className="approval-question" role="group" aria-label={question.text}>
        {!approval.sentence.includes(question.text) && <p>{question.text}</p>}
        {question.options.map((option) => (
          <button
            key={option.label}
            type="button"
            disabled={disabled}
            aria-pressed={oneClick ? undefined : picked.includes(option.label)}
            onMouseDown={keepFocus}
            onKeyDown={ignoreEnter}
            onClick={() => pick(option.label)}
          >
            {multiple && (picked.includes(option.label) ? <SquareCheck /> : <Square />)}
            <span>
              {option.label} {option.description && <small className="muted">{option.description}</small>}
            </span>
          </button>
        ))}
        {question.free && !readOnly && (
          <FreeAnswer
            question={question}
            text={text}
            onChange={(text) => change({ picked: multiple ? picked : [], text })}
            onEnter={() => onAnswer()}
          />
        )}
      </div>
    );
  });
}

function FreeAnswer(props: {
  question: QuestionView;
  text: string;
  onChange: (text: string) => void;
  onEnter: () => void;
}) {
  return (
    <input
      aria-label="Your own answer"
      placeholder={props.question.options.length > 0 ? "Or your own answer" : "Your answer"}
      value={props.text}
      onChange={(event) => props.onChange(event.target.value)}
      onKeyDown={(event) => {
        if (event.key === "Enter" && !belongsToIme(event.nativeEvent)) props.onEnter();
      }}
    />
  );
}
