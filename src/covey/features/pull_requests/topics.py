"""What the page is sent of pull requests."""

from covey.api.topics import Crossing, Source, Topic, joined
from covey.base.signals import Signal, Throttle
from covey.features.landing.check import Checks
from covey.features.pull_requests.views import PullView, PullViews, SubmissionView

_OUTPUT_SECONDS = 0.2


def _pulls(views: PullViews) -> Source[list[PullView]]:
    """The pull requests that Covey follows."""
    changes = [views.followed.changed, views.notes.changed, views.worktrees.changed]
    return Source(lambda: list(map(views.pull, views.followed)), changes)


def _submissions(views: PullViews, checks: Checks) -> Source[list[SubmissionView]]:
    """The pushes for pull requests that are under way, and those that have stopped and need the person."""
    wrote: Signal[()] = Signal()
    throttle = Throttle(wrote.emit)
    checks.wrote.connect(lambda: throttle.ask(_OUTPUT_SECONDS))
    return Source(views.outstanding, [views.submissions.changed, views.worktrees.changed, wrote])


PULLS = Topic[list[PullView]]("pulls", _pulls, crossing=Crossing([], joined, shortens=True))
SUBMISSIONS = Topic[list[SubmissionView]]("submissions", _submissions, crossing=Crossing([], joined, shortens=True))
