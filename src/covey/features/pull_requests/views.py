"""What callers and the page see of pull requests and of pushes."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from covey.access.outcomes import Outcome as Recorded
from covey.access.outcomes import Report
from covey.base.ids import ApprovalId, SentenceField, WorkspaceId
from covey.base.text import counted, valid
from covey.features.pull_requests.fixing.rules import MAX_TRIES
from covey.features.pull_requests.followed import FollowedPull, FollowedPulls, overall
from covey.features.pull_requests.forge_text import as_line
from covey.features.pull_requests.forges.interface import CheckStatus, PullStatus, ReviewStatus
from covey.features.pull_requests.opening.outcomes import Outcome, Verdict
from covey.features.pull_requests.opening.submission import Stage, Submission, Submissions
from covey.features.review.notes import NoteStore
from covey.features.worktrees.worktrees import Worktrees

FixStatus = Literal["off", "on", "working", "stopped"]
_RECORDED: dict[Verdict, Recorded] = {
    "unchanged": "nothing done",
    "nothing": "nothing done",
    "in a turn": "refused",
    "secret": "refused",
    "conflict markers": "conflict",
    "diverged": "conflict",
    "unpushed base": "refused",
    "merged before": "refused",
    "check failed": "check failed",
    "failed": "failed",
    "cancelled": "interrupted",
}


def report_of(outcome: Outcome) -> Report:
    return Report(_RECORDED.get(outcome.verdict, "ran"), outcome.sentence)


class CheckView(BaseModel):
    name: str
    status: CheckStatus
    summary: str
    url: str | None


class PullView(BaseModel):
    """A pull request as the forge last described it."""

    name: str
    """The name of its worktree."""
    workspace: WorkspaceId
    path: str | None
    """The worktree's path, unless that has been removed."""
    number: int
    url: str
    title: str
    author: str
    state: PullStatus
    draft: bool
    checks: CheckStatus | Literal["none"]
    """The worst status among its checks."""
    check_runs: list[CheckView]
    review: ReviewStatus
    conflicts: bool
    repository: str
    branch: str
    base: str
    comments: int
    """How many of its comments are review notes that have not been sent."""
    task: int | None
    fix: FixStatus
    tries_left: int
    needs_you: SentenceField | None
    """Why the person is needed."""
    trouble: str | None
    """Why this may be out of date."""

    def remarks(self) -> str:
        marks = {
            "conflicts": self.conflicts,
            counted(self.comments, "comment"): self.comments > 0,
            f"task {self.task}": self.task is not None,
            f"fix {self.fix}": self.fix != "off",
        }
        return ", ".join(mark for mark, applies in marks.items() if applies)


class SubmissionView(BaseModel):
    """A push that is under way, or that has stopped and needs the person."""

    name: str
    workspace: WorkspaceId
    path: str
    status: Stage | Verdict
    sentence: SentenceField
    """What it is doing, or why it stopped."""
    needs_you: bool
    approval: ApprovalId | None
    output: str | None
    """The last lines of its check."""


@dataclass
class PullViews:
    """Builds the views."""

    followed: FollowedPulls
    submissions: Submissions
    worktrees: Worktrees
    notes: NoteStore

    def pull(self, followed: FollowedPull) -> PullView:
        pull = followed.pull
        path = next((one.path for one in self.worktrees if one.id == followed.worktree), None)
        return PullView(
            name=followed.name,
            workspace=followed.workspace,
            path=path,
            number=pull.number,
            url=pull.url,
            title=pull.title,
            author=pull.author,
            state=pull.status,
            draft=pull.is_draft,
            checks=overall(pull),
            check_runs=[CheckView.model_validate(check, from_attributes=True) for check in pull.checks],
            review=pull.review,
            conflicts=followed.is_open and bool(pull.has_conflicts),
            repository=followed.destination.repository,
            branch=as_line(pull.head_branch),
            base=as_line(pull.base_branch),
            comments=sum(1 for note in self.notes.of(path or "") if note.url and not note.turn),
            task=followed.task,
            fix=_fix_status(followed),
            tries_left=MAX_TRIES - (followed.fixing.tries if followed.fixing else 0),
            needs_you=followed.needs_you and valid(followed.needs_you),
            trouble=followed.trouble and valid(followed.trouble),
        )

    def outstanding(self) -> list[SubmissionView]:
        present = {worktree.id for worktree in self.worktrees}
        chosen = [one for one in self.submissions if one.worktree in present and (one.needs_person or not one.outcome)]
        return list(map(self._submission, chosen))

    def _submission(self, submission: Submission) -> SubmissionView:
        worktree = self.worktrees.with_id(submission.worktree, submission.name)
        place = {"name": worktree.name, "workspace": worktree.workspace, "path": worktree.path}
        state: dict[str, object]
        if outcome := submission.outcome:
            state = {"status": outcome.verdict, "sentence": valid(outcome.sentence), "output": outcome.output}
        else:
            progress = self.submissions.progress[submission]
            output = progress.run.last_lines() if progress.run and not progress.run.has_ended else None
            state = {"status": progress.stage, "sentence": progress.sentence, "output": output}
            state["approval"] = progress.approval
        return SubmissionView.model_validate({"approval": None, "needs_you": submission.needs_person} | place | state)


def _fix_status(followed: FollowedPull) -> FixStatus:
    if followed.fixing is None:
        return "off"
    if followed.fixing.has_stopped:
        return "stopped"
    return "working" if followed.fixing.errand else "on"
