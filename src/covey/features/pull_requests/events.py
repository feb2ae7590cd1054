"""The events of pull requests, and of the pushes for them."""

from covey.features.events.event import Event
from covey.features.events.log import EventLog
from covey.features.events.readers import in_workspace
from covey.features.pull_requests.followed import FollowedPull, FollowedPulls, overall
from covey.features.pull_requests.forges.interface import PullStatus, ReviewStatus
from covey.features.pull_requests.opening.outcomes import Verdict
from covey.features.pull_requests.opening.submission import Submission, Submissions
from covey.features.worktrees.worktrees import Worktrees


class PullEvent(Event):
    tool = "diff"

    workspace: int
    worktree: str


class PullChanged(PullEvent):
    """Covey has begun to follow a pull request, or one of these fields has changed."""

    kind = "pull_request.changed"

    number: int
    url: str
    state: PullStatus
    draft: bool
    head: str
    checks: str
    review: ReviewStatus
    conflicts: bool


class PushEnded(PullEvent):
    """A push has opened or updated a pull request, or has stopped."""

    kind = "pull_request.push"

    status: Verdict
    number: int | None
    text: str


def _standing_of(followed: FollowedPull) -> PullChanged:
    pull = followed.pull
    return PullChanged(
        workspace=followed.workspace,
        worktree=followed.name,
        number=pull.number,
        url=pull.url,
        state=pull.status,
        draft=pull.is_draft,
        head=pull.head,
        checks=overall(pull),
        review=pull.review,
        conflicts=followed.is_open and bool(pull.has_conflicts),
    )


def _subject(event: PullChanged) -> str:
    return f"{event.url} in {event.worktree}"


class PullEvents:
    """Records the pull requests and their pushes, for their workspaces."""

    def __init__(self, log: EventLog, followed: FollowedPulls, submissions: Submissions, worktrees: Worktrees) -> None:
        self._log = log
        self._followed = followed
        self._worktrees = worktrees
        latest = (PullChanged(workspace=one["workspace"], **one["details"]) for one, _ in log.standing(PullChanged))
        self._known = {_subject(event): event for event in latest}
        self._on_changed()
        followed.changed.connect(self._on_changed)
        submissions.ended.connect(self._on_push_ended)

    def _on_changed(self) -> None:
        before = self._known
        self._known = {_subject(event): event for event in map(_standing_of, self._followed)}
        for subject, event in self._known.items():
            if subject not in before or vars(before[subject]) != vars(event):
                self._log.record(event, [in_workspace(event.workspace)], subject)

    def _on_push_ended(self, push: Submission) -> None:
        workspace = next((one.workspace for one in self._worktrees if one.id == push.worktree), None)
        if (outcome := push.outcome) and workspace:
            event = PushEnded(
                workspace=workspace,
                worktree=push.name,
                status=outcome.verdict,
                number=push.number,
                text=outcome.sentence,
            )
            self._log.record(event, [in_workspace(workspace)])
