"""The answers of `finish`, and what the page is sent of the queue."""

from typing import Literal, Self

from pydantic import BaseModel

from covey.access.outcomes import Outcome as Recorded
from covey.access.outcomes import Report
from covey.api.results import Done, Result, Waited, table
from covey.base.errors import ERRORS_BY_CODE, WAIT_RAN_OUT
from covey.base.hints import advice, for_others, use
from covey.base.ids import ApprovalId, Sentence, SentenceField, TurnId, WorkspaceId
from covey.base.text import counted, valid
from covey.features.landing.entry import Entry, Outcome, Stage, Verdict
from covey.git.names import name_list
from covey.git.strategies import Strategy

FinishStatus = Verdict | Literal["queued", "pending", "handed over"]
_RECORDED: dict[FinishStatus, Recorded] = {
    "nothing": "nothing done",
    "in a turn": "refused",
    "secret": "refused",
    "conflict markers": "conflict",
    "conflict": "conflict",
    "check failed": "check failed",
    "failed": "failed",
    "cancelled": "interrupted",
}
_SUCCESSES = ("merged", "ready", "nothing", "handed over", "queued")
_CHECK = "the check command"


def report_of(outcome: Outcome) -> Report:
    return Report(_RECORDED.get(outcome.verdict, "ran"), outcome.said)


class EntryFacts(BaseModel):
    """What both an answer and a row of the queue say of an entry."""

    name: str
    into: str
    strategy: Strategy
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
    turn: TurnId | None = None


def _facts(entry: Entry) -> dict[str, object]:
    outcome = entry.outcome if entry.ended or entry.turn else None
    check = entry.options.check
    return {
        "name": entry.name,
        "into": entry.into,
        "strategy": entry.options.strategy,
        "files": outcome.files if outcome else [],
        "findings": outcome.findings if outcome else [],
        "uncommitted": entry.uncommitted,
        "check": entry.check,
        "check_allowed": not check or check.allowed,
        "commit": outcome.commit if outcome else None,
        "output": outcome.output if outcome else None,
        "turn": entry.turn,
    }


class Finished(EntryFacts, Done, Waited):
    """How the finish of one worktree ended, or how it stands."""

    status: FinishStatus
    code: str | None = None
    """The code of the error, when the status is `failed`."""
    approval: ApprovalId | None = None

    @classmethod
    def of(cls, entry: Entry, timed_out: bool = False) -> Self:
        progress = entry.progress
        if entry.ended and entry.outcome:
            state = {"status": entry.outcome.verdict, "done": valid(entry.outcome.said), "code": entry.outcome.code}
            return cls.model_validate(_facts(entry) | state)
        if progress.approval:
            status = "pending"
            done = progress.sentence
        elif entry.turn:
            status = "handed over"
            done = progress.sentence
        else:
            status = "queued"
            follow = advice(" ", use("finish", entry.name, follow=True), " waits for the outcome.")
            done = Sentence(f"{entry.name} is in the queue for {entry.into}. ", progress.sentence, follow)
        more = {"status": status, "done": done, "approval": progress.approval, "timed_out": timed_out}
        return cls.model_validate(_facts(entry) | more)

    def plain(self) -> str:
        return f"{self.output}\n{self.done}" if self.output and self.status == "check failed" else self.done

    def source(self) -> str | None:
        return _CHECK if self.output else None

    def exit_code(self) -> int:
        if self.timed_out or self.status == "pending":
            return WAIT_RAN_OUT
        return 0 if self.status in _SUCCESSES else 1

    def report(self) -> Report:
        return Report(_RECORDED.get(self.status, "ran"), self.done)


class FinishedSeveral(Result):
    """How the finish of each of several worktrees ended, in the order in which they were named."""

    results: list[Finished]

    def plain(self) -> str:
        failed = [one for one in self.results if one.output and one.status == "check failed"]
        outputs = [f"The check of {one.name} ended with:\n{one.output}\n" for one in failed]
        return "\n".join([*outputs, table([[one.name, one.status, one.done] for one in self.results], wrap=True)])

    def source(self) -> str | None:
        return _CHECK if any(one.output for one in self.results) else None

    def exit_code(self) -> int:
        codes = {one.exit_code() for one in self.results}
        return 1 if 1 in codes else max(codes)

    def report(self) -> Report:
        statuses = dict.fromkeys(one.status for one in self.results)
        groups = (
            f"{status}: {name_list([one.name for one in self.results if one.status == status])}" for status in statuses
        )
        worst = next((one for one in self.results if one.exit_code() == 1), None)
        return Report(worst.report().outcome if worst else "ran", "; ".join(groups))


class EntryView(EntryFacts):
    """An entry that is in the queue, or that has stopped and needs the person."""

    workspace: WorkspaceId
    path: str
    status: Stage | Verdict
    sentence: SentenceField
    """What the entry waits for, or why it stopped."""
    needs_you: bool
    since: float
    asked_by: str
    message: str | None
    is_check_given: bool
    """Whether the request chose the check, and did not leave it to the workspace."""
    hand_over: bool
    remove: bool
    log: str | None
    """The name of the log of the entry's latest check."""

    @classmethod
    def of(cls, entry: Entry) -> Self:
        outcome = entry.outcome if entry.ended else None
        more = {
            "workspace": entry.workspace,
            "path": entry.path,
            "status": outcome.verdict if outcome else entry.progress.stage,
            "sentence": valid(outcome.said) if outcome else entry.progress.sentence,
            "needs_you": entry.needs_person,
            "since": entry.ended or entry.created,
            "asked_by": entry.asker.name,
            "message": entry.options.message,
            "is_check_given": entry.options.is_check_given,
            "hand_over": entry.options.hand_over,
            "remove": entry.options.remove,
            "log": entry.log,
        }
        return cls.model_validate(_facts(entry) | more)


class QueueListing(Result):
    """Entries of the queue, in their order."""

    queue: list[EntryView]

    def plain(self) -> str:
        if not self.queue:
            return Sentence("Nothing is in the queue. ", use("finish", "NAME"), " puts a worktree there.")
        lines = table([[one.name, one.into, one.status, one.sentence] for one in self.queue], wrap=True)
        if stopped := sum(one.needs_you for one in self.queue):
            remedy = Sentence(
                use("finish", "NAME"), " tries again, and ", use("finish", "NAME", cancel=True), " dismisses it"
            )
            whom = for_others("the owner", for_owner="you")
            return f"{lines}\n{counted(stopped, 'landing')} stopped, and needs {whom}; {remedy}."
        return lines

    def source(self) -> str | None:
        return _CHECK if any(one.output for one in self.queue) else None


class CheckLog(Result):
    """The output of a worktree's latest check."""

    name: str
    log: str

    def plain(self) -> str:
        return self.log

    def source(self) -> str | None:
        return _CHECK


class CheckOutput(BaseModel):
    """The last lines of a check that is running."""

    log: str
    text: str


FinishAnswer = Finished | FinishedSeveral | QueueListing | CheckLog


def answer_for(entries: list[Entry], is_several: bool, timed_out: bool = False) -> FinishAnswer:
    """Return the answer for the entries of one call. The error that stopped a single worktree is raised."""
    results = [Finished.of(entry, timed_out) for entry in entries]
    if is_several:
        return FinishedSeveral(results=results)
    if code := results[0].code:
        raise ERRORS_BY_CODE[code](results[0].done)
    return results[0]
