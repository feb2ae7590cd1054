import "../worktrees/git.css";
import "../landing/finish.css";
import "./dialog.css";
import { useEffect, useRef, useState, type SubmitEvent } from "react";
import { call } from "../../api/http";
import type { Preview, Submitted, WorktreeView } from "../../api/types";
import { closeDialog } from "../../state/dialog";
import { attempt } from "../../state/notices";
import { useView } from "../../state/view";
import { Button } from "../../ui/Button";
import { Dialog, DialogActions } from "../../ui/Dialog";
import { submitKeys } from "../../ui/DialogForm";
import { Choice, Choices } from "../../ui/form";
import { TrustCards } from "../worktrees/TrustCards";
import { Contents } from "./Contents";
import { openingArguments, routeArguments, updatingArguments, type Edits } from "./edits";
import { Fields } from "./Fields";
import { isUnderWay, pullAt, submissionAt } from "./lookup";
import { ForkOffer, Overridable, Stop, type PushOverrides } from "./Obstacles";
import { Progress } from "./Progress";
import { Pushed } from "./Pushed";
import { about, cancelPush, setFixing } from "./requests";
import { Trouble } from "./Trouble";
import { useEdits } from "./useEdits";
import { usePreview } from "./usePreview";
import { isSuccess, usePush } from "./usePush";
import { advisesFork, isFixing } from "./wording";

/** The dialog that pushes a worktree and opens or updates its pull request. Closing it stops nothing. */
export function PullDialog({ workspace, worktree }: { workspace: number; worktree: WorktreeView }) {
  const { name, path } = worktree;
  const subject = { workspace, name };
  const pull = useView((view) => pullAt(view, workspace, path));
  const submission = useView((view) => submissionAt(view, workspace, path));
  const { edits, edit, forget } = useEdits(worktree);
  const [overrides, setOverrides] = useState<PushOverrides>({ force: false, allow: [], with_base: false });
  const [outcome, setOutcome] = useState<Submitted>();
  // A push that ended while the dialog was closed has been announced already.
  const [endedEarlier, setEndedEarlier] = useState(edits.isSent && !submission);
  const route = { ...routeArguments(edits), ...overrides };
  const { answer, problem, repositories, isLooking, lookAgain } = usePreview(subject, route);
  const { busy, start } = usePush(subject, {
    submission,
    isAwaited: edits.isSent ?? false,
    onBegin: () => edit({ isSent: true }),
    onEnd: ended,
  });

  const preview = answer?.preview ?? undefined;
  const open = pull?.state === "open" ? pull : undefined;
  const number = (answer ?? open)?.number;
  const wasFixing = number === pull?.number && isFixing(pull);
  const isReady = answer?.status === "ready" && !problem;

  function ended(result: Submitted) {
    setEndedEarlier(false);
    if (!isSuccess(result)) {
      edit({ isSent: false });
      setOutcome(result);
    } else {
      // Someone else's push must not sweep away what is being typed.
      const isTyping = !edits.isSent && [edits.title, edits.body].some(Boolean);
      if (edits.isSent) forget();
      if (!endedEarlier && !isTyping) {
        setOutcome(result);
        return;
      }
    }
    lookAgain();
  }
  async function push(shown: Preview) {
    if (wasFixing && edits.fix === false) await setFixing(subject, false);
    const args = number ? updatingArguments(edits, shown, wasFixing) : openingArguments(edits, shown);
    return call("pr open", { ...about(subject), ...route, ...args, no_wait: true });
  }
  function submit(event: SubmitEvent) {
    event.preventDefault();
    if (busy || isLooking) return;
    setOutcome(undefined);
    if (isReady && preview) void start(() => push(preview));
    else lookAgain();
  }
  function change(changed: Edits) {
    if ("base" in changed || "branch" in changed || "repo" in changed) setOutcome(undefined);
    edit(changed);
  }
  function override(changed: PushOverrides) {
    setOutcome(undefined);
    setOverrides(changed);
  }

  // In a small window the news would be below the edge.
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (busy || outcome) end.current?.scrollIntoView({ block: "nearest" });
  }, [busy, outcome, submission?.status]);

  if (outcome && isSuccess(outcome)) {
    return (
      <Dialog
        title={`Pull request for ${name}`}
        description="Covey follows its checks and reviews."
        wide
        onClose={closeDialog}
      >
        <Pushed outcome={outcome} />
      </Dialog>
    );
  }
  const standing = outcome ?? (problem ? undefined : answer);
  const mustChoose = answer?.status === "which repository" && !edits.repo && !problem;
  function submitLabel() {
    if (busy) return "Pushing…";
    if (isLooking) return "Asking the forge…";
    if (!isReady && !mustChoose) return "Try again";
    if (number) return `Update #${number}`;
    return edits.isDraft ? "Push and open a draft" : "Push and open";
  }
  return (
    <Dialog
      title={number ? `Update #${number} from ${name}` : `Pull request for ${name}`}
      description="Commit it, run its check, and push it. Nothing is merged."
      wide
      onClose={closeDialog}
    >
      <form className="pull-form" onSubmit={submit} {...submitKeys} autoComplete="off">
        <Fields
          edits={edits}
          proposed={preview ?? open ?? {}}
          exists={!!number}
          wasFixing={wasFixing}
          busy={busy}
          onEdit={change}
        />
        {repositories.length > 0 && !busy && (
          <div className="field">
            <span>This is a fork. Which repository gets the pull request?</span>
            <Choices label="Repository" value={edits.repo ?? ""} onChange={(repo) => change({ repo })}>
              {repositories.map((repository) => (
                <Choice key={repository} value={repository} label={repository} />
              ))}
            </Choices>
          </div>
        )}
        {preview && !problem && <Contents preview={preview} />}
        {busy ? (
          <Progress submission={isUnderWay(submission) ? submission : undefined} />
        ) : (
          <>
            <Overridable standing={standing} overrides={overrides} onOverride={override} />
            {standing && <Stop subject={subject} standing={standing} />}
            {problem !== outcome?.done && <Trouble text={problem} />}
            {problem && advisesFork(problem) && <ForkOffer workspace={workspace} onForked={lookAgain} />}
          </>
        )}
        <TrustCards />
        <div ref={end}>
          <DialogActions leave={busy ? "Go on in the background" : undefined}>
            {isUnderWay(submission) && <Button onClick={() => attempt(cancelPush(subject))}>Stop the push</Button>}
            <Button
              kind="primary"
              type="submit"
              title="Ctrl or ⌘ with Enter"
              disabled={mustChoose}
              aria-busy={busy || isLooking}
            >
              {submitLabel()}
            </Button>
          </DialogActions>
        </div>
      </form>
    </Dialog>
  );
}
