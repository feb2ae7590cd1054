"""Taking a checkpoint as each turn begins and ends, and recording what differs."""

import asyncio
import time
import traceback
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from covey.agents.delivery.turn_gate import TurnGate
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError, StorageError
from covey.base.signals import background, until
from covey.base.text import first_few, valid
from covey.features.checkpoints.archive import Archives
from covey.features.checkpoints.checkpointer import Checkpoint
from covey.features.checkpoints.followed_trees import FollowedTrees
from covey.features.checkpoints.records import TurnRecord, TurnRecords
from covey.features.checkpoints.sealing import seal
from covey.features.checkpoints.unhooked import is_resting
from covey.git.discovery import checkout_of
from covey.git.program import off_loop
from covey.store.settings_file import SettingsFile
from covey.workspace.pane import Pane, PaneRecord
from covey.workspace.panes import Panes

# The longest that a prompt, a hook or an answer waits for a checkpoint. A hook's command gives up after five.
PATIENCE_SECONDS = 3.0
# An agent that does not wait is unlikely to have had its model's answer, and to have changed a file, this soon.
UNHELD_SECONDS = 1.0
# The longest that a question about turns waits for the work on those that have just ended.
SETTLING_SECONDS = 20.0
MAX_TURN_BYTES = 256 << 20
LATE_START = "The checkpoint before the turn came late, so the turn's first changes may be missing."
MISSED_END = "Covey was not running when the turn ended, so later changes may count as the turn's."
TURNED_OFF = "Checkpoints were off (`checkpoints.enabled`)."


@dataclass(frozen=True)
class _Start:
    """The outcome of taking the checkpoint before a turn."""

    time: float
    top: str | None = None
    checkpoint: Checkpoint | None = None
    problem: str | None = None
    is_late: bool = False


@dataclass
class _OpenTurn:
    """A turn whose changes have not been worked out yet."""

    record: TurnRecord
    deadline: float = 0.0
    """The time on the monotonic clock after which nobody waits for its first checkpoint."""
    started: asyncio.Event = field(default_factory=asyncio.Event)
    finishing: asyncio.Task[None] | None = None
    """The task that takes its second checkpoint and works out its changes."""
    second_checkpoint: asyncio.Future[None] = field(default_factory=asyncio.Future)


def _sentence(error: CoveyError | OSError) -> str:
    return valid(str(error) if isinstance(error, CoveyError) else f"A checkpoint could not be written: {error}.")


class Recorder(TurnGate):
    """Records the turns. A checkpoint that fails becomes its turn's `problem`, and never stops the turn."""

    def __init__(
        self,
        turns: Turns,
        records: TurnRecords,
        trees: FollowedTrees,
        archives: Archives,
        panes: Panes,
        watchers: Watchers,
        settings: SettingsFile,
    ) -> None:
        self._turns = turns
        self._records = records
        self._trees = trees
        self._archives = archives
        self._panes = panes
        self._watchers = watchers
        self._settings = settings
        self._open: dict[int, _OpenTurn] = {}
        self._finishing: set[asyncio.Task[None]] = set()
        turns.ended.connect(self.end)

    def resume(self) -> None:
        """Take up the turns that an earlier host began."""
        for record in self._records.unfinished():
            pane = self._panes.get(record.pane)
            is_busy = pane is not None and self._watchers[pane].judgement.state in ("working", "blocked")
            turn = self._turns.open.get(record.id)
            opened = self._open[record.id] = _OpenTurn(record)
            opened.started.set()
            if turn and turn.typed is None:
                self._discard(turn.id)
            elif turn is None or not (is_busy or turn.entered is None):
                opened.record = record.with_caution(MISSED_END) if record.start else record
                if turn is None:
                    self._end(opened)

    async def before_typing(self, pane: Pane, turn: Turn) -> None:
        self.begin(turn, pane.record, PATIENCE_SECONDS)
        await self.before_hook_reply(pane)

    async def before_launch(self, record: PaneRecord) -> Callable[[Turn], None]:
        start = asyncio.create_task(self._take_start(record, PATIENCE_SECONDS))
        await asyncio.wait([start], timeout=PATIENCE_SECONDS)
        return lambda turn: self._begin(turn, record, start, 0)

    async def before_hook_reply(self, pane: Pane) -> None:
        for opened in self._open_in(pane.id):
            if not opened.started.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(opened.started.wait(), opened.deadline - time.monotonic())

    async def before_outcome(self, turn: Turn) -> None:
        self.end(turn)
        if (opened := self._open.get(turn.id)) and opened.finishing:
            enough: list[asyncio.Future[None]] = [opened.finishing]
            if turn.id in self._turns.continued_by_covey:
                # Covey's own next step leaves the files alone for longer than their archive takes.
                enough.append(opened.second_checkpoint)
            await asyncio.wait(enough, timeout=PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)

    def begin(self, turn: Turn, pane: PaneRecord, seconds: float) -> None:
        """Take the checkpoint before a turn. It is late if it takes longer than `seconds`."""
        self._begin(turn, pane, asyncio.create_task(self._take_start(pane, seconds)), seconds)

    def end(self, turn: Turn) -> None:
        """Take the checkpoint after a turn, unless that has been done."""
        if turn.typed is None:
            self._discard(turn.id)
        elif opened := self._open.get(turn.id):
            self._end(opened)

    def caution_open_turns(self, top: str, caution: str) -> None:
        """Note something that has changed a working tree, in the turns whose second checkpoint will show it."""
        for opened in self._open.values():
            if opened.record.top == top and not opened.second_checkpoint.done():
                opened.record = opened.record.with_caution(caution)
                self._records.save_when_possible(opened.record)

    def follow_move(self, old_top: str, new_top: str) -> None:
        """Keep the turns of a working tree with it when it moves."""
        self._records.move(old_top, new_top)
        for opened in self._open.values():
            if opened.record.top == old_top:
                opened.record = replace(opened.record, top=new_top)

    def finish_first(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start work that `settled` waits for."""
        task = background(work)
        self._finishing.add(task)
        task.add_done_callback(self._finishing.discard)
        return task

    async def settled(self) -> None:
        """Wait for the records of the turns that have ended, or are about to since their agents have come to rest."""
        for turn in list(self._turns.open.values()):
            if pane := self._panes.get(turn.pane):
                # A hook or a frame that has just come may not have been judged yet.
                self._watchers[pane].refresh()
        signals = (self._turns.changed, self._watchers.changed)
        await until(
            lambda: not any(map(self._is_ending, self._turns.open.values())), *signals, timeout=PATIENCE_SECONDS
        )
        if self._finishing:
            await asyncio.wait(self._finishing, timeout=SETTLING_SECONDS)

    def _is_ending(self, turn: Turn) -> bool:
        pane = self._panes.get(turn.pane)
        return pane is not None and turn.status != "queued" and is_resting(self._watchers[pane])

    def _open_in(self, pane: int) -> list[_OpenTurn]:
        return [opened for opened in self._open.values() if opened.record.pane == pane and not opened.finishing]

    def _begin(self, turn: Turn, pane: PaneRecord, start: asyncio.Task[_Start], seconds: float) -> None:
        # A pane's next turn can begin while the outcome of its last is still being worked out.
        for earlier in self._open_in(turn.pane):
            self.end(self._turns.get(earlier.record.id))
        record = TurnRecord(turn.id, turn.pane, turn.handle, pane.workspace, time.time())
        opened = self._open[turn.id] = _OpenTurn(record, time.monotonic() + seconds)
        if start.done():
            self._store_start(opened, start)
        else:
            start.add_done_callback(lambda _: self._store_start(opened, start))

    async def _take_start(self, pane: PaneRecord, seconds: float) -> _Start:
        began = time.time()
        if not self._settings.current.checkpoints.enabled:
            return _Start(began, problem=TURNED_OFF)
        if (top := await off_loop(checkout_of, pane.cwd)) is None:
            return _Start(began, problem=valid(f"{pane.cwd} is not in a git repository; `git init` makes one."))
        try:
            _, checkpoint = await self._trees.take(top, pane.workspace)
        except (CoveyError, OSError) as error:
            return _Start(began, top, problem=_sentence(error))
        return _Start(began, top, checkpoint, is_late=time.time() - began > seconds)

    def _store_start(self, opened: _OpenTurn, task: asyncio.Task[_Start]) -> None:
        opened.started.set()
        if task.cancelled() or self._open.get(opened.record.id) is not opened:
            return
        start = task.result()
        record = replace(opened.record, began=start.time, top=start.top, start=start.checkpoint, problem=start.problem)
        opened.record = record.with_caution(LATE_START) if start.is_late else record
        self._records.save_when_possible(opened.record)

    def _discard(self, turn: int) -> None:
        """Forget a turn whose prompt was not typed after all."""
        if self._open.pop(turn, None):
            self._records.remove(turn)

    def _end(self, opened: _OpenTurn) -> None:
        opened.finishing = opened.finishing or self.finish_first(self._finish(opened, time.time()))

    async def _finish(self, opened: _OpenTurn, ended: float) -> None:
        await opened.started.wait()
        try:
            await self._add_changes(opened, ended)
        except (CoveyError, OSError) as error:
            opened.record = replace(opened.record, problem=_sentence(error))
            # Its frames are in a cycle, and would keep the checkpoints' stores on the disk.
            traceback.clear_frames(error.__traceback__)
        finally:
            del self._open[opened.record.id]
        record = opened.record
        self._records.save_when_possible(replace(record, start=None, ended=ended))
        if record.top and record.start:
            background(self._trees.renew(record.top, record.workspace, is_broken=record.problem is not None))

    async def _add_changes(self, opened: _OpenTurn, ended: float) -> None:
        """Take a turn's second checkpoint, and add what differs to its record, which others can change meanwhile."""
        top = opened.record.top
        start = opened.record.start
        if top is None or start is None:
            return
        checkout, after = await self._trees.take(top, opened.record.workspace)
        opened.second_checkpoint.set_result(None)
        with suppress(StorageError):
            if others := self._records.others_during(opened.record, ended):
                opened.record = opened.record.with_caution(
                    f"{first_few(others, 5)} also worked in this folder during the turn, "
                    "so some of its changes may be theirs."
                )
        archive = self._archives[opened.record.id]
        most = min(MAX_TURN_BYTES, int(self._settings.current.checkpoints.megabytes * (1 << 20)))
        changes, cautions = await off_loop(seal, checkout, start, after, archive, most)
        size = await off_loop(archive.size) if changes.commits else 0
        record = opened.record
        opened.record = replace(record, changes=changes, bytes=size, cautions=(*record.cautions, *cautions))
