"""The board: a room's tasks, and the runs and races that take them from a backlog to the base."""

from covey.api.feature import Feature
from covey.api.purposes import Purpose
from covey.features.board import topics
from covey.features.board.agent_panes import AgentPanes
from covey.features.board.attachments import Attachments
from covey.features.board.attempts import Attempts
from covey.features.board.budgets import Budgets
from covey.features.board.clearing import WorktreeClearer
from covey.features.board.conflicts import BoardConflicts
from covey.features.board.decisions import Decisions
from covey.features.board.events import BoardEvents
from covey.features.board.forge_base import ForgeBase
from covey.features.board.handoffs import LimitHandoffs
from covey.features.board.holds import Holds
from covey.features.board.kept_diffs import KeptDiffs
from covey.features.board.needs import BoardNeeds
from covey.features.board.needs_you import BoardCards
from covey.features.board.races import RaceRecords, Races
from covey.features.board.remote.client import FarWorker
from covey.features.board.remote.server import FarBoardServer
from covey.features.board.runner import Runner
from covey.features.board.runs import Runs
from covey.features.board.scheduler import Scheduler
from covey.features.board.steps.checking import CheckingStep
from covey.features.board.steps.ending import EndingStep
from covey.features.board.steps.landing import LandingStep
from covey.features.board.steps.pull_request import PullRequestSteps
from covey.features.board.steps.queue_entries import QueueEntries
from covey.features.board.steps.reviewing import ReviewingStep
from covey.features.board.steps.working import WorkingSteps
from covey.features.board.tools import (
    claiming,
    deciding,
    editing,
    importing,
    listing,
    race,
    results,
    run_control,
    running,
)
from covey.features.board.tools.run_waiting import BoardWaits
from covey.features.board.tools.work_options import WorkPlanner
from covey.features.board.usage import UsageReader
from covey.features.board.views import BoardViews
from covey.features.board.workers import LocalWorker
from covey.features.board.workplaces import Workplaces


def _resume(holds: Holds, scheduler: Scheduler, races: Races, cards: BoardCards) -> None:
    for service in holds, scheduler, races, cards:
        service.resume()


FEATURE = Feature(
    purpose=Purpose.BACKLOG,
    services=[
        Attempts,
        Runs,
        RaceRecords,
        Attachments,
        KeptDiffs,
        UsageReader,
        BoardConflicts,
        AgentPanes,
        WorktreeClearer,
        ForgeBase,
        LimitHandoffs,
        LocalWorker,
        FarWorker,
        FarBoardServer,
        Workplaces,
        QueueEntries,
        WorkingSteps,
        CheckingStep,
        ReviewingStep,
        PullRequestSteps,
        LandingStep,
        EndingStep,
        Runner,
        Holds,
        Budgets,
        Scheduler,
        Decisions,
        Races,
        BoardCards,
        BoardViews,
        BoardWaits,
        WorkPlanner,
        BoardNeeds,
        BoardEvents,
    ],
    tools=[
        listing.ListTasks,
        editing.AddTask,
        listing.ShowTask,
        editing.EditTask,
        editing.MoveTask,
        importing.ImportTasks,
        claiming.ClaimTask,
        claiming.ReleaseTask,
        claiming.FinishTask,
        editing.RemoveTask,
        results.DiffTask,
        results.ReadTaskTranscript,
        run_control.WaitForRun,
        run_control.PauseRun,
        running.RunTasks,
        run_control.ResumeRun,
        deciding.LandTask,
        deciding.RetryTask,
        deciding.CancelTask,
        race.StartRace,
        race.ShowRace,
        race.PickWinner,
    ],
    topics=[topics.BOARDS, topics.TASKS],
    resume=_resume,
)
