"""Pull requests: opening them, following their checks and reviews, and bringing both back to the agent."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.pull_requests import topics
from covey.features.pull_requests.events import PullEvents
from covey.features.pull_requests.fixing.errands import Errands
from covey.features.pull_requests.fixing.fixer import Fixer
from covey.features.pull_requests.fixing.pusher import FixPusher
from covey.features.pull_requests.followed import FollowedPulls
from covey.features.pull_requests.following.comment_notes import CommentNotes
from covey.features.pull_requests.following.finder import Finder
from covey.features.pull_requests.following.follower import Follower
from covey.features.pull_requests.following.scheduler import Scheduler
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.linked_tasks import LinkedTasks
from covey.features.pull_requests.links import Links
from covey.features.pull_requests.needs import PullNeeds
from covey.features.pull_requests.needs_you import NeedsYou
from covey.features.pull_requests.opening.committer import Committer
from covey.features.pull_requests.opening.describer import Describer
from covey.features.pull_requests.opening.proposal import Proposer
from covey.features.pull_requests.opening.publisher import Publisher
from covey.features.pull_requests.opening.routing import Router
from covey.features.pull_requests.opening.submission import Submissions
from covey.features.pull_requests.opening.submitter import Submitter
from covey.features.pull_requests.references import Projects
from covey.features.pull_requests.tools.checkout import CheckOutPull
from covey.features.pull_requests.tools.fix import FixPull
from covey.features.pull_requests.tools.fork import ForkRepository
from covey.features.pull_requests.tools.listing import ListPulls, Refresher, ShowLogs, ShowPull
from covey.features.pull_requests.tools.open import OpenPull
from covey.features.pull_requests.tools.pushes import CancelPush, WaitForPush
from covey.features.pull_requests.tools.waiting import SubmissionWaits
from covey.features.pull_requests.views import PullViews


def _resume(submitter: Submitter, follower: Follower, finder: Finder, fixer: Fixer, needs_you: NeedsYou) -> None:
    for service in submitter, follower, finder, fixer, needs_you:
        service.resume()


FEATURE = Feature(
    purpose=Purpose.LANDING,
    services=[
        Forges,
        Links,
        Projects,
        FollowedPulls,
        LinkedTasks,
        Submissions,
        Router,
        Describer,
        Proposer,
        Committer,
        Publisher,
        Submitter,
        SubmissionWaits,
        Scheduler,
        CommentNotes,
        Follower,
        Finder,
        Refresher,
        Errands,
        FixPusher,
        Fixer,
        NeedsYou,
        PullViews,
        PullNeeds,
        PullEvents,
    ],
    tools=[
        OpenPull,
        ListPulls,
        ShowPull,
        ShowLogs,
        FixPull,
        WaitForPush,
        CancelPush,
        CheckOutPull,
        ForkRepository,
    ],
    topics=[topics.PULLS, topics.SUBMISSIONS],
    resume=_resume,
)
