"""A shell command as `run`, `commands` and `wait --command` report it."""

import time
from typing import Literal, Self

from pydantic import BaseModel, Field, PrivateAttr

from covey.api.redaction_kinds import PartlyMasked
from covey.api.results import Waited
from covey.base.errors import NotFoundError, WrongStateError
from covey.base.hints import advised, use
from covey.base.ids import PaneHandle, PaneId, Sentence, SentenceField, joined
from covey.base.signals import until
from covey.base.waits import Awaited, awaiting
from covey.terminal.screen.excerpt import Show, excerpt, off_loop, page_end
from covey.terminal.shell.command_log import MAX_COMMANDS, ShellCommand
from covey.terminal.shell.command_output import as_text
from covey.workspace.pane import Pane

SHOWN_LINE = 2000


class CommandView(BaseModel):
    """One command that a shell has run, or is running."""

    command: int
    line: str
    cwd: str
    status: Literal["running", "finished"]
    code: int | None = Field(serialization_alias="exit_code")
    started: float
    duration: float
    full_screen: bool
    """Whether it drew on the alternate screen, and none of that is in its output."""

    @classmethod
    def of(cls, command: ShellCommand, show: Show, room: int, **more: object) -> Self:
        stop = page_end(command.line, 0, len(command.line), room)
        return cls(
            command=command.id,
            line=show(command.line, 0, stop) + ("…" if stop < len(command.line) else ""),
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
    """A command with its output."""

    pane: PaneId
    handle: PaneHandle
    output: str
    cursor: int
    """Where its output begins, for `wait --since`."""
    more: int | None
    """The offset at which `commands` gives what was left out."""
    note: SentenceField | None
    _passes_code_on: bool = PrivateAttr(False)

    @classmethod
    def begun(cls, pane: Pane, command: ShellCommand, show: Show) -> Self:
        """Return the result without its output."""
        no_output = {"output": "", "more": None, "note": None}
        return cls.of(command, show, SHOWN_LINE, pane=pane.id, handle=pane.handle, cursor=command.start, **no_output)

    def plain(self) -> str:
        output = self.output
        if output and not output.endswith("\n"):
            output += "\n"
        cursor = f"; cursor {self.cursor}" if self.status == "running" else ""
        note = f". {self.note}" if self.note else ""
        return f"{output}[command {self.command}: {self.ending}{cursor}{note}]"

    def passing_code_on(self) -> Self:
        """Have the calling command exit with this one's code."""
        self._passes_code_on = True
        return self

    def exit_code(self) -> int:
        if self.timed_out or not self._passes_code_on:
            return super().exit_code()
        # A code that is not known, or that no process can exit with, must not read as success.
        return self.code if self.code is not None and 0 <= self.code <= 255 else 1

    def source(self) -> str:
        return self.handle


def find_command(pane: Pane, number: int) -> ShellCommand:
    if command := pane.terminal.shell.log.get(number):
        return command
    raise NotFoundError(
        advised(f"{pane.handle} has no command {number}", use("commands"), f" lists its last {MAX_COMMANDS}")
    )


async def read_command(pane: Pane, command: ShellCommand, show: Show, offset: int | None = None) -> CommandResult:
    capture = pane.terminal.shell.output(command)
    size = pane.terminal.screen.size
    # The command may end while its output is rendered, and the answer must be of one moment.
    result = CommandResult.begun(pane, command, show)
    found = await off_loop(len(capture), lambda: excerpt(as_text(capture, *size), show, offset))
    result.full_screen |= capture.full_screen
    notes = []
    if result.full_screen:
        notes.append("A full-screen program leaves no output; `read` shows the screen.")
    if found.more is not None:
        notes.append(Sentence(use("commands", pane.id, id=str(command.id), offset=str(found.more)), " reads on."))
    if result.status == "running":
        notes.append(Sentence(use("wait", pane.id, command=str(command.id)), " waits for its end."))
    elif result.code is None:
        notes.append("The shell's report of its end was missed, so its exit code is not known.")
    result.output = found.text
    result.more = found.more
    result.note = joined(" ", notes) or None
    return result


async def wait_for_command(pane: Pane, command: ShellCommand, show: Show, seconds: float) -> CommandResult:
    changes = pane.terminal.shell.changed, pane.changed
    with awaiting(lambda: Awaited(f"Waiting for the command in {pane.handle} to end", panes=[pane.id])):
        await until(lambda: command.ended is not None or pane.closed, *changes, timeout=seconds)
    if pane.closed and command.exit_code is None:
        raise WrongStateError(f"{pane.handle} was closed before command {command.id} ended.")
    result = await read_command(pane, command, show)
    result.timed_out = result.status == "running"
    return result
