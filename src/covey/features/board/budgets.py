"""What a run has spent, and whether its budget lets it start more."""

from dataclasses import dataclass, replace

from covey.agents import transcripts
from covey.agents.catalog.definition import Agent
from covey.base.errors import UsageError
from covey.base.signals import background
from covey.features.board.attempts import Attempt, Attempts
from covey.features.board.runs import Run, Runs
from covey.features.board.steps.ending import EndingStep
from covey.features.rooms.tasks import Tasks


def check_countable(agent: Agent) -> None:
    if not (agent.transcript and transcripts.load(agent.transcript).meter):
        raise UsageError(f"{agent.name} does not record its tokens, so no budget can be kept; use another agent.")


def _why_uncounted(attempt: Attempt) -> str | None:
    spent = [one.spending for one in attempt.whole_usage.conversations if one.spending]
    if any(one.cost is None for one in spent):
        return f"task {attempt.task} has used a model with no known price"
    if attempt.changes and not spent:
        return f"no record of task {attempt.task}'s tokens can be found"
    return None


@dataclass
class Budgets:
    """Counts a run's cost whenever a turn or a review has ended. A run with no budget is never counted."""

    runs: Runs
    tasks: Tasks
    attempts: Attempts
    ending: EndingStep

    def __post_init__(self) -> None:
        self._due: dict[Run, set[Attempt]] = {}
        self.attempts.moved.connect(self._on_moved)

    def resume(self) -> None:
        for attempt in self.attempts:
            self._count_soon(attempt)

    def is_counting(self, run: Run) -> bool:
        """Whether a run's cost is out of date, so that nothing may start yet."""
        return run in self._due

    def pause_if_spent(self, run: Run) -> bool:
        """Pause a run that its budget does not let start anything, and return whether that was so."""
        budget = run.options.budget
        if budget is None or run.budget_now is None:
            return False
        if run.spent >= run.budget_now:
            run.budget_stop = "spent"
            why = f"It has spent about ${run.spent:,.2f} of its budget of ${run.budget_now:,.2f}."
            self.runs.pause(run, f"{why} Going on allows ${budget:,.2f} more.")
        elif run.uncounted and not run.accepts_uncounted:
            run.budget_stop = "uncounted"
            why = f"Its budget of ${run.budget_now:,.2f} cannot be kept, since {run.uncounted}."
            self.runs.pause(run, f"{why} Going on counts only the costs that are known.")
        return run.paused is not None

    def go_on(self, run: Run, budget: float | None = None) -> None:
        """Allow what the pause has said that going on allows, or else a new budget for the whole run."""
        if budget is not None:
            run.options = replace(run.options, budget=budget)
            run.raised_budget = None
        elif run.budget_stop == "spent":
            run.raised_budget = run.spent + (run.options.budget or 0)
        run.accepts_uncounted |= run.budget_stop == "uncounted"
        run.budget_stop = None

    def _run_of(self, attempt: Attempt) -> Run | None:
        return None if attempt.is_in_race else self.runs.of(self.tasks.find(attempt.task))

    def _on_moved(self, attempt: Attempt) -> None:
        if attempt.stage != "working":
            self._count_soon(attempt)

    def _count_soon(self, attempt: Attempt) -> None:
        run = self._run_of(attempt)
        if run is None or run.options.budget is None:
            return
        if run not in self._due:
            self._due[run] = set()
            background(self._count(run))
        self._due[run].add(attempt)
        if not attempt.is_busy:
            # Its place is free, and whether that is filled depends on the turns that are under way too.
            others = self.attempts.in_room(run.room)
            self._due[run].update(one for one in others if one.is_busy and self._run_of(one) is run)

    async def _count(self, run: Run) -> None:
        try:
            while self._due[run]:
                attempt = self._due[run].pop()
                if attempt.stage:
                    await self.ending.read_usage(attempt)
                spent = (one.spending for one in attempt.whole_usage.conversations if one.spending)
                run.costs[attempt.id] = max(run.costs.get(attempt.id, 0), sum(one.known_cost for one in spent))
                run.uncounted = run.uncounted or _why_uncounted(attempt)
        finally:
            del self._due[run]
            if run in self.runs:
                self.runs.save(run)
