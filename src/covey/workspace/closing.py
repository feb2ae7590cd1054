"""Closing panes, and bringing panes back: for a short while after that, or after a reboot."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter

from covey.base.errors import CoveyError, NotFoundError, WrongStateError
from covey.base.shielding import shielded
from covey.base.signals import Signal, Throttle, background, until
from covey.store.database import Database
from covey.workspace.names import answers_to
from covey.workspace.pane import AnyPane, Pane, PaneRecord
from covey.workspace.panes import Panes
from covey.workspace.programs import Program, Programs
from covey.workspace.tabs import Tab, Tabs

UNDO_SECONDS = 300.0
UNDO_COUNT = 64
HISTORY_LINES = 1000
BACK_ASLEEP = "This agent is asleep. A key or a prompt resumes its conversation.\r\n"
log = logging.getLogger(__name__)
Relaunch = Callable[[PaneRecord], Awaitable[tuple[PaneRecord, Program]]]


@dataclass(frozen=True)
class StoredClose:
    """What is on disk of a closed pane. An editor's unsaved text is in it."""

    id: int
    record: PaneRecord
    tab: Tab | None
    at: float


_STORED = TypeAdapter(list[StoredClose])


class Closed(AnyPane):
    """A pane that was closed lately, and can still be brought back."""

    def __init__(self, kept: StoredClose, running: Pane | None = None) -> None:
        super().__init__(kept.id, kept.record)
        self.kept = kept
        self.running = running
        """The pane as it was, until its program is told to end."""
        self.history = ""
        self.ended: asyncio.Task[None] | None = None


class Closer:
    """Closes panes, ends their programs, and keeps the recent ones for undo."""

    def __init__(self, panes: Panes, programs: Programs, tabs: Tabs, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self.gone: Signal[int] = Signal()
        """The pane with this id has closed for good."""
        self.recent = list(map(Closed, _STORED.validate_python(database.fact("closed") or [])))
        """The panes that can be brought back. The one closed last comes last."""
        self.returns_asleep: Callable[[PaneRecord], Awaitable[bool]] | None = None
        """A function that says whether a dormant pane comes back without its program."""
        self._panes = panes
        self._programs = programs
        self._tabs = tabs
        self._database = database
        self._ending: dict[asyncio.Task[None], asyncio.Event] = {}
        self._undoing = asyncio.Lock()
        self._returning: int | None = None
        self._expiry = Throttle(self._expire)
        panes.opened.connect(self._close_at_end)
        # Later, since by then a pane that is closed here is among the recent ones.
        panes.forgotten.connect(lambda number, _: asyncio.get_running_loop().call_soon(self._check_gone, number))
        self._schedule_expiry()

    def _close_at_end(self, pane: Pane) -> None:
        async def watch() -> None:
            await until(lambda: pane.ended, pane.changed, timeout=None)
            if not pane.closed:
                await self.close([pane])

        if pane.record.closes:
            background(watch())

    async def close(self, panes: Iterable[AnyPane], grace: float = 0, tab: int | None = None) -> None:
        """Close panes, and return once all their processes have ended. With `grace`, they run on unseen that long.

        `tab` is closed with them. A linked pane only leaves its tab.
        """
        entries = []
        try:
            for pane in [pane for pane in panes if not pane.closed]:
                if pane.record.address:
                    self._tabs.take_out(pane.id)
                else:
                    kept = StoredClose(pane.id, pane.record, self._tabs.holding(pane.id), time.time())
                    entries.append(Closed(kept, pane if isinstance(pane, Pane) else None))
                    self._panes.forget(pane.id)
            if tab is not None:
                self._tabs.remove(tab)
        finally:
            # Should the disk fill half-way, nothing else would end the programs of the panes that have gone.
            ended = self._start_ending([entry for entry in entries if entry.id not in self._panes.by_id], grace)
        if not grace:
            await shielded(ended, "the panes were closed")

    def _start_ending(self, entries: list[Closed], grace: float) -> asyncio.Task[None]:
        cut_short = asyncio.Event()
        ended = background(self._end(entries, cut_short, grace))
        self._ending[ended] = cut_short
        ended.add_done_callback(self._ending.pop)
        for entry in entries:
            entry.ended = ended
        self._set_recent([*self.recent, *entries][-UNDO_COUNT:])
        return ended

    async def _end(self, entries: list[Closed], cut_short: asyncio.Event, grace: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(cut_short.wait(), grace)
        panes = []
        for entry in entries:
            if pane := entry.running:
                entry.running = None
                entry.history = pane.terminal.screen.tail(HISTORY_LINES)[0]
                panes.append(pane)
        if panes:
            await self._programs.end(panes)

    async def end_now(self, entry: Closed) -> None:
        """Cut short a closed pane's grace, and wait until its program has ended."""
        if entry.ended and (cut_short := self._ending.get(entry.ended)):
            cut_short.set()
            await asyncio.shield(entry.ended)

    async def finish(self) -> None:
        """Cut short every grace, and wait until those programs have ended."""
        for cut_short in self._ending.values():
            cut_short.set()
        await asyncio.gather(*self._ending)

    def _drop(self, entries: list[Closed]) -> None:
        self._set_recent([entry for entry in self.recent if entry not in entries])

    def _set_recent(self, entries: list[Closed]) -> None:
        before = set(self.recent)
        self.recent = entries
        self._database.write_behind.add(self._store)
        self._schedule_expiry()
        self.changed.emit()
        for entry in before.difference(entries):
            self._check_gone(entry.id)

    def _schedule_expiry(self) -> None:
        self._expiry.cancel()
        if self.recent:
            self._expiry.ask(self.recent[0].kept.at + UNDO_SECONDS - time.time())

    def _expire(self) -> None:
        # The timer and the clock may disagree, and it was set for the oldest.
        due = max(self.recent[0].kept.at, time.time() - UNDO_SECONDS)
        self._set_recent([entry for entry in self.recent if entry.kept.at > due])

    def _check_gone(self, number: int) -> None:
        can_return = number == self._returning or any(entry.id == number for entry in self.recent)
        if not can_return and number not in self._panes.by_id:
            self.gone.emit(number)

    def _store(self) -> None:
        self._database.set_fact("closed", _STORED.dump_python([entry.kept for entry in self.recent], mode="json"))

    def forget_workspace(self, workspace: int) -> None:
        self._drop([entry for entry in self.recent if entry.record.workspace == workspace])

    def find(self, address: str) -> Closed:
        for entry in reversed(self.recent):
            if answers_to(address, entry.id, entry.handle, entry.generated_handle):
                return entry
        raise NotFoundError(f"No pane {address!r} was closed in the last {UNDO_SECONDS / 60:g} minutes.")

    async def undo(self, entry: Closed, relaunch: Relaunch) -> AnyPane:
        """Bring a closed pane back.

        Within its grace a pane comes back as it was. Later it gets its text and a new shell or agent.
        """
        return await shielded(self._undo(entry, relaunch), "the close was undone")

    async def _undo(self, entry: Closed, relaunch: Relaunch) -> AnyPane:
        async with self._undoing:
            if entry not in self.recent or entry.id in self._panes.by_id:
                raise WrongStateError(f"{entry.handle} can no longer be brought back.")
            # Its time may run out while its program starts.
            self._returning = entry.id
            try:
                return await self._bring_back(entry, relaunch)
            finally:
                self._returning = None
                self._check_gone(entry.id)

    async def _bring_back(self, entry: Closed, relaunch: Relaunch) -> AnyPane:
        if entry.running:
            pane: AnyPane = self._programs.reattach(entry.running)
        elif entry.record.kind == "terminal":
            if entry.ended:
                await entry.ended
            pane = await self._programs.start(entry.id, *await relaunch(entry.record), entry.history)
        else:
            pane = AnyPane(entry.id, entry.record)
        if entry.kept.tab:
            self._tabs.put_back(entry.id, entry.kept.tab)
        self._panes.bring_back(pane)
        # Only now, so that the program still ends with its grace if the pane could not be stored.
        entry.running = None
        self._drop([entry])
        return pane

    async def wake_dormant(self, relaunch: Relaunch) -> None:
        """Start a program in each pane that a reboot or `covey stop` left without one."""
        for number in list(self._panes.dormant):
            record = self._panes.dormant.pop(number, None)
            if record and record.closes:
                self._panes.forget(number)
            elif record:
                try:
                    if self.returns_asleep and await self.returns_asleep(record):
                        pane = self._programs.sleeper(number, record, text=BACK_ASLEEP)
                    else:
                        pane = await self._programs.start(number, *await relaunch(record))
                    self._panes.bring_back(pane)
                except CoveyError as error:
                    log.warning("Pane %d did not come back, and will be tried at the next start: %s", number, error)
                    self._panes.dormant[number] = record
