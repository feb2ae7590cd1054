"""`commands`: list a shell pane's commands, or get the output of one."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group
from covey.api.arguments import DEFAULT_WAIT, Args, Id, PaneRef, Timeout, not_over_mcp, only_in_help
from covey.api.redaction_kinds import PartlyMasked
from covey.api.results import table
from covey.api.tool import Call, Plan, Tool
from covey.base.hints import option
from covey.base.ids import PaneHandle, PaneId, Sentence
from covey.base.redact import mask_part
from covey.features.shells.views import CommandResult, CommandView, find_command, read_command, wait_for_command
from covey.terminal.screen.excerpt import off_loop
from covey.workspace.panes import Panes

LISTED_LINE = 160


class CommandsArgs(Args):
    pane: PaneRef
    id: Annotated[Id, only_in_help("show this command's output")] | None = None
    offset: Annotated[int, Field(ge=0), only_in_help("with --id: the character to read on from")] | None = None
    exit_code: Annotated[bool, not_over_mcp("with --id: wait for its end, and exit with its code")] = False
    timeout: Annotated[Timeout, not_over_mcp("with --exit-code: seconds, default 50")] = DEFAULT_WAIT

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.offset is not None and self.id is None:
            raise ValueError(Sentence("`commands` takes ", option("offset"), " only with ", option("id"), "."))
        if self.exit_code and (self.id is None or self.offset is not None):
            raise ValueError(
                Sentence("`commands` takes ", option("exit_code"), " only with an id, and without an offset.")
            )
        return self


class CommandList(PartlyMasked):
    """The commands that a shell pane has run."""

    pane: PaneId
    handle: PaneHandle
    commands: list[CommandView]
    marked: bool
    """Whether the shell marks its commands, so those that the person types are here too."""

    def plain(self) -> str:
        rows = [
            [str(one.command), one.ending, f"{one.duration:.1f}s", one.cwd, one.line.replace("\n", "⏎")]
            for one in self.commands
        ]
        only_run = "" if self.marked else "\nThis pane has no shell integration, so only `run` is logged."
        return (table(rows, cut=(3,), wrap=True) or "No commands yet.") + only_run

    def source(self) -> str:
        return self.handle


class ListCommands(Tool[CommandsArgs, CommandList | CommandResult]):
    name = "commands"
    description = "List a shell pane's commands, or get one's output by id."
    group = Group.READING
    positional = ("pane",)
    examples = ("commands shell", "commands shell --id 4  # that command's output")
    known_as = ("history",)

    panes: Panes

    async def plan(self, call: Call, args: CommandsArgs) -> Plan[CommandList | CommandResult]:
        pane = self.panes.find(args.pane)

        # The log is redacted for every reader, the owner too.
        async def act() -> CommandList | CommandResult:
            if args.id is not None:
                return await read_command(pane, find_command(pane, args.id), mask_part, args.offset)
            log = pane.terminal.shell.log
            commands = list(log.commands)
            entries = await off_loop(
                sum(len(command.line) for command in commands),
                lambda: [CommandView.of(command, mask_part, LISTED_LINE) for command in commands],
            )
            return CommandList(pane=pane.id, handle=pane.handle, commands=entries, marked=log.phase != "unmarked")

        return Plan(f"read the commands of {pane.handle}", act, target=pane, risk=call.reaching(pane))

    async def follow(
        self, call: Call, args: CommandsArgs, result: CommandList | CommandResult, seconds: float
    ) -> CommandList | CommandResult:
        if not (args.exit_code and args.id):
            return result
        pane = self.panes.find(str(result.pane))
        return (await wait_for_command(pane, find_command(pane, args.id), mask_part, seconds)).passing_code_on()
