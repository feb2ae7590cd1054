"""The programs behind terminal panes: started through the keeper, and ended with all that they started."""

import asyncio
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from covey.base import processes
from covey.base.errors import CoveyError, ProgramError
from covey.base.signals import background, until
from covey.keeper import backlog
from covey.keeper.backlog import MissedOutput
from covey.keeper.link import KeeperLink, KeptProgram
from covey.store.credentials import Credentials
from covey.terminal.pty.pseudo_terminal import PseudoTerminal
from covey.terminal.pty.read_pacing import ReadPacer
from covey.terminal.shell.empty_line import make_empty
from covey.terminal.shell.prompt_detection import PromptState, prompt_state
from covey.terminal.shell.prompt_evidence import gather_evidence
from covey.terminal.terminal import DEFAULT_SIZE
from covey.workspace.environment import PaneEnvironment
from covey.workspace.pane import Pane, PaneRecord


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


class Programs:
    """Starts, adopts and ends the programs of Covey's own panes."""

    def __init__(self, keeper: KeeperLink, credentials: Credentials, environment: PaneEnvironment) -> None:
        self._keeper = keeper
        self._credentials = credentials
        self._environment = environment
        self._running: dict[int, Pane] = {}
        self._pacer = ReadPacer()
        self._sweeping: asyncio.Task[None] | None = None
        keeper.exited.connect(self._exited)

    async def start(self, number: int, record: PaneRecord, program: Program, history: str = "") -> Pane:
        """Start a pane's program. `history` is shown above whatever the program writes."""
        if self._sweeping:
            # One of those may be this very pane, closed under the last host and now brought back.
            await asyncio.shield(self._sweeping)
        self._credentials.revoke_pane(number)
        env = self._environment.build(program.env, number, self._credentials.issue("pane", number), record.cwd)
        try:
            kept = await self._keeper.spawn(number, program.argv, env, record.cwd, DEFAULT_SIZE)
        except CoveyError:
            self._credentials.revoke_pane(number)
            raise
        shown_first = f"{history}\n".replace("\n", "\r\n").encode() if history else b""
        try:
            pane = self._build(number, record, kept, MissedOutput(shown_first, time.time()))
        except OSError as error:
            os.close(kept.master)
            await asyncio.shield(self._end({number: kept.pid}))
            raise ProgramError(f"Could not start {program.argv[0]}: {error.strerror}.") from error
        if program.line:
            background(_enter_at_first_prompt(pane, program.line))
        return pane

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
        pane = self._running[closed.id] = Pane(closed.id, closed.record, closed.pid, closed.terminal)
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
        await asyncio.shield(self._end({pane.id: _leader(pane) for pane in panes}))

    async def _end(self, leaders: dict[int, int | None]) -> None:
        others = {_leader(pane) for number, pane in self._running.items() if number not in leaders}
        await processes.end(leaders, self._keeper.pid, others)
        for number in leaders:
            if pane := self._running.pop(number, None):
                pane.terminal.close()
            self._keeper.release(number)
            self._credentials.revoke_pane(number)
