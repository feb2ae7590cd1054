"""One round of a base's queue: stack some entries, check the stack, and land as much of it as passes.

The base only ever moves to a commit whose exact tree has passed the check.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from covey.base.errors import BusyError, CoveyError, NotFoundError
from covey.features.landing import outcomes
from covey.features.landing.base_mover import BaseMover, CannotLand, Layer
from covey.features.landing.bisection import find_culprit
from covey.features.landing.check import Checks
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, Outcome, Work
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import base_branch, interruptible, strategies
from covey.git.names import name_list
from covey.git.program import Git, off_loop

MAX_ATTEMPTS = 5
"""How often an entry's merge is built and checked while others keep moving the base."""


@dataclass(eq=False)
class Candidate:
    """An entry whose work is committed, and which waits for a batch to give it an outcome."""

    entry: Entry
    work: Work
    outcome: asyncio.Future[Outcome] = field(default_factory=asyncio.Future)
    attempts: int = 0

    def end(self, outcome: Outcome) -> None:
        if not self.outcome.done():
            self.outcome.set_result(outcome)


@dataclass
class BaseFacts:
    """What a queue has learnt of its base from one batch to the next."""

    rehearsed_tip: str | None = None
    """Where a dry run would have moved the base to."""
    stacked_copies: dict[str, str] = field(default_factory=dict)
    """The commits that have been squashed or rebased into a stack, each with its layer's commit."""
    last_culprit_on: tuple[str, str | None] | None = None
    """The commit beneath the last culprit, with the check that it failed."""
    fails_alone: bool | None = None
    """Whether that commit fails that check by itself, once this has been tried."""


@dataclass
class Batch:
    """Lands some candidates that share a check. It ends at least one of them, or counts an attempt against it."""

    worktrees: Worktrees
    entries: Entries
    checks: Checks
    mover: BaseMover
    facts: BaseFacts
    candidates: dict[Entry, Candidate]
    _landed: int = 0
    """How many layers of the stack are on the base."""
    _failure: tuple[Outcome, str | None] | None = None
    """The outcome of the last check that failed, with its log."""

    async def run(self) -> None:
        first = next(iter(self.candidates))
        try:
            stack = await self._stack(await self._tip(first))
            if stack and (culprit := await find_culprit(stack, self._check_and_land)) is not None:
                await self._blame(stack[culprit])
        except CannotLand as refusal:
            for entry, error in refusal.errors.items():
                self.candidates[entry].end(outcomes.failed(error))
        except base_branch.BaseMoved:
            self._count_attempt()
        except CoveyError as error:
            if unended := [one for one in self.candidates.values() if not one.outcome.done()]:
                unended[0].end(outcomes.failed(error))

    def _worktree(self, entry: Entry) -> Worktree:
        return self.worktrees.with_id(entry.worktree, entry.name)

    async def _git(self, entry: Entry) -> Git:
        return (await self.worktrees.existing(self._worktree(entry))).git

    async def _tip(self, entry: Entry) -> str:
        tip = self.facts.rehearsed_tip or await off_loop(base_branch.tip_of, await self._git(entry), entry.target)
        if not tip:
            raise NotFoundError(f"The branch {entry.into} has been deleted, so nothing was merged.")
        return tip

    async def _stack(self, tip: str) -> list[Layer]:
        stack: list[Layer] = []
        for entry, candidate in self.candidates.items():
            # On a base that fails by itself every stack would, and bisecting would only waste runs.
            if stack and self.facts.fails_alone and self.facts.last_culprit_on == (tip, entry.check):
                break
            try:
                layer = await self._layer(candidate, stack[-1].commit if stack else tip)
            except CoveyError as error:
                candidate.end(outcomes.failed(error))
                continue
            if isinstance(layer, Layer):
                stack.append(layer)
            elif stack:
                ahead = name_list([one.entry.name for one in stack])
                self.entries.show(entry, "queued", f"It overlaps with {ahead}, and waits to see what lands.")
            else:
                candidate.end(layer)
        return stack

    async def _layer(self, candidate: Candidate, below: str) -> Layer | Outcome:
        entry = candidate.entry
        work = candidate.work
        built = await off_loop(
            strategies.build,
            await self._git(entry),
            entry.options.strategy,
            below,
            work.commits.commit,
            work.message,
            replayed={**self.mover.replayed.all, **self.facts.stacked_copies},
            signed=not entry.options.dry_run,
        )
        if built.commit is None:
            return outcomes.conflict(entry, built.conflicts) if built.conflicts else outcomes.nothing(entry)
        if work.has_merge_hook and built.commit != work.commits.commit:
            await self.checks.run_merge_hook(built.commit, self._worktree(entry))
        self.facts.stacked_copies |= dict.fromkeys(built.copied, built.commit)
        return Layer(entry, work, below, built.commit, built.copied)

    async def _check_and_land(self, part: Sequence[Layer]) -> bool:
        layers = part[self._landed :]
        if failure := await self._check(layers):
            self._failure = failure, layers[-1].entry.log
            return False
        await interruptible.completed(self._land(layers))
        self._landed = len(part)
        return True

    async def _check(self, layers: Sequence[Layer]) -> Outcome | None:
        """Check the top of some layers. Return the outcome that its entry gets, should it prove to be the culprit."""
        top = layers[-1]
        if (check := top.entry.options.check) is None:
            return None
        names = name_list([layer.entry.name for layer in layers])
        run = self.checks.new_run(f"Checking {names} on {top.entry.into}: {check.text}")
        for entry in self.candidates:
            if entry.progress.stage == "checking":
                self.entries.show(entry, "queued", "Its stack failed the check, and the culprit is being looked for.")
        for layer in layers:
            layer.entry.progress.run = run
            layer.entry.log = run.log
            others = name_list([other.entry.name for other in layers if other is not layer])
            self.entries.show(
                layer.entry, "checking", f"Its check runs, with {others}." if others else "Its check runs."
            )
        try:
            ran = await self.checks.run(run, check, top.commit, self._worktree(top.entry))
        except CoveyError as error:
            return outcomes.failed(error)
        if ran is None:
            return None
        is_behind = not await off_loop((await self._git(top.entry)).is_ancestor, top.below, top.work.commits.commit)
        return outcomes.check_failed(top.entry, ran, is_behind)

    async def _land(self, layers: Sequence[Layer]) -> None:
        if layers[0].entry.options.dry_run:
            self.facts.rehearsed_tip = layers[-1].commit
            results = [outcomes.passed_dry_run(layer.entry) for layer in layers]
        else:
            results = await self.mover.land(layers)
        for layer, outcome in zip(layers, results, strict=True):
            self.candidates[layer.entry].end(outcome)

    async def _blame(self, culprit: Layer) -> None:
        entry = culprit.entry
        if self._failure:
            outcome, entry.log = self._failure
            if outcome.verdict == "check failed" and await self._base_fails_alone(culprit):
                outcome = replace(outcome, sentence=f"{outcome.sentence} {entry.into} fails it by itself too.")
            self.candidates[entry].end(outcome)

    async def _base_fails_alone(self, culprit: Layer) -> bool:
        """Whether the base is known to fail the check. That is tried when a second entry fails on one commit."""
        entry = culprit.entry
        facts = self.facts
        if facts.last_culprit_on != (culprit.below, entry.check):
            facts.last_culprit_on = culprit.below, entry.check
            facts.fails_alone = None
        elif facts.fails_alone is None and (check := entry.options.check):
            entry.progress.run = self.checks.new_run(f"Checking {entry.into} by itself: {check.text}")
            self.entries.show(entry, "checking", f"Its check failed, so {entry.into} is checked by itself.")
            ran = await self.checks.run(entry.progress.run, check, culprit.below, self._worktree(entry))
            facts.fails_alone = ran is not None
        return bool(facts.fails_alone)

    def _count_attempt(self) -> None:
        for entry, candidate in self.candidates.items():
            candidate.attempts += 1
            if candidate.attempts >= MAX_ATTEMPTS:
                error = BusyError(
                    f"{entry.into} moved during each of {MAX_ATTEMPTS} checks, so nothing was merged; "
                    "finish again when it is quieter."
                )
                candidate.end(outcomes.failed(error))
