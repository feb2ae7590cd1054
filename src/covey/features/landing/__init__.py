"""Landing worktrees on their base: the queue, its checks, and finding the worktrees that break together."""

import os

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.base.signals import background
from covey.features.landing import topics
from covey.features.landing.admission import Admission
from covey.features.landing.base_mover import BaseMover
from covey.features.landing.break_watch import BreakWatch
from covey.features.landing.breaks import Breaks
from covey.features.landing.check import Checks
from covey.features.landing.check_run import CheckLogs
from covey.features.landing.entries import Entries
from covey.features.landing.events import LandingEvents
from covey.features.landing.following import Following
from covey.features.landing.hand_over import HandOvers
from covey.features.landing.lanes import Lanes
from covey.features.landing.needs import LandingNeeds
from covey.features.landing.preparer import Preparer
from covey.features.landing.queue import LandingQueue
from covey.features.landing.removal import LandedRemover
from covey.features.landing.scratch_folders import ScratchFolders
from covey.features.landing.tools.finish import Finish
from covey.features.landing.tools.landing_plans import LandingPlans
from covey.features.landing.tools.queue_plans import QueuePlans
from covey.features.landing.unattended import UnattendedEntries
from covey.home import Home


def _scratch_folders(home: Home) -> ScratchFolders:
    return ScratchFolders(os.path.join(home.state, "checks"))


def _check_logs(home: Home) -> CheckLogs:
    return CheckLogs(os.path.join(home.state, "check-logs"))


def _resume(folders: ScratchFolders, queue: LandingQueue, unattended: UnattendedEntries, watch: BreakWatch) -> None:
    background(folders.sweep(folders.leftovers()))
    queue.resume()
    unattended.tell()
    watch.follow_switches()


FEATURE = Feature(
    purpose=Purpose.LANDING,
    services=[
        _scratch_folders,
        _check_logs,
        Entries,
        Checks,
        Preparer,
        BaseMover,
        Lanes,
        HandOvers,
        LandedRemover,
        LandingQueue,
        Admission,
        Following,
        UnattendedEntries,
        LandingPlans,
        QueuePlans,
        Breaks,
        BreakWatch,
        LandingNeeds,
        LandingEvents,
    ],
    tools=[Finish],
    topics=[topics.LANDINGS, topics.CHECK_OUTPUTS],
    resume=_resume,
)
