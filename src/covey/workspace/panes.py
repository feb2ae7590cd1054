"""All panes: opening, finding, changing and closing them, and taking them over from an earlier host."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from covey.base.errors import (
    AlreadyExistsError,
    CoveyError,
    LimitError,
    NotFoundError,
    StorageError,
    UnsupportedError,
    WrongStateError,
)
from covey.base.hints import advised, use
from covey.base.ids import Sentence
from covey.base.shielding import shielded
from covey.base.signals import Signal
from covey.store.database import Database
from covey.workspace.linked_panes import LinkedPane, PaneSource
from covey.workspace.names import answers_to
from covey.workspace.pane import AnyPane, Pane, PaneRecord
from covey.workspace.pane_rows import record_columns, stored_records
from covey.workspace.programs import Program, Programs, own_terminal
from covey.workspace.tabs import Place, Tabs

MAX_PANES = 1000


class UnknownPaneError(NotFoundError):
    """No pane has the id or the handle that a request gives."""

    def __init__(self, address: str) -> None:
        self.address = address
        self.fact = f"There is no pane {address!r}"
        super().__init__(advised(self.fact, use("panes"), " lists them"))


class Panes:
    """The open panes. Iterating, `get`, `find`, `opened` and `closed` are about terminals; `by_id` has every kind."""

    def __init__(self, database: Database, programs: Programs, tabs: Tabs) -> None:
        self.opened: Signal[Pane] = Signal()
        self.closed: Signal[Pane] = Signal()
        self.forgotten: Signal[int, str] = Signal()
        """The pane with this id and handle has gone from the disk too, as it does not when Covey stops."""
        self.changed: Signal[()] = Signal()
        self.by_id: dict[int, AnyPane] = {}
        self.dormant: dict[int, PaneRecord] = {}
        """Terminals that are on disk and have no program, as after a reboot."""
        self.sources: dict[str, PaneSource] = {}
        """The sources of linked panes, by the prefix of their addresses."""
        self._database = database
        self._programs = programs
        self._tabs = tabs
        # Two panes asked for at once must not both get one name.
        self._opening = asyncio.Lock()

    def take_over(self) -> None:
        """Adopt the panes that outlived the last host, and finish closing any that it was closing."""
        records = stored_records(self._database)
        screens = {row["id"]: row["screen"] for row in self._database.load("sleeping_panes")}
        for number, record in list(records.items()):
            if record.address:
                source = self.source_of(record.address)
                if source and (linked := source.revive(number, record)):
                    self.adopt(linked)
                else:
                    self._delete(number)
                if not (number in self.by_id and self._tabs.holding(number)):
                    del records[number]
            elif record.kind != "terminal":
                self.adopt(AnyPane(number, record))
            elif number in screens:
                # A program that it still has was being ended, or had only just been started. It goes as unclaimed.
                self.adopt(self._programs.sleeper(number, record, screens[number]))
            elif pane := self._programs.survivor(number, record):
                self.adopt(pane)
            else:
                self.dormant[number] = record
        self._tabs.reconcile({number: record.workspace for number, record in records.items()})
        self._programs.end_unclaimed()

    def __iter__(self) -> Iterator[Pane]:
        return (pane for pane in self.by_id.values() if isinstance(pane, Pane))

    def get(self, number: int | None) -> Pane | None:
        pane = self.by_id.get(number or 0)
        return pane if isinstance(pane, Pane) else None

    def find(self, address: str) -> Pane:
        if isinstance(pane := self.find_any(address), Pane):
            return pane
        raise UnsupportedError(f"{pane.handle} shows {pane.record.target}; it is not a terminal.")

    def find_any(self, address: str) -> AnyPane:
        """Return the pane with this id, handle or address."""
        if source := self.source_of(address):
            return source.find(address)
        if pane := self._lookup(address):
            return pane
        raise UnknownPaneError(address)

    def source_of(self, address: str) -> PaneSource | None:
        prefix, colon, _ = address.partition(":")
        return self.sources.get(prefix.casefold()) if colon else None

    async def settle(self, words: Iterable[object]) -> None:
        """Look again at the sources that some words have addresses in, since linked panes move without notice."""
        named = [self.source_of(word) for word in words if isinstance(word, str)]
        for source in self.sources.values():
            if source in named or not source.has_looked:
                await source.look()

    def _lookup(self, address: str) -> AnyPane | None:
        if address.isdecimal():
            return self.by_id.get(int(address))
        panes = self.by_id.values()
        return next((one for one in panes if answers_to(address, one.id, one.record.name, one.generated_handle)), None)

    def check_name(self, name: str | None, but: AnyPane | None = None) -> None:
        if name and (pane := self._lookup(name)) and pane is not but:
            taken = Sentence("Pane ", pane.id, f" is already named {pane.handle!r}; choose another name.")
            raise AlreadyExistsError(taken)

    def check_room(self, record: PaneRecord, place: Place) -> None:
        """Raise unless a pane with this record could be opened in this place."""
        self.check_name(record.name)
        self._tabs.check_room(record.workspace, place)
        if source := self.source_of(place.address or ""):
            source.check_place(place)
        self._check_count()

    def _check_count(self) -> None:
        if len(self.by_id) >= MAX_PANES:
            raise LimitError(f"There are {MAX_PANES} panes, which is the limit; close some first.")

    async def open(self, record: PaneRecord, program: Callable[[AnyPane], Program], place: Place) -> Pane:
        """Store a pane, start its program and put it in a tab."""
        # A caller that goes away must not leave a program running that no pane shows.
        return await shielded(self._open(record, program, place), "a pane was opened")

    async def _open(self, record: PaneRecord, program: Callable[[AnyPane], Program], place: Place) -> Pane:
        async with self._opening:
            self.check_room(record, place)
            if source := self.source_of(place.address or ""):
                linked = await source.open(record, program, place)
                if tab := self._tabs.holding(place.anchor):
                    self._tabs.put(linked.id, tab.workspace, place)
                return linked
            number = self.store_new(record)
            pane = None
            try:
                pane = await self._programs.start(number, record, program(AnyPane(number, record)))
                self._tabs.put(number, record.workspace, place)
            except (CoveyError, OSError):
                self._database.write_behind.add(lambda: self._delete(number))
                if pane:
                    await self._programs.end([pane])
                raise
            self.adopt(pane)
            return pane

    async def replace(self, pane: Pane, record: PaneRecord, program: Program) -> Pane:
        """End all that runs in a pane, and start a program in its place."""
        return await shielded(self._replace(pane, record, program), f"the program in {pane.handle} was replaced")

    async def _replace(self, pane: Pane, record: PaneRecord, program: Program) -> Pane:
        async with self._opening:
            if pane.closed:
                raise WrongStateError(f"{pane.handle} has been closed.")
            self._remove(pane)
            await self._programs.end([pane])
            try:
                fresh = await self._programs.start(pane.id, record, program)
            except CoveyError:
                self.forget(pane.id)
                raise
            self.bring_back(fresh)
            return fresh

    def put_to_sleep(self, pane: Pane) -> None:
        """Store a pane's screen, and begin to end its processes. From the write on, every later host has it asleep."""
        self._store(pane.id, pane.record)
        self._store_screen(pane)
        self._programs.put_to_sleep(pane)
        pane.changed.emit()
        self.changed.emit()

    async def wake(self, pane: Pane, record: PaneRecord, program: Program) -> None:
        """Start a program in a pane that is asleep, unless that has closed."""
        await self._programs.until_asleep(pane.id)
        async with self._opening:
            if not pane.closed:
                await self._programs.wake(pane, record, program)
            if pane.closed:
                return
            self._database.write_behind.add(lambda: None if pane.asleep else self._drop_screen(pane.id))
            # A new record even if it is equal, since the keeper's copy has the last program's token.
            pane.record = replace(pane.record, cwd=record.cwd, args=record.args)
            pane.noted.emit()
            pane.changed.emit()

    def _store_screen(self, pane: Pane) -> None:
        self._database.insert("sleeping_panes", id=pane.id, screen=own_terminal(pane).save())

    def _drop_screen(self, number: int) -> None:
        self._database.execute("DELETE FROM sleeping_panes WHERE id = ?", number)

    def open_without_terminal(self, record: PaneRecord, place: Place) -> AnyPane:
        """Open an editor or a preview."""
        self.check_room(record, place)
        pane = AnyPane(self.store_new(record), record)
        self._tabs.put(pane.id, record.workspace, place)
        self.adopt(pane)
        return pane

    def store_new(self, record: PaneRecord) -> int:
        """Store a new pane's record, and return its id."""
        self._check_count()
        return self._database.insert("panes", **record_columns(record))

    def adopt(self, pane: AnyPane) -> None:
        """Add a pane that is already stored to the open ones."""
        self.by_id[pane.id] = pane
        if isinstance(pane, Pane):
            pane.noted.connect(lambda: self._store_noted(pane))
            self.opened.emit(pane)
        self.changed.emit()

    def bring_back(self, pane: AnyPane) -> None:
        """Adopt a pane again under its old id, and its old name unless another has taken that."""
        if pane.record.name and self._lookup(pane.record.name):
            pane.record = replace(pane.record, name=None)
        self._store(pane.id, pane.record)
        if isinstance(pane, Pane) and pane.asleep:
            self._store_screen(pane)
        else:
            self._drop_screen(pane.id)
        self.adopt(pane)

    def update(self, pane: AnyPane, record: PaneRecord) -> None:
        if pane.closed:
            raise WrongStateError(f"{pane.handle} has been closed.")
        self._store(pane.id, record)
        pane.record = record
        self.changed.emit()

    def _store_noted(self, pane: Pane) -> None:
        self._database.write_behind.add(lambda: None if pane.closed else self.update(pane, pane.record))

    def _store(self, number: int, record: PaneRecord) -> None:
        self._database.insert("panes", id=number, **record_columns(record))

    def _delete(self, number: int) -> None:
        self._drop_screen(number)
        self._database.execute("DELETE FROM panes WHERE id = ?", number)

    def forget(self, number: int) -> None:
        """Drop a pane from the disk and its tab. Any program of its own is the caller's to end."""
        self._delete(number)
        self.dormant.pop(number, None)
        self._tabs.take_out(number)
        if pane := self.by_id.get(number):
            self._remove(pane)
        self.forgotten.emit(number, pane.handle if pane else f"Pane {number}")

    def _remove(self, pane: AnyPane) -> None:
        del self.by_id[pane.id]
        pane.closed = True
        pane.changed.emit()
        if isinstance(pane, Pane):
            self.closed.emit(pane)
        self.changed.emit()

    async def shut_down(self) -> None:
        """End every program. The panes that were running stay on disk, to come back at the next start."""
        async with self._opening:
            panes = [pane for pane in self if not isinstance(pane, LinkedPane)]
            for pane in panes:
                if pane.exit_code is not None:
                    # A database that is damaged or full must not keep the programs from ending.
                    with suppress(StorageError):
                        self.forget(pane.id)
                if not pane.closed:
                    self._remove(pane)
            await self._programs.end(panes)
