"""The stand-in for the keeper. It holds the panes' programs and journals from one in-process host to the next."""

import asyncio
import os
import socket
from dataclasses import dataclass
from functools import partial
from typing import Any

from covey.base.signals import Signal
from covey.keeper.link import KeptProgram
from covey.keeper.protocol import VERSION
from tests.lab.in_process.processes import ProcessTable
from tests.lab.in_process.programs import Program


@dataclass
class HeldPane:
    """What the keeper holds for one pane."""

    program: Program
    master: socket.socket
    journal: int | None = None
    code: int | None = None

    def close(self) -> None:
        self.program.process.alive = False
        self.program.terminal.close()
        self.master.close()
        if self.journal is not None:
            os.close(self.journal)


class Keeper:
    """What outlasts a host."""

    def __init__(self, processes: ProcessTable) -> None:
        self.processes = processes
        self.process = processes.add(None, ["keeper"], {}, "/")
        self.panes: dict[int, HeldPane] = {}
        self.memory: dict[str, Any] = {}

    def close(self) -> None:
        self.process.alive = False
        while self.panes:
            self.panes.popitem()[1].close()


class KeeperLink:
    """One host's connection to the keeper, with the interface of `covey.keeper.link.KeeperLink`."""

    version = VERSION
    replaces_killed = False
    is_out_of_reach = False

    def __init__(self, keeper: Keeper, fresh: bool) -> None:
        self.exited: Signal[int, int] = Signal()
        self.lost: Signal[()] = Signal()
        self.killed: Signal[()] = Signal()
        self.quitted: Signal[()] = Signal()
        self.fresh = fresh
        self.pid = keeper.process.pid
        self.memory = keeper.memory
        self._keeper = keeper
        self._loop = asyncio.get_running_loop()
        self._lent_masters: dict[int, int] = {}
        self.survivors = {pane: self._lend(pane) for pane in keeper.panes}

    async def spawn(
        self, pane: int, argv: list[str], env: dict[str, str], cwd: str, size: tuple[int, int]
    ) -> KeptProgram:
        process = self._keeper.processes.add(self._keeper.process, argv, env, cwd)
        master, terminal = self._keeper.processes.connect(process)
        program = Program(process, terminal)
        self._keeper.panes[pane] = HeldPane(program, master)
        self._loop.call_soon(program.start)
        return self._lend(pane)

    def keep_journal(self, pane: int, journal: int) -> None:
        kept = self._keeper.panes[pane]
        if kept.journal is not None:
            os.close(kept.journal)
        kept.journal = os.dup(journal)

    def release(self, pane: int) -> None:
        if kept := self._keeper.panes.pop(pane, None):
            del self._lent_masters[pane]
            self._loop.remove_reader(kept.program.terminal)
            kept.close()

    def remember(self, key: str, value: object) -> None:
        if value is None:
            self.memory.pop(key, None)
        else:
            self.memory[key] = value

    def revive_with(self, command: list[str] | None) -> None:
        """Do nothing, since a next host follows for as long as the keeper has not quit."""

    async def quit(self) -> None:
        for pane in list(self._keeper.panes):
            self.release(pane)
        self._keeper.close()
        self.quitted.emit()
        self.lost.emit()

    def close(self) -> None:
        """Close what the system would close as the host's process ends."""
        while self._lent_masters:
            os.close(self._lent_masters.popitem()[1])

    def _lend(self, pane: int) -> KeptProgram:
        kept = self._keeper.panes[pane]
        kept.program.on_exit = partial(self._exit, pane)
        if kept.code is None:
            self._loop.add_reader(kept.program.terminal, kept.program.read)
        master = self._lent_masters[pane] = os.dup(kept.master.fileno())
        journal = None if kept.journal is None else os.dup(kept.journal)
        return KeptProgram(kept.program.process.pid, kept.code, master, None, journal)

    def _exit(self, pane: int, code: int) -> None:
        kept = self._keeper.panes[pane]
        kept.code = code
        kept.program.process.alive = False
        self._loop.remove_reader(kept.program.terminal)
        self._loop.call_soon(self.exited.emit, pane, code)
