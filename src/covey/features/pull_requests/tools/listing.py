"""`pr list`, `pr show` and `pr log`: what has become of pull requests."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass

from covey.access.policy.policy import Risk
from covey.api.redaction_kinds import Prose
from covey.api.results import Result, table
from covey.api.tool import Call, Plan
from covey.base.errors import NotFoundError
from covey.base.hints import use
from covey.base.ids import Sentence
from covey.base.output_tail import plain_text
from covey.base.text import dated
from covey.features.landing.check_excerpt import useful_part
from covey.features.landing.check_run import CheckLogs
from covey.features.pull_requests.fixing.logs import failures_of
from covey.features.pull_requests.followed import FollowedPull
from covey.features.pull_requests.following.finder import Finder
from covey.features.pull_requests.following.scheduler import Scheduler
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.opening.submission import Submissions
from covey.features.pull_requests.tools.base import FORGE, OnePullArgs, PullsArgs, PullTool
from covey.features.pull_requests.views import PullView, PullViews, SubmissionView
from covey.features.worktrees.worktrees import Worktree

REFRESH_SECONDS = 20
"""How long a listing waits for a forge, before it answers with what was last known."""
LOG_LENGTH = 30_000


@dataclass
class Refresher:
    """Brings pull requests up to date for a caller who asks about them."""

    finder: Finder
    scheduler: Scheduler

    async def refresh(self, worktrees: list[Worktree], workspaces: set[int]) -> list[str]:
        """Return why some pull requests could not be looked for."""
        errors = []
        with suppress(TimeoutError):
            async with asyncio.timeout(REFRESH_SECONDS):
                before = set(self.finder.followed)
                errors = await self.finder.look(worktrees, is_asked=True)
                await self.scheduler.ask_now(workspaces)
                if set(self.finder.followed) - before:
                    # One that has just been found has yet to be asked for its comments.
                    await self.scheduler.ask_now(workspaces)
        return list(dict.fromkeys(map(str, errors)))


def _staleness(followed: list[FollowedPull], asked: float) -> list[str]:
    stale = [one for one in followed if not one.is_settled and one.checked < asked]
    if not stale:
        return []
    reasons = [one.trouble for one in stale if one.trouble] or ["The forge is slow, or its rate limit is being spared."]
    return [f"This is as of {dated(min(one.checked for one in stale), seconds=True)}.", *dict.fromkeys(reasons)]


def _state(view: PullView) -> str:
    return "draft" if view.draft and view.state == "open" else view.state


class PullList(Prose):
    pulls: list[PullView]
    pushes: list[SubmissionView]
    problems: list[str]
    """Why the list may be incomplete or out of date."""

    def plain(self) -> str:
        rows = [
            [one.name, f"#{one.number}", _state(one), one.checks, one.review, one.remarks(), one.title, one.url]
            for one in self.pulls
        ]
        heading = ["NAME", "PR", "STATE", "CHECKS", "REVIEW", "MORE", "TITLE", "URL"]
        cut = ("URL", "TITLE", "MORE")
        lines = [
            table([heading, *rows], cut)
            if rows
            else Sentence("There are no pull requests; ", use("pr", "NAME"), " opens one.")
        ]
        lines += [f"{one.name} needs you. {one.needs_you}" for one in self.pulls if one.needs_you]
        lines += [f"{one.name}: {one.sentence}" for one in self.pushes]
        return "\n".join(filter(None, [*lines, " ".join(self.problems)]))

    def source(self) -> str | None:
        return FORGE if self.pulls else None


class ListPulls(PullTool[PullsArgs, PullList]):
    action = "list"
    summary = "List the worktrees' pull requests, with their checks and reviews."
    positional = ()
    examples = ("pr list",)
    known_as = ("prs", "pulls")

    refresher: Refresher
    views: PullViews

    async def plan(self, call: Call, args: PullsArgs) -> Plan[PullList]:
        workspace = self.resolver.workspace(call, args.workspace)

        async def act() -> PullList:
            asked = time.time()
            worktrees = {one.id: one for one in self.worktrees.of(workspace)}
            workspaces = {workspace.id, *(one.workspace for one in worktrees.values())}
            problems = await self.refresher.refresh(list(worktrees.values()), workspaces)
            chosen = [one for one in self.followed if one.worktree in worktrees or one.workspace == workspace.id]
            paths = {one.path for one in worktrees.values()}
            pushes = [one.model_copy(update={"output": None}) for one in self.views.outstanding() if one.path in paths]
            problems += _staleness(chosen, asked)
            return PullList(pulls=list(map(self.views.pull, chosen)), pushes=pushes, problems=problems)

        return Plan("list the pull requests", act, risk=Risk(elsewhere=call.leaves(workspace.id), reads=True))


class OnePull(PullView, Prose):
    problems: list[str]

    def plain(self) -> str:
        lines = [
            f"#{self.number} {self.title}",
            self.url,
            f"By {self.author}, from {self.branch} into {self.base} of {self.repository}",
            ", ".join(filter(None, (f"State: {_state(self)}", f"review: {self.review}", self.remarks()))),
            table([[one.status, one.name, one.summary] for one in self.check_runs], wrap=True) or "It has no checks.",
        ]
        if self.checks == "failed":
            lines.append(Sentence(use("pr log", self.name), " prints the logs of those that failed."))
        if self.comments:
            lines.append(Sentence(use("review list", worktree=self.name), " shows the comments."))
        if self.needs_you:
            lines.append(f"It needs you. {self.needs_you}")
        return "\n".join(filter(None, [*lines, " ".join(self.problems)]))

    def source(self) -> str | None:
        return FORGE


class ShowPull(PullTool[OnePullArgs, OnePull]):
    action = "show"
    summary = "Show a worktree's pull request, with each of its checks."
    examples = ("pr show cart",)
    known_as = ("checks",)

    refresher: Refresher
    views: PullViews

    async def plan(self, call: Call, args: OnePullArgs) -> Plan[OnePull]:
        worktree = await self.worktree(call, args)

        async def act() -> OnePull:
            asked = time.time()
            problems = await self.refresher.refresh([worktree], {worktree.workspace})
            if problems and self.followed.of(worktree) is None:
                raise NotFoundError(f"No pull request of {worktree.name} is known. {' '.join(problems)}")
            followed = self.pull_of(worktree)
            return OnePull(**vars(self.views.pull(followed)), problems=_staleness([followed], asked))

        return Plan(f"show the pull request of {worktree.name}", act, risk=self.looking(call, worktree))


class FailureLogs(Result):
    name: str
    log: str

    def plain(self) -> str:
        return self.log

    def source(self) -> str | None:
        return "the checks' logs"


class ShowLogs(PullTool[OnePullArgs, FailureLogs]):
    action = "log"
    summary = "Print the log of the check that stopped a push, or else those of the pull request's failed checks."
    examples = ("pr log cart",)

    submissions: Submissions
    logs: CheckLogs
    refresher: Refresher
    forges: Forges

    async def plan(self, call: Call, args: OnePullArgs) -> Plan[FailureLogs]:
        worktree = await self.worktree(call, args)

        async def act() -> FailureLogs:
            return FailureLogs(name=worktree.name, log=await self._own(call, worktree) or await self._forges(worktree))

        return Plan(f"read the logs of the checks of {worktree.name}", act, risk=self.looking(call, worktree))

    async def _own(self, call: Call, worktree: Worktree) -> str | None:
        last = self.submissions.of(worktree)
        if not (last and last.log and last.outcome and last.outcome.verdict == "check failed"):
            return None
        whole = await asyncio.to_thread(self.logs.read, last.log) or b""
        if call.caller.is_owner:
            return plain_text(whole).rstrip()
        return await asyncio.to_thread(useful_part, whole, LOG_LENGTH)

    async def _forges(self, worktree: Worktree) -> str:
        await self.refresher.refresh([worktree], {worktree.workspace})
        followed = self.pull_of(worktree)
        forge = await self.forges.reach(followed.destination.site, await self.worktrees.environment(worktree.workspace))
        failures = await failures_of(followed, forge, LOG_LENGTH)
        if not failures:
            raise NotFoundError(f"No check of {followed.label} has failed.")
        return "\n\n".join(f"=== {failure.check.name}\n{failure.text}" for failure in failures)
