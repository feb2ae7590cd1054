"""`run` and `commands`."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group
from covey.agents.delivery.prompt_text import typeable
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import (
    DEFAULT_WAIT,
    Args,
    Id,
    PaneRef,
    Timeout,
)
from covey.api.redaction_kinds import PartlyMasked
from covey.api.results import table
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import UsageError
from covey.base.redact import mask_part
from covey.features.panes.dialog_guard import DialogGuard
from covey.features.panes.tools.read import shown_to
from covey.features.shells import enter_command
from covey.features.shells.views import CommandResult, CommandView, await_end, logged, report
from covey.terminal.screen.excerpt import off_loop
from covey.workspace.panes import Panes

# A line editor takes seconds over more than this.
MAX_COMMAND = 100_000
LISTED_LINE = 160


class RunArgs(Args):
    pane: PaneRef
    command: Annotated[str, Field(max_length=MAX_COMMAND)]
    timeout: Timeout = DEFAULT_WAIT
    no_wait: Annotated[bool, Field(description="return once it has started, as for a server")] = False


@dataclass
class Run(Tool[RunArgs, CommandResult]):
    name = "run"
    description = "Run a command in a shell pane; get its output and exit code."
    group = Group.ACTING
    positional = ("pane", "command")
    from_stdin = ("command",)

    panes: Panes
    watchers: Watchers

    async def plan(self, call: Call, args: RunArgs) -> Plan[CommandResult]:
        pane, text = self.panes.find(args.pane), typeable(args.command).strip("\n")
        if not text.strip():
            raise UsageError("The command is empty.")
        watcher = self.watchers[pane]
        guard = DialogGuard(call, watcher)
        enter_command.check(watcher)

        async def act() -> CommandResult:
            command = await enter_command.enter(watcher, guard, text, call.time_left(args))
            return CommandResult.begun(pane, command, shown_to(call))

        return Plan(f"run a command in {pane.handle}", act, text, pane, guard.risk)

    async def follow(self, call: Call, args: RunArgs, result: CommandResult, seconds: float) -> CommandResult:
        pane = self.panes.find(str(result.pane))
        command = logged(pane, result.command)
        if args.no_wait:
            return await report(pane, command, shown_to(call))
        call.on_loss(["wait", str(pane.id), "--command", str(command.id), "--timeout", f"{seconds:.3f}"])
        return await await_end(pane, command, shown_to(call), seconds)


class CommandsArgs(Args):
    pane: PaneRef
    id: Id | None = None
    offset: Annotated[int, Field(ge=0, description="with id: where to read on")] | None = None

    @model_validator(mode="after")
    def _offset_needs_id(self) -> Self:
        if self.offset is not None and self.id is None:
            raise ValueError("`commands` takes an offset only with an id.")
        return self


class CommandList(PartlyMasked):
    pane: int
    handle: str
    commands: list[CommandView]
    marked: bool
    """The shell marks its commands, so those that the person types are here too."""

    def plain(self) -> str:
        rows = [
            [str(one.command), one.ending, f"{one.duration:.1f}s", one.cwd, one.line.replace("\n", "⏎")]
            for one in self.commands
        ]
        only_run = "" if self.marked else "\nThis pane has no shell integration, so only `run` is logged."
        return (table(rows) or "No commands yet.") + only_run

    def source(self) -> str:
        return self.handle


@dataclass
class ListCommands(Tool[CommandsArgs, CommandList | CommandResult]):
    name = "commands"
    description = "List a shell pane's commands, or get one's output by id."
    group = Group.READING
    positional = ("pane",)

    panes: Panes

    async def plan(self, call: Call, args: CommandsArgs) -> Plan[CommandList | CommandResult]:
        pane = self.panes.find(args.pane)

        # The log is redacted for every reader, the owner too.
        async def act() -> CommandList | CommandResult:
            if args.id is not None:
                return await report(pane, logged(pane, args.id), mask_part, args.offset)
            log = pane.terminal.shell.log
            commands = list(log.commands)
            entries = await off_loop(
                sum(len(command.line) for command in commands),
                lambda: [CommandView.of(command, mask_part, LISTED_LINE) for command in commands],
            )
            return CommandList(pane=pane.id, handle=pane.handle, commands=entries, marked=log.phase != "unmarked")

        return Plan(f"read the commands of {pane.handle}", act, target=pane, risk=call.reaching(pane))
