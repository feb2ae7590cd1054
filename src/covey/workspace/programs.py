"""The programs behind terminal panes: started through the keeper, and ended with all that they started."""

import asyncio
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

import psutil

from covey.base import processes
from covey.base.errors import CoveyError, ProgramError
from covey.base.signals import background, until
from covey.keeper import backlog
from covey.keeper.backlog import MissedOutput
from covey.keeper.link import KeeperLink, KeptProgram
from covey.store.credentials import Credentials
from covey.terminal.pty.pseudo_terminal import NO_MASTER, PseudoTerminal
from covey.terminal.pty.read_pacing import ReadPacer
from covey.terminal.shell.empty_line import make_empty
from covey.terminal.shell.prompt_detection import PromptState, prompt_state
from covey.terminal.shell.prompt_evidence import gather_evidence
from covey.terminal.terminal import DEFAULT_SIZE
from covey.workspace.environment import PaneEnvironment
from covey.workspace.pane import NO_PROCESS, WOKE_HERE, Pane, PaneRecord


@dataclass(frozen=True)
class Program:
    """What a pane runs: a command line and its environment."""

    argv: list[str]
    env: Mapping[str, str]
    line: str | None = None
    """For a shell: a command to enter at its first prompt."""


async def _enter_at_first_prompt(pane: Pane, line: str) -> None:
    terminal = pane.terminal
    await until(lambda: terminal.shell.log.phase == "ready" or pane.ended, terminal.output, pane.changed, timeout=None)

    def look() -> PromptState:
        terminal.catch_up()
        log = terminal.shell.log
        return prompt_state(log, gather_evidence(terminal, pane.program, log.dialect, leader=True))

    async with pane.keyboard():
        # A start-up file may have left the answer to a query at the prompt.
        if terminal.typed is None and not pane.ended and (await make_empty(terminal, look)).way:
            terminal.write(f"{line}\r".encode())


def _leader(pane: Pane) -> int | None:
    """Return a pane's pid while its program lives. After that it may be another's."""
    return pane.pid if pane.exit_code is None else None


def own_terminal(pane: Pane) -> PseudoTerminal:
    assert isinstance(pane.terminal, PseudoTerminal), "A linked pane's program is not Covey's."
    return pane.terminal


class Programs:
    """Starts, adopts and ends the programs of Covey's own panes."""

    def __init__(self, keeper: KeeperLink, credentials: Credentials, environment: PaneEnvironment) -> None:
        self._keeper = keeper
        self._credentials = credentials
        self._environment = environment
        self._running: dict[int, Pane] = {}
        self._pacer = ReadPacer()
        self._sweeping: asyncio.Task[None] | None = None
        self._falling_asleep: dict[int, asyncio.Task[None]] = {}
        keeper.exited.connect(self._exited)

    async def start(self, number: int, record: PaneRecord, program: Program, history: str = "") -> Pane:
        """Start a pane's program. `history` is shown above whatever the program writes."""
        kept = await self._spawn(number, record, program, DEFAULT_SIZE)
        shown_first = f"{history}\n".replace("\n", "\r\n").encode() if history else b""
        try:
            pane = self._build(number, record, kept, MissedOutput(shown_first, time.time()))
        except OSError as error:
            await self._abandon(number, kept)
            raise ProgramError(f"Could not start {program.argv[0]}: {error.strerror}.") from error
        if program.line:
            background(_enter_at_first_prompt(pane, program.line))
        return pane

    async def _spawn(self, number: int, record: PaneRecord, program: Program, size: tuple[int, int]) -> KeptProgram:
        if self._sweeping:
            # One of those may be this very pane, closed under the last host and now brought back.
            await asyncio.shield(self._sweeping)
        await self.until_asleep(number)
        self._credentials.revoke_pane(number)
        env = self._environment.build(program.env, number, self._credentials.issue("pane", number), record.cwd)
        try:
            return await self._keeper.spawn(number, program.argv, env, record.cwd, size)
        except CoveyError:
            self._credentials.revoke_pane(number)
            raise

    async def _abandon(self, number: int, kept: KeptProgram) -> None:
        os.close(kept.master)
        await asyncio.shield(self._end({number: kept.pid}))

    def put_to_sleep(self, pane: Pane) -> None:
        """Part a pane from its processes at once, and begin to end them. It keeps its screen."""
        leader = pane.pid
        let_go = own_terminal(pane).detach()
        pane.pid = NO_PROCESS
        del self._running[pane.id]
        self._falling_asleep[pane.id] = background(self._end_for_sleep(pane.id, leader, let_go))

    async def _end_for_sleep(self, number: int, leader: int, let_go: Callable[[], None]) -> None:
        try:
            await self._end({number: leader})
            let_go()
        finally:
            del self._falling_asleep[number]

    async def until_asleep(self, number: int) -> None:
        """Wait until the processes of a pane that has been put to sleep have ended."""
        if ending := self._falling_asleep.get(number):
            await asyncio.shield(ending)

    def sleeper(self, number: int, record: PaneRecord, saved: bytes = b"", text: str = "") -> Pane:
        """Return a pane that is asleep, and shows a saved screen or some text."""
        keep = partial(self._keeper.keep_journal, number)
        terminal = PseudoTerminal(NO_MASTER, self._pacer, keep, None, MissedOutput(text.encode(), time.time()), saved)
        return Pane(number, record, NO_PROCESS, terminal)

    async def wake(self, pane: Pane, record: PaneRecord, program: Program) -> None:
        """Start a program on the terminal of a pane that is asleep, unless that closes meanwhile."""
        kept = await self._spawn(pane.id, record, program, pane.terminal.screen.size)
        if pane.closed:
            await self._abandon(pane.id, kept)
            return
        try:
            own_terminal(pane).attach(kept.master, WOKE_HERE)
        except OSError as error:
            await self._abandon(pane.id, kept)
            raise ProgramError(f"Could not start {program.argv[0]}: {error.strerror}.") from error
        pane.pid = kept.pid
        pane.exit_code = kept.code
        self._running[pane.id] = pane

    def processes_of(self, pane: Pane) -> Callable[[], list[psutil.Process]]:
        """Return a search for all of a pane's processes. It blocks."""
        others = {_leader(other) for other in self._running.values() if other is not pane}
        return partial(processes.members, {pane.id: _leader(pane)}, self._keeper.pid, others)

    def survivor(self, number: int, record: PaneRecord) -> Pane | None:
        """Return the pane for a program that outlived the last host, if there is one."""
        kept = self._keeper.survivors.pop(number, None)
        if kept is None:
            return None
        missed = MissedOutput() if kept.backlog is None else backlog.take(kept.backlog, self._keeper.version)
        return self._build(number, record, kept, missed)

    def end_unclaimed(self) -> None:
        """End the programs that outlived the last host and belong to no pane."""
        placeholder = PaneRecord(0, "/")
        panes = [self.survivor(number, placeholder) for number in list(self._keeper.survivors)]
        if panes:
            self._sweeping = background(self.end(list(filter(None, panes))))

    def reattach(self, closed: Pane) -> Pane:
        """Return a fresh pane on the program of one that was closed and has not been ended."""
        pane = Pane(closed.id, closed.record, closed.pid, closed.terminal)
        if not pane.asleep:
            self._running[pane.id] = pane
        pane.exit_code = closed.exit_code
        return pane

    def _build(self, number: int, record: PaneRecord, kept: KeptProgram, missed: MissedOutput) -> Pane:
        terminal = PseudoTerminal(
            kept.master, self._pacer, partial(self._keeper.keep_journal, number), kept.journal, missed
        )
        self._running[number] = Pane(number, record, kept.pid, terminal)
        if kept.code is not None:
            self._exited(number, kept.code)
        return self._running[number]

    def _exited(self, number: int, code: int) -> None:
        if pane := self._running.get(number):
            pane.terminal.catch_up()
            pane.exit_code = code
            pane.changed.emit()

    async def end(self, panes: list[Pane]) -> None:
        sleepers = [pane for pane in panes if pane.asleep]
        for pane in sleepers:
            pane.terminal.close()
        await asyncio.shield(self._end({pane.id: _leader(pane) for pane in panes if not pane.asleep}))
        for pane in sleepers:
            await self.until_asleep(pane.id)

    async def _end(self, leaders: dict[int, int | None]) -> None:
        others = {_leader(pane) for number, pane in self._running.items() if number not in leaders}
        await processes.end(leaders, self._keeper.pid, others)
        for number in leaders:
            if pane := self._running.pop(number, None):
                pane.terminal.close()
            self._keeper.release(number)
            self._credentials.revoke_pane(number)
