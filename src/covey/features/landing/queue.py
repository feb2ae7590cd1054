"""The landing queue. It takes each entry from its commit to its end, in this host or the next."""

import asyncio
from dataclasses import dataclass, field, replace

from covey.access.approvals.queue import Approval
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError
from covey.base.ids import Sentence, joined
from covey.base.signals import background, until
from covey.features.landing import outcomes
from covey.features.landing.base_mover import BaseMover
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, Outcome, Work
from covey.features.landing.hand_over import FOR_AGENTS, HandOvers
from covey.features.landing.lanes import Lanes, unexpected
from covey.features.landing.merge_preview import MergePreview
from covey.features.landing.preparer import Preparer
from covey.features.landing.removal import LandedRemover
from covey.features.worktrees.commands import WorktreeCommands
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git import interruptible
from covey.git.names import name_list


@dataclass
class LandingQueue:
    """Runs a task for each entry that has not ended."""

    worktrees: Worktrees
    entries: Entries
    preparer: Preparer
    lanes: Lanes
    mover: BaseMover
    hand_overs: HandOvers
    remover: LandedRemover
    commands: WorktreeCommands
    watchers: Watchers
    turns: Turns
    _tasks: dict[Entry, asyncio.Task[None]] = field(default_factory=dict)
    _reasons: dict[Entry, str] = field(default_factory=dict)
    """Why each entry that is being cancelled is."""

    def __post_init__(self) -> None:
        self.worktrees.removed.connect(self._on_removed)

    def resume(self) -> None:
        """Go on with the entries that an earlier host left."""
        for entry in self.entries:
            if not entry.ended:
                self._start(entry, None)

    def add(self, entry: Entry, begun: MergePreview | Outcome | None = None) -> None:
        """Put an entry in the queue, where its worktree must have none.

        `begun` is a fresh preview that has no obstacle, or the outcome that is to be acted on.
        """
        self.entries.add(entry)
        if isinstance(begun, Outcome) and begun.verdict in FOR_AGENTS:
            self.entries.show(entry, "handed over", "It is being handed over.")
        self._start(entry, begun)

    async def cancel(self, entries: list[Entry], why: str) -> None:
        """Take entries out, and wait until they have ended. One whose base is moving already still lands."""
        tasks = [task for entry in entries if (task := self._cancel(entry, why))]
        if tasks:
            await interruptible.despite_cancel(asyncio.wait(tasks))

    async def make_way(self, entry: Entry, newer: Entry) -> None:
        """End an entry so that a newer one can take its place, or let it end if it is landing."""
        if not entry.progress.is_past_cancel:
            await self.cancel([entry], f"a newer finish by {newer.asker.name} took its place")
        await until(lambda: entry.ended or not entry.progress.is_past_cancel, self.entries.changed, timeout=None)

    def _cancel(self, entry: Entry, why: str) -> asyncio.Task[None] | None:
        task = self._tasks.get(entry)
        if task and entry not in self._reasons:
            self._reasons[entry] = why
            # Later, so that a task which has yet to begin does, and records its end.
            asyncio.get_running_loop().call_soon(task.cancel)
        return task

    def _on_removed(self, worktree: Worktree) -> None:
        for entry in list(self._tasks):
            if entry.worktree == worktree.id and entry.progress.stage != "removing":
                self._cancel(entry, "its worktree was removed")

    def _start(self, entry: Entry, begun: MergePreview | Outcome | None) -> None:
        # In a list, so that the task can let go of the preview, which keeps a snapshot on the disk.
        self._tasks[entry] = background(self._run(entry, [begun] if begun else []))

    async def _run(self, entry: Entry, begun: list[MergePreview | Outcome]) -> None:
        try:
            outcome = await self._until_final(entry, begun)
            if outcome.verdict == "merged" and entry in self._reasons:
                late = f"The cancel came when {entry.into} was already moving."
                outcome = replace(outcome, sentence=joined(" ", [late, outcome.sentence]))
            elif outcome.verdict in ("merged", "nothing") and entry.options.remove:
                self.entries.show(entry, "removing", "It has landed, and its worktree is being removed.")
                said, _ = await interruptible.despite_cancel(self.remover.remove(entry))
                outcome = replace(outcome, advice=said)
        except asyncio.CancelledError:
            if entry not in self._reasons:
                raise
            self.hand_overs.withdraw(entry)
            outcome = outcomes.cancelled(entry, self._reasons[entry])
        except CoveyError as error:
            outcome = outcomes.failed(error)
        except Exception as error:
            outcome = outcomes.failed(unexpected(error))
        finally:
            del self._tasks[entry]
            self._reasons.pop(entry, None)
        self.entries.end(entry, outcome)

    async def _until_final(self, entry: Entry, begun: list[MergePreview | Outcome]) -> Outcome:
        if entry.landing:
            with self.lanes.expecting(entry):
                landed, was_cancelled = await interruptible.despite_cancel(self.mover.recover(entry))
            if landed:
                return landed
            if was_cancelled:
                raise asyncio.CancelledError
        while True:
            if entry.turn and entry.outcome:
                if stop := await self.hand_overs.await_turn(entry, entry.turn, entry.outcome):
                    return stop
                entry.turn = None
                entry.snapshot = None
                # Whatever the caller forced, it was not this turn's work.
                entry.options = replace(entry.options, force=False)
            outcome = await self._attempt(entry, begun)
            if not (entry.options.hand_over and outcome.verdict in FOR_AGENTS):
                return outcome
            entry.work = None
            entry.landing = None
            if stop := await self.hand_overs.begin(entry, outcome):
                return stop

    async def _attempt(self, entry: Entry, begun: list[MergePreview | Outcome]) -> Outcome:
        work = entry.work or await self._prepare(entry, begun.pop() if begun else None)
        if isinstance(work, Outcome):
            return work
        if entry.work is None:
            entry.work = work
            self.entries.save(entry)
        await self._await_approval(entry)
        return await self.lanes.land(entry, work)

    async def _prepare(self, entry: Entry, begun: MergePreview | Outcome | None) -> Work | Outcome:
        if begun is None:
            await self._take_current_check(entry)
        while not isinstance(begun, Outcome):
            self.entries.show(entry, "committing", "Its files are being committed.")
            with self.lanes.expecting(entry):
                preview = begun or await self.preparer.preview(entry, approved=True)
                if begun or not self.preparer.turn_in_the_way(entry, preview):
                    obstacle = None if begun else await self.preparer.obstacle(entry, preview)
                    prepared = obstacle or await self.preparer.commit(entry, preview)
                    entry.snapshot = preview.snapshot.commit
                    return prepared
            del preview
            await self._await_rest(entry)
        return begun

    async def _take_current_check(self, entry: Entry) -> None:
        """Use the workspace's check as it is now, since mending that may be why the entry is tried again."""
        if not entry.options.is_check_given:
            check = await self.commands.find(self.worktrees.with_id(entry.worktree, entry.name), "check")
            # The file that names it may only be absent from the branch that the person has checked out.
            if check:
                entry.options = replace(entry.options, check=check)

    async def _await_rest(self, entry: Entry) -> None:
        def is_at_rest() -> bool:
            working = self.preparer.agents.in_turn(self.worktrees.with_id(entry.worktree, entry.name))
            if handles := name_list([pane.handle for pane in working]):
                self.entries.show(entry, "in a turn", f"It waits for the turn of {handles} to end.")
            return not working

        await until(is_at_rest, self.watchers.changed, self.turns.changed, self.preparer.panes.changed, timeout=None)

    async def _await_approval(self, entry: Entry) -> None:
        """Wait for the owner to allow a check that comes from the repository."""

        def show_card(approval: Approval) -> None:
            entry.progress.approval = approval.id
            waits = "The repository's check command waits for the owner, as approval "
            then = "." if entry.options.dry_run else ". The finish goes on once that is allowed."
            self.entries.show(entry, "pending", Sentence(waits, approval.id, then))

        if check := entry.options.check:
            await self.commands.await_approval(self.worktrees.with_id(entry.worktree, entry.name), check, show_card)
            entry.progress.approval = None
