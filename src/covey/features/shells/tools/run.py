"""`run`: run a command in a shell pane, and get its output and exit code."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group
from covey.agents.delivery.prompt_text import typeable
from covey.agents.detect.watchers import Watchers
from covey.api.arguments import DEFAULT_WAIT, Args, PaneRef, Timeout, not_over_mcp, only_in_help
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import UsageError
from covey.base.hints import option
from covey.base.ids import Sentence
from covey.features.panes.dialog_guard import DialogGuard
from covey.features.panes.tools.read import shown_to
from covey.features.shells import enter_command
from covey.features.shells.views import CommandResult, find_command, read_command, wait_for_command
from covey.workspace.panes import Panes

# A line editor takes seconds over more than this.
MAX_COMMAND = 100_000


class RunArgs(Args):
    pane: PaneRef
    command: Annotated[str, Field(max_length=MAX_COMMAND), only_in_help("one line for the shell, in quotes")]
    timeout: Timeout = DEFAULT_WAIT
    no_wait: Annotated[bool, only_in_help("return once it has started, as for a server")] = False
    exit_code: Annotated[bool, not_over_mcp("exit with the command's code")] = False

    @model_validator(mode="after")
    def _code_needs_waiting(self) -> Self:
        if self.exit_code and self.no_wait:
            raise ValueError(
                Sentence(
                    "`run` takes either ",
                    option("exit_code"),
                    " or ",
                    option("no_wait"),
                    ", since only a command that has ended has a code.",
                )
            )
        return self


class Run(Tool[RunArgs, CommandResult]):
    name = "run"
    description = "Run a command in a shell pane; get its output and exit code."
    group = Group.ACTING
    positional = ("pane", "command")
    from_stdin = ("command",)
    examples = ("run shell 'make test' --timeout 600", "run shell 'make test' --exit-code  # fails if the tests do")
    known_as = ("exec", "sh")

    panes: Panes
    watchers: Watchers

    async def plan(self, call: Call, args: RunArgs) -> Plan[CommandResult]:
        pane = self.panes.find(args.pane)
        text = typeable(args.command).strip("\n")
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
        command = find_command(pane, result.command)
        if args.no_wait:
            return await read_command(pane, command, shown_to(call))
        if args.exit_code:
            call.on_loss("commands", {"pane": pane.id, "id": command.id, "exit_code": True, "timeout": seconds})
            return (await wait_for_command(pane, command, shown_to(call), seconds)).passing_code_on()
        call.on_loss("wait", {"pane": pane.id, "command": command.id, "timeout": seconds})
        return await wait_for_command(pane, command, shown_to(call), seconds)
