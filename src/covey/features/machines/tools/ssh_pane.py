"""`ssh`: open a pane with a plain SSH session."""

from typing import Annotated, cast

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Word, only_in_help
from covey.api.results import Result
from covey.api.scope import PlaceArgs
from covey.api.tool import Call, Plan, Tool, giving
from covey.features.machines import ssh
from covey.features.machines.machines import Machines
from covey.features.panes.tools.new import New, NewResult


class SshArgs(PlaceArgs):
    target: Annotated[Word, Field(description="what you would give `ssh`, or a machine's name")]
    name: Annotated[Word, only_in_help("the pane's name, which is then its handle")] | None = None


class Ssh(Tool[SshArgs, Result]):
    name = "ssh"
    description = "Open a pane with a plain SSH session, which needs no Covey at the other end."
    group = Group.ACTING
    positional = ("target",)
    over_mcp = False
    examples = ("ssh me@big.example.com",)

    machines: Machines

    def _target(self, args: SshArgs) -> str:
        machine = self.machines.find(args.target)
        return (machine and machine.target) or ssh.checked_target(args.target)

    async def plan(self, call: Call, args: SshArgs) -> Plan[Result]:
        # `new` opens the pane, under its own rule.
        return Plan(f"open an SSH session to {self._target(args)}", giving(Result), risk=Risk(harmless=True))

    async def follow(self, call: Call, args: SshArgs, result: Result, seconds: float) -> NewResult:
        place = args.model_dump(exclude={"target"}, exclude_none=True)
        return cast(NewResult, await call.also(New.name, place | {"command": ssh.shell(self._target(args))}))
