"""The answers of `pr NAME`, and the text of its card."""

from typing import Literal, Self

from pydantic import BaseModel, Field

from covey.access.outcomes import RAN, Report
from covey.api.results import Done, Waited
from covey.base.errors import ERRORS_BY_CODE, WAIT_RAN_OUT
from covey.base.hints import advice, use
from covey.base.ids import ApprovalId, Sentence
from covey.base.text import counted, valid
from covey.features.pull_requests.fixing.rules import MAX_TRIES
from covey.features.pull_requests.opening.outcomes import SUCCESSES, Outcome, Verdict
from covey.features.pull_requests.opening.proposal import Proposal
from covey.features.pull_requests.opening.submission import Progress, Submission
from covey.features.pull_requests.views import report_of
from covey.git.names import as_text

LISTED = 100
"""How many commits and files a preview and a card list."""


class Preview(BaseModel):
    """What `pr` would do."""

    title: str
    body: str | None
    """The body of a new pull request. That of an existing one is left as it is."""
    draft: bool
    repository: str
    base: str
    remote: str
    remote_url: str
    branch: str
    commits: list[str]
    """The last commits that would be pushed."""
    more_commits: int
    replaced: list[str]
    """The person's own earlier commits that the push would take off the branch."""
    uncommitted: list[str]
    more_uncommitted: int
    has_news: bool
    check: str | None
    task: int | None
    text: str
    """All of that as the card shows it."""

    @classmethod
    def of(cls, proposal: Proposal) -> Self:
        request = proposal.request
        destination = proposal.push.destination
        existing = proposal.existing
        return cls(
            title=request.title or (existing.title if existing else ""),
            body=request.body,
            draft=bool(existing and existing.is_draft) if request.is_draft is None else request.is_draft,
            repository=destination.repository,
            base=destination.base,
            remote=destination.remote,
            remote_url=proposal.url,
            branch=as_text(destination.branch),
            commits=list(map(str, proposal.commits[-LISTED:])),
            more_commits=max(0, len(proposal.commits) - LISTED),
            replaced=list(map(str, proposal.replaced[-LISTED:])),
            uncommitted=list(map(as_text, proposal.uncommitted[:LISTED])),
            more_uncommitted=max(0, len(proposal.uncommitted) - LISTED),
            has_news=proposal.push.has_news,
            check=request.check.text if request.check else None,
            task=request.task,
            text=described(proposal),
        )


def _listed(heading: str, items: list[str]) -> list[str]:
    more = [f"  and {len(items) - LISTED:,} more"] if len(items) > LISTED else []
    return [heading, *(f"  {as_text(item)}".replace("\n", "\\n") for item in items[:LISTED]), *more] if items else []


def described(proposal: Proposal) -> str:
    """Return a proposal as the card and a plain preview show it. What the caller wrote comes last."""
    request = proposal.request
    destination = proposal.push.destination
    lines = [
        f"Remote: {destination.remote} ({proposal.url})",
        f"Branch: {destination.branch}, into {destination.base} of {destination.repository}",
        *_listed(f"{counted(len(proposal.commits), 'commit')} to push:", list(map(str, proposal.commits))),
        *_listed(f"{counted(len(proposal.uncommitted), 'file')} to commit and push:", proposal.uncommitted),
        *_listed("It replaces these commits of yours on the branch:", list(map(str, proposal.replaced))),
    ]
    if not proposal.push.has_news:
        lines.append("There is nothing to push.")
    lines.append(f"First it runs: {request.check.text}" if request.check else "No check runs.")
    remarks = {
        "It goes ahead even if an agent there is in a turn.": request.force,
        f"These may hold secrets or conflict markers: {', '.join(request.allowed)}": bool(request.allowed),
        "It may publish commits of the local base that have never been pushed.": request.with_base,
        "It is a draft.": request.is_draft is True,
        "It is marked as ready for review.": request.is_draft is False,
        f"Its merge closes task {request.task}.": request.task is not None,
        FIX_SENTENCE: request.fix,
    }
    lines += [remark for remark, applies in remarks.items() if applies]
    written = {"Commit message": request.message, "Title": request.title, "Body": request.body}
    for label, text in written.items():
        if text is not None:
            lines += [f"{label}:", *(f"  {line}" for line in text.split("\n"))]
    return valid("\n".join(lines))


FIX_SENTENCE = (
    f"Failed checks go to its agent, up to {MAX_TRIES} times, and so do comments by people with write access. What the "
    "agent makes of them is pushed without another question."
)


class Submitted(Done, Waited):
    """How a run of `pr` ended, or how it stands."""

    name: str
    status: Verdict | Literal["ready", "which repository", "pending", "running"]
    number: int | None = None
    url: str | None = None
    files: list[str] = Field(default_factory=list)
    """The files that hold conflict markers or a secret."""
    output: str | None = None
    """The end of what a failed check wrote."""
    approval: ApprovalId | None = None
    preview: Preview | None = None
    repositories: list[str] = Field(default_factory=list)
    """The repositories to choose between, when a preview cannot tell."""

    @classmethod
    def previewing(cls, proposal: Proposal) -> Self:
        existing = proposal.existing
        obstacle = proposal.obstacle
        return cls(
            name=proposal.worktree.name,
            status=obstacle.verdict if obstacle else "ready",
            done=valid(obstacle.sentence) if obstacle else "Nothing has been pushed, and no hook or check has run.",
            number=existing.number if existing else None,
            url=existing.url if existing else None,
            files=obstacle.files if obstacle else [],
            preview=Preview.of(proposal),
        )

    @classmethod
    def of(cls, submission: Submission, progress: Progress | None, timed_out: bool = False) -> Self:
        """Return the answer for a submission. The error that stopped it is raised."""
        name = submission.name
        known = {"name": name, "number": submission.number, "url": submission.url}
        if outcome := submission.outcome:
            if outcome.code:
                raise ERRORS_BY_CODE[outcome.code](outcome.sentence)
            ended = {"status": outcome.verdict, "done": valid(outcome.sentence), "files": outcome.files}
            return cls.model_validate(known | ended | {"output": outcome.output})
        progress = progress or Progress()
        done = Sentence(progress.sentence, advice(" ", use("pr wait", name), " waits for the outcome."))
        state = {"status": "pending" if progress.approval else "running", "approval": progress.approval}
        return cls.model_validate(known | state | {"done": done, "timed_out": timed_out})

    def plain(self) -> str:
        return "\n".join(filter(None, (self.preview.text if self.preview else None, self.output, self.done)))

    def source(self) -> str | None:
        return "the check command" if self.output else None

    def exit_code(self) -> int:
        if self.timed_out or self.status == "pending":
            return WAIT_RAN_OUT
        return 0 if self.status in (*SUCCESSES, "ready", "running") else 1

    def report(self) -> Report:
        if self.status in ("ready", "which repository", "pending", "running"):
            return RAN
        return report_of(Outcome(self.status, self.done))
