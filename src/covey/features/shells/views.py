"""A shell command as `run`, `commands` and `wait --command` report it."""

import time
from typing import Literal, Self

from pydantic import BaseModel, Field

from covey.api.redaction_kinds import PartlyMasked
from covey.api.results import Waited
from covey.base.errors import CoveyError
from covey.base.signals import until
from covey.terminal.screen.excerpt import Show, excerpt, forward, off_loop
from covey.terminal.shell.command_log import MAX_COMMANDS, Command
from covey.terminal.shell.command_output import as_text
from covey.workspace.pane import Pane

SHOWN_LINE = 2000


class CommandView(BaseModel):
    command: int
    line: str
    cwd: str
    status: Literal["running", "finished"]
    code: int | None = Field(serialization_alias="exit_code")
    started: float
    duration: float
    full_screen: bool
    """It drew on the alternate screen, and none of that is in its output."""

    @classmethod
    def of(cls, command: Command, show: Show, room: int, **more: object) -> Self:
        stop = forward(command.line, 0, len(command.line), room)
        return cls(
            command=command.id,
            line=show(command.line, 0, stop) + "…" * (stop < len(command.line)),
            cwd=show(command.folder, 0, len(command.folder)),
            status="running" if command.ended is None else "finished",
            code=command.exit_code,
            started=command.began,
            duration=round(max(0.0, (command.ended or time.time()) - command.began), 3),
            full_screen=command.full_screen,
            **more,
        )

    @property
    def ending(self) -> str:
        return self.status if self.code is None else f"exit {self.code}"


class CommandResult(CommandView, Waited, PartlyMasked):
    pane: int
    handle: str
    output: str
    cursor: int
    """Where its output begins, for `wait --since`."""
    more: int | None
    """The offset at which `commands` gives what was left out."""
    note: str | None

    @classmethod
    def begun(cls, pane: Pane, command: Command, show: Show) -> Self:
        """All but the output."""
        return cls.of(
            command,
            show,
            SHOWN_LINE,
            pane=pane.id,
            handle=pane.handle,
            output="",
            cursor=command.start,
            more=None,
            note=None,
        )

    def plain(self) -> str:
        output = self.output + "\n" * (self.output[-1:] not in ("", "\n"))
        cursor = f"; cursor {self.cursor}" * (self.status == "running")
        return f"{output}[command {self.command}: {self.ending}{cursor}{f'. {self.note}' if self.note else ''}]"

    def source(self) -> str:
        return self.handle


def logged(pane: Pane, number: int) -> Command:
    if command := pane.terminal.shell.log.get(number):
        return command
    raise CoveyError(f"{pane.handle} has no command {number}; `commands` lists its last {MAX_COMMANDS}.")


async def report(pane: Pane, command: Command, show: Show, offset: int | None = None) -> CommandResult:
    capture, size = pane.terminal.shell.output(command), pane.terminal.screen.size
    # The command may end while its output is rendered, and the answer must be of one moment.
    ran = CommandResult.begun(pane, command, show)
    found = await off_loop(len(capture), lambda: excerpt(as_text(capture, *size), show, offset))
    ran.full_screen |= capture.full_screen
    notes = []
    if ran.full_screen:
        notes.append("A full-screen program leaves no output; `read` shows the screen.")
    if found.more is not None:
        notes.append(f"`commands {pane.id} --id {command.id} --offset {found.more}` reads on.")
    if ran.status == "running":
        notes.append(f"`wait {pane.id} --command {command.id}` waits for its end.")
    elif ran.code is None:
        notes.append("The shell's report of its end was missed, so its exit code is not known.")
    ran.output, ran.more, ran.note = found.text, found.more, " ".join(notes) or None
    return ran


async def await_end(pane: Pane, command: Command, show: Show, seconds: float) -> CommandResult:
    changes = pane.terminal.shell.changed, pane.changed
    await until(lambda: command.ended is not None or pane.closed, *changes, timeout=seconds)
    if pane.closed and command.exit_code is None:
        raise CoveyError(f"{pane.handle} was closed before command {command.id} ended.")
    ran = await report(pane, command, show)
    ran.timed_out = ran.status == "running"
    return ran
