"""`machine` and `ssh`."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word
from covey.api.results import Done, Result, table
from covey.api.scope import PlaceArgs
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.features.machines import ssh
from covey.features.machines.dialer import Dialer
from covey.features.machines.machines import Machine, Machines, checked_machine_name
from covey.features.machines.remote_state import MachineView, RemoteState

_TRUST = "Covey will log in there with your keys, and show what that machine sends."


class MachineArgs(Args):
    action: Literal["list", "add", "remove", "reconnect"] = "list"
    name: Word | None = None
    target: Annotated[Word, Field(description="for add: what you would give `ssh`")] | None = None
    command: Annotated[Word, Field(description="for add: the path of `covey` there, if not on PATH")] | None = None
    alias: Annotated[Word | None, Field(alias="as", description="for add: its name for this machine")] = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.action == "add" and (self.name is None or self.target is None):
            raise ValueError("`machine add` needs a name and an SSH target, as in `machine add box me@box.example`.")
        if self.action != "add" and (self.target or self.command or self.alias):
            raise ValueError(f"`machine {self.action}` takes no target, command or as.")
        if (self.name is None) != (self.action == "list"):
            raise ValueError(f"`machine {self.action}` {'takes no name' if self.name else 'needs the name'}.")
        return self


class MachineList(Result):
    machines: list[MachineView]

    def plain(self) -> str:
        if not self.machines:
            return "No machine is linked; `machine add NAME SSH-TARGET` links one."
        rows = [
            [one.name, one.target or "(it links to here)", one.state, str(one.panes), str(one.unsent)]
            for one in self.machines
        ]
        problems = [f"{one.name}: {one.problem}" for one in self.machines if one.problem]
        return "\n".join([table([["NAME", "TARGET", "LINK", "PANES", "UNSENT"], *rows]), *problems])


@dataclass
class ManageMachines(Tool[MachineArgs, Result]):
    name = "machine"
    description = "List, add, remove or reconnect the other machines whose panes you reach through SSH."
    group = Group.HOST
    positional = ("action", "name", "target")
    over_mcp = False
    local_only = True

    machines: Machines
    dialer: Dialer
    sights: RemoteState

    async def plan(self, call: Call, args: MachineArgs) -> Plan[Result]:
        if args.action == "list":
            listing = MachineList(machines=list(map(self.sights.view, self.machines)))
            return Plan("list the machines", giving(lambda: listing), risk=Risk(reads=True))
        if args.action == "add":
            return self._plan_add(call, args)
        machine = self.machines.named(args.name or "")
        if args.action == "reconnect":
            if machine.target is None:
                raise CoveyError(f"{machine.name} links to this machine, so only it can reconnect.")
            return Plan(f"reconnect {machine.name}, and start Covey there", lambda: self._connect(call, machine))

        def remove() -> Done:
            self.machines.remove(machine)
            rest = "Its panes keep running there." if machine.target else "It comes back if it links here again."
            return Done(done=f"Removed {machine.name}. {rest}")

        return Plan(f"remove the machine {machine.name}", giving(remove))

    def _plan_add(self, call: Call, args: MachineArgs) -> Plan[Result]:
        name, target = checked_machine_name(args.name or ""), ssh.checked_target(args.target or "")
        command = None if args.command is None else ssh.checked_command(args.command)
        alias = None if args.alias is None else checked_machine_name(args.alias)
        self.machines.check_room(name)

        async def act() -> Result:
            machine = self.machines.add(Machine(0, name, target, command, alias))
            try:
                return await self._connect(call, machine)
            except BaseException:
                self.machines.remove(machine)
                raise

        detail = " ".join(ssh.relay(target, command, start=True))
        return Plan(f"link the machine {target} as {name}", act, detail, risk=Risk(warning=_TRUST))

    async def _connect(self, call: Call, machine: Machine) -> Result:
        # An agent does not choose which `ssh` the host runs.
        await self.dialer.connect(machine, call.env if call.caller.is_owner else {})
        return Done(done=f"{machine.name} is linked. Its panes are {machine.name}:PANE, and `panes` lists them.")


class SshArgs(PlaceArgs):
    target: Annotated[Word, Field(description="what you would give `ssh`, or a machine's name")]
    name: Word | None = None


@dataclass
class Ssh(Tool[SshArgs, Result]):
    name = "ssh"
    description = "Open a pane with a plain SSH session, which needs no Covey at the other end."
    group = Group.ACTING
    positional = ("target",)
    over_mcp = False

    machines: Machines

    def _target(self, args: SshArgs) -> str:
        machine = self.machines.find(args.target)
        return (machine and machine.target) or ssh.checked_target(args.target)

    async def plan(self, call: Call, args: SshArgs) -> Plan[Result]:
        """It is `new` that opens the pane, under its own rule."""
        return Plan(f"open an SSH session to {self._target(args)}", giving(Result), risk=Risk(harmless=True))

    async def follow(self, call: Call, args: SshArgs, result: Result, seconds: float) -> Result:
        place = args.model_dump(exclude={"target"}, exclude_none=True)
        return await call.also("new", place | {"command": ssh.shell(self._target(args))})
