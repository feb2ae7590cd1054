"""Keeping each followed pull request up to date, and doing what follows from its merge."""

from dataclasses import dataclass, field
from functools import partial

from covey.base.errors import CoveyError, NotFoundError, NotInstalledError, NotSignedInError
from covey.features.notifications.alerts import Alerts
from covey.features.pull_requests.followed import SENDER, FollowedPull, FollowedPulls
from covey.features.pull_requests.following.comment_notes import CommentNotes
from covey.features.pull_requests.following.scheduler import Answers, Scheduler, Watch
from covey.features.pull_requests.forges.interface import Forge, Pull
from covey.features.pull_requests.linked_tasks import LinkedTasks
from covey.features.pull_requests.links import Links
from covey.features.worktrees.worktrees import Worktrees

_LASTING_ERRORS = (NotInstalledError, NotSignedInError, NotFoundError)


@dataclass
class Follower:
    """Keeps a watch for each pull request that has not been settled."""

    followed: FollowedPulls
    scheduler: Scheduler
    comments: CommentNotes
    links: Links
    tasks: LinkedTasks
    worktrees: Worktrees
    alerts: Alerts
    _watched: dict[FollowedPull, tuple[int, str]] = field(default_factory=dict)
    """The workspace and the last commit of each, when its watch was made."""

    def resume(self) -> None:
        self.followed.changed.connect(self._update_watches)
        self._update_watches()

    def _update_watches(self) -> None:
        wanted = {one: (one.workspace, one.pull.head) for one in self.followed if not one.is_settled}
        for followed in self._watched.keys() - wanted.keys():
            self.scheduler.unwatch(followed)
        for followed, facts in wanted.items():
            if self._watched.get(followed) != facts:
                handlers = partial(self._on_answers, followed), partial(self._on_error, followed)
                watch = Watch(followed.destination.site, followed.workspace, [followed.question], *handlers)
                self.scheduler.watch(followed, watch)
        self._watched = wanted

    async def _on_answers(self, followed: FollowedPull, forge: Forge, answers: Answers, asked: float) -> bool:
        pull = answers[followed.question]
        if pull is None:
            where = followed.destination
            raise NotFoundError(f"{where.site.host} no longer shows #{followed.pull.number} of {where.repository}.")
        if asked < followed.checked:
            # A push has overtaken the question.
            return False
        before = followed.pull
        is_news = self.followed.update(followed, pull)
        if not followed.is_open:
            await self.settle(followed)
        elif followed.worktree:
            self._tell_of_changes(followed, before)
            is_news |= await self.comments.bring_in(followed, forge)
        return is_news

    def _on_error(self, followed: FollowedPull, error: CoveyError) -> None:
        if followed.trouble != str(error):
            followed.trouble = str(error)
            # The person relies on a fix, or on a task being closed, and time alone will not mend these.
            if isinstance(error, _LASTING_ERRORS) and (followed.fixing or followed.task) and not followed.needs_you:
                followed.needs_you = followed.trouble
            self.followed.save(followed)

    def _tell_of_changes(self, followed: FollowedPull, before: Pull) -> None:
        pull = followed.pull
        if followed.is_for_review:
            return
        if pull.has_conflicts and not before.has_conflicts:
            self.alerts.tell_owner(SENDER, f"{followed.label} conflicts with {pull.base_branch}.")
        if pull.review == "approved" != before.review:
            self.alerts.tell_owner(SENDER, f"{followed.label} was approved.")

    async def settle(self, followed: FollowedPull) -> None:
        """Do what follows from the end of a pull request, unless that is open or this has been done."""
        pull = followed.pull
        said = [f"{followed.label} was {pull.status}."]
        if pull.status == "merged" and followed.worktree:
            worktree = self.followed.worktree_of(followed)
            self.worktrees.update(worktree, merged_on_forge=pull.head)
            # Without that commit the worktree only counts as unmerged, which loses nothing.
            await self.links.fetch_quietly(worktree, followed)
            said.append(f"`worktree remove {followed.name}` removes its worktree.")
        if followed.is_open or followed.is_settled:
            return
        if task := self.tasks.settle(followed):
            said.insert(1, f"Task {task.id} is done.")
        followed.is_settled = True
        followed.fixing = None
        self.followed.save(followed)
        if followed.worktree is None:
            self.followed.remove(followed)
        self.alerts.tell_owner(SENDER, " ".join(said))
