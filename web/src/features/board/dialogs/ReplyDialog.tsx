import { call } from "../../../api/http";
import type { AttemptView } from "../../../api/types";
import { closeDialog } from "../../../state/dialog";
import { Dialog } from "../../../ui/Dialog";
import { DialogForm } from "../../../ui/DialogForm";
import { Field } from "../../../ui/form";
import { useDraft } from "../drafts";

export function replyLabel({ stage, cause }: AttemptView) {
  if (stage === "ready") return "Ask for changes";
  return cause === "question" ? "Answer" : "Try again";
}

function wordingFor({ stage, cause }: AttemptView) {
  if (stage === "ready") return { field: "What should change", silent: "Send" };
  if (cause === "question") return { field: "Your answer", silent: "Let it decide" };
  return { field: "Words for its agent (optional)", silent: cause === "takeover" ? "Hand it back" : "Try again" };
}

/** Has an attempt that waits go on, with the person's words or without. */
export function ReplyDialog({ room, attempt }: { room: string; attempt: AttemptView }) {
  const { fields, change, forget } = useDraft(`reply ${room} ${attempt.attempt}`, { text: "" });
  const text = fields.text.trim() || undefined;
  const { field, silent } = wordingFor(attempt);
  const send = () => call("task retry", { room, task: attempt.task, attempt: attempt.attempt, text }).then(forget);
  return (
    <Dialog title={`${replyLabel(attempt)}: #${attempt.task}`} description={attempt.sentence} onClose={closeDialog}>
      <DialogForm
        button={text ? `Send to ${attempt.agent}` : silent}
        disabled={attempt.stage === "ready" && !text}
        onSubmit={send}
      >
        <Field label={field}>
          <textarea rows={5} value={fields.text} onChange={({ target }) => change({ text: target.value })} />
        </Field>
      </DialogForm>
    </Dialog>
  );
}
