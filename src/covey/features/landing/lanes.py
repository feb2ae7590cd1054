"""The order within each base's queue: which entries make up the next batch, and taking one out again."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from covey.base.errors import CoveyError, FileError, InternalError
from covey.base.signals import background
from covey.features.landing import outcomes
from covey.features.landing.base_mover import BaseMover
from covey.features.landing.batch import BaseFacts, Batch, Candidate
from covey.features.landing.check import Checks
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, Outcome, Work
from covey.features.worktrees.worktrees import Worktrees
from covey.git import interruptible
from covey.git.names import name_list

_LaneKey = tuple[str, str, str | None]
log = logging.getLogger(__name__)


def unexpected(error: Exception) -> CoveyError:
    """Return the error with which an entry stops after a failure that was not foreseen. Call it while handling that."""
    if isinstance(error, OSError):
        return FileError(
            f"Nothing was merged, because of an error with {error.filename or 'a file'}: {error.strerror}."
        )
    log.exception("A landing failed")
    return InternalError(f"The landing failed inside the host ({type(error).__name__}); see host.log.")


@dataclass
class _Lane:
    """The queue for one base, or for one dry run."""

    waiting: list[Candidate] = field(default_factory=list)
    expected: list[Entry] = field(default_factory=list)
    """The entries whose work is being committed."""
    facts: BaseFacts = field(default_factory=BaseFacts)
    batch: list[Candidate] = field(default_factory=list)
    task: asyncio.Task[None] | None = None

    def expected_by_group(self) -> dict[str, str]:
        groups = {entry.group for entry in self.expected}
        return {group: name_list([one.name for one in self.expected if one.group == group]) for group in groups}


def _key(entry: Entry) -> _LaneKey:
    return entry.repository, entry.target, entry.group if entry.options.dry_run else None


@dataclass
class Lanes:
    """Runs one batch at a time for each base."""

    worktrees: Worktrees
    entries: Entries
    checks: Checks
    mover: BaseMover
    _lanes: dict[_LaneKey, _Lane] = field(default_factory=dict)

    @contextmanager
    def expecting(self, entry: Entry) -> Iterator[None]:
        """Hold back the rest of an entry's group for the length of a block."""
        key = _key(entry)
        lane = self._lanes.setdefault(key, _Lane())
        lane.expected.append(entry)
        try:
            yield
        finally:
            lane.expected.remove(entry)
            # Later, so that this entry has joined by then.
            asyncio.get_running_loop().call_soon(self._advance, key)

    async def land(self, entry: Entry, work: Work) -> Outcome:
        """Wait for an entry's outcome. A cancel ends its check, and is too late only once the base is moving."""
        key = _key(entry)
        lane = self._lanes.setdefault(key, _Lane())
        candidate = Candidate(entry, work)
        lane.waiting.append(candidate)
        self.entries.show(entry, "queued", "It waits its turn.")
        asyncio.get_running_loop().call_soon(self._advance, key)
        try:
            return await asyncio.shield(candidate.outcome)
        except asyncio.CancelledError:
            lane.waiting.remove(candidate)
            if lane.task and candidate in lane.batch and not candidate.outcome.done():
                lane.task.cancel()
                await interruptible.despite_cancel(asyncio.wait([lane.task]))
            if candidate.outcome.done() and candidate.outcome.result().verdict == "merged":
                return candidate.outcome.result()
            raise
        finally:
            if candidate in lane.waiting:
                lane.waiting.remove(candidate)
            self._advance(key)

    def _advance(self, key: _LaneKey) -> None:
        """Start the next batch if one can start, and tell the other entries what they wait for."""
        if (lane := self._lanes.get(key)) is None:
            return
        waiting = sorted((one for one in lane.waiting if not one.outcome.done()), key=lambda one: one.entry.created)
        expected = lane.expected_by_group()
        ready = [one for one in waiting if one.entry.group not in expected]
        if lane.task is None and ready:
            lane.batch = [one for one in ready if self._kind(one.entry) == self._kind(ready[0].entry)]
            for candidate in lane.batch:
                self.entries.show(candidate.entry, "queued", "Its merge is being built.")
            lane.task = background(self._run(lane))
            lane.task.add_done_callback(lambda _: self._after_batch(key, lane))
        ahead = name_list([one.entry.name for one in lane.batch if not one.outcome.done()])
        groups = {one.entry.group for one in lane.batch}
        for entry in (one.entry for one in set(waiting).difference(lane.batch)):
            if others := expected.get(entry.group):
                self.entries.show(entry, "queued", f"It waits for the commit of {others}.")
            elif ahead:
                self.entries.show(entry, "queued", f"It waits behind {ahead}.", entry.group not in groups)
        if not (lane.task or lane.waiting or lane.expected):
            del self._lanes[key]

    def _kind(self, entry: Entry) -> tuple[str | None, int]:
        """Return what entries must share for one run of a check to stand for them all."""
        return entry.check, entry.workspace

    async def _run(self, lane: _Lane) -> None:
        candidates = {one.entry: one for one in lane.batch}
        try:
            await Batch(self.worktrees, self.entries, self.checks, self.mover, lane.facts, candidates).run()
        except Exception as error:
            outcome = outcomes.failed(unexpected(error))
            for candidate in candidates.values():
                candidate.end(outcome)

    def _after_batch(self, key: _LaneKey, lane: _Lane) -> None:
        lane.task = None
        lane.batch = []
        self._advance(key)
