"""The pushes that have stopped and the pull requests that wait for the person, as needs."""

from collections.abc import Iterator
from dataclasses import dataclass

from covey.access.approvals.queue import Approvals
from covey.api.topics import AnySignal
from covey.base.ids import worded
from covey.base.readers import PAGE
from covey.features.needs.needs import NeedSource, notice_cards
from covey.features.needs.views import NeedView, detail_line
from covey.features.pull_requests.followed import FollowedPulls
from covey.features.pull_requests.opening.submission import Submissions
from covey.features.worktrees.worktrees import Worktrees


@dataclass
class PullNeeds(NeedSource):
    """Lists each with its card. Neither keeps the time at which it stopped, so that is the card's."""

    followed: FollowedPulls
    submissions: Submissions
    worktrees: Worktrees
    approvals: Approvals

    def need_changes(self) -> list[AnySignal]:
        return [self.followed.changed, self.submissions.changed, self.worktrees.changed]

    def needs(self) -> Iterator[NeedView]:
        cards = notice_cards(self.approvals)
        worktrees = {one.id: one for one in self.worktrees}
        for push in self.submissions:
            if push.needs_person and push.outcome and (worktree := worktrees.get(push.worktree)):
                card = cards.get(("submission", push.id))
                yield NeedView(
                    id=f"push-{push.id}",
                    kind="pull_request",
                    title=worktree.name,
                    detail=detail_line(f"Its push has stopped. {worded(push.outcome.sentence, PAGE)}"),
                    since=card.created if card else worktree.created,
                    approval=card.id if card else None,
                    worktree=worktree.name,
                    workspace=worktree.workspace,
                )
        for followed in self.followed:
            if followed.needs_you:
                card = cards.get(("pull", followed.id, followed.pull.head))
                yield NeedView(
                    id=f"pull-{followed.id}",
                    kind="pull_request",
                    title=followed.label,
                    detail=detail_line(worded(followed.needs_you, PAGE)),
                    since=card.created if card else followed.checked,
                    approval=card.id if card else None,
                    task=followed.task,
                    worktree=followed.name if followed.worktree else None,
                    workspace=followed.workspace,
                )
