"""The answer of `finish`, and the sentence for each way in which it can end."""

from typing import Literal

from covey.access.outcomes import Outcome as Recorded
from covey.access.outcomes import Report
from covey.api.results import Done
from covey.base.errors import WAIT_RAN_OUT
from covey.base.ids import ApprovalId, TurnId
from covey.base.text import counted, first_few
from covey.features.landing.finisher import FinishOutcome, FinishRequest, FinishVerdict
from covey.features.landing.merge_preview import MergePreview
from covey.features.landing.screening import MergeFinding
from covey.features.worktrees.views import LISTED_FILES
from covey.git.names import as_text, name_list, short_ref

FinishStatus = FinishVerdict | Literal["in a turn", "pending", "handed over"]
_RECORDED: dict[FinishStatus, Recorded] = {
    "nothing": "nothing done",
    "pending": "nothing done",
    "in a turn": "refused",
    "secret": "refused",
    "conflict markers": "conflict",
    "conflict": "conflict",
    "check failed": "check failed",
}
_SUCCESSES = ("merged", "ready", "nothing", "handed over")
_NAMED_FINDINGS = 8


class Finished(Done):
    status: FinishStatus
    name: str
    into: str
    files: list[str]
    """The files that conflict, or that hold conflict markers or a secret."""
    findings: list[str]
    """Each conflict marker and secret, as its place and its kind."""
    uncommitted: int
    check: str | None
    check_allowed: bool
    commit: str | None = None
    output: str | None = None
    """The end of what a failed check wrote."""
    approval: ApprovalId | None = None
    turn: TurnId | None = None

    def plain(self) -> str:
        return f"{self.output}\n{self.done}" if self.output else self.done

    def source(self) -> str | None:
        return "the check command" if self.output else None

    def exit_code(self) -> int:
        if self.status == "pending":
            return WAIT_RAN_OUT
        return 0 if self.status in _SUCCESSES else 1

    def report(self) -> Report:
        return Report(_RECORDED.get(self.status, "ran"), self.done)


def answer(request: FinishRequest, preview: MergePreview, status: FinishStatus, done: str, **more: object) -> Finished:
    """Return an answer with the facts that every answer has."""
    facts = {
        "status": status,
        "done": done,
        "name": request.worktree.name,
        "into": short_ref(preview.target),
        "files": list(map(as_text, preview.trial.conflicts)),
        "findings": [],
        "uncommitted": len(preview.uncommitted),
        "check": request.check.text if request.check else None,
        "check_allowed": not request.check or request.check.allowed,
    }
    return Finished.model_validate(facts | more)


def answer_for(request: FinishRequest, preview: MergePreview, outcome: FinishOutcome) -> Finished:
    """Return the answer that tells of an outcome."""
    findings = outcome.findings[:LISTED_FILES]
    files = outcome.conflicts or dict.fromkeys(finding.path for finding in findings)
    return answer(
        request,
        preview,
        outcome.verdict,
        _sentence(request, preview, outcome),
        files=list(map(as_text, files)),
        findings=[f"{finding}: {finding.kind}" for finding in findings],
        commit=outcome.commit if outcome.verdict == "merged" else None,
        output=outcome.failure.output if outcome.failure else None,
    )


def _sentence(request: FinishRequest, preview: MergePreview, outcome: FinishOutcome) -> str:
    name = request.worktree.name
    into = short_ref(preview.target)
    if outcome.failure:
        where = f" on the merge of {name} with the newer commits of {into}" if outcome.is_merge else ""
        return f"The check exited with {outcome.failure.code}{where}, so nothing was committed or merged."
    if outcome.verdict == "conflict":
        return (
            f"{name} conflicts with {into} in {name_list(outcome.conflicts)}, so nothing was changed. "
            f"`finish {name} --hand-over` gives that to its agent."
        )
    if outcome.findings:
        return _findings_sentence(name, into, outcome.findings)
    if outcome.verdict == "nothing":
        return f"{name} has nothing that {into} lacks."
    if outcome.verdict == "ready":
        return _ready_sentence(request, preview, outcome)
    first = f"Committed {counted(len(preview.uncommitted), 'file')} and merged" if preview.uncommitted else "Merged"
    said = f"{first} {name} into {into}, now at {(outcome.commit or '')[:7]}. Nothing was pushed."
    return f"The cancel came when {into} was already moving. {said}" if outcome.cancelled_late else said


def _findings_sentence(name: str, into: str, findings: list[MergeFinding]) -> str:
    markers = [str(finding) for finding in findings if finding.kind == "conflict markers"]
    secrets = [str(finding) for finding in findings if finding.kind == "secret"]
    problems = []
    remedies = []
    if markers:
        problems.append(f"conflict markers at {first_few(markers, _NAMED_FINDINGS)}")
        remedies.append(f"Resolve the conflicts, or give them to its agent with `finish {name} --hand-over`.")
    if secrets:
        problems.append(f"what looks like a secret at {first_few(secrets, _NAMED_FINDINGS)}")
        remedies.append("Take the secret out, or have git ignore its file.")
    if any(finding.commit for finding in findings):
        remedies.append(f"To take it out of the history, run `git reset $(git merge-base HEAD {into})` in {name}.")
    remedies.append("To merge a file as it is, add --allow FILE.")
    return f"{name} has {' and '.join(problems)}, so nothing was changed. {' '.join(remedies)}"


def _ready_sentence(request: FinishRequest, preview: MergePreview, outcome: FinishOutcome) -> str:
    what = f"the worktree {request.worktree.name} into {short_ref(preview.target)}"
    if outcome.commit is None:
        said = f"No hook or check has run. Nothing else stands in the way of merging {what}"
    elif request.check:
        said = f"The check passed, and nothing stands in the way of merging {what}"
    else:
        said = f"Nothing stands in the way of merging {what}"
    if undecided := preview.trial.undecided:
        said += f", if the merge driver settles {name_list(undecided)}; it runs only when the owner agrees"
    return f"{said}."
