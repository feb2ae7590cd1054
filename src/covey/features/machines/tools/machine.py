"""`machine`: list, link, remove and reconnect other machines."""

from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word
from covey.api.results import Done, Result, table
from covey.api.tool import A, AnyTool, Call, Plan, R, Tool, giving
from covey.base.errors import UnsupportedError
from covey.base.waits import awaiting
from covey.features.machines import ssh
from covey.features.machines.dialer import Dialer
from covey.features.machines.machines import Machine, Machines, checked_machine_name
from covey.features.machines.remote_state import MachineView, RemoteState

_TRUST = "Covey will log in there with your keys, and show what that machine sends."


class MachineArgs(Args):
    name: Word


class AddMachineArgs(MachineArgs):
    target: Annotated[Word, Field(title="SSH-TARGET", description="what you would give `ssh`")]
    command: Annotated[Word | None, Field(title="PATH", description="its `covey`, if that is not on its PATH")] = None
    alias: Annotated[Word | None, Field(alias="as", title="NAME", description="its name for this machine")] = None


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
        return "\n".join([table([["NAME", "TARGET", "LINK", "PANES", "UNSENT"], *rows], cut=("TARGET",)), *problems])


class MachineTool(Tool[A, R]):
    """What the subcommands of `machine` share."""

    name = "machine"
    description = "List, add, remove or reconnect the other machines whose panes you reach through SSH."
    group = Group.HOST
    over_mcp = False
    local_only = True

    machines: Machines
    dialer: Dialer
    remote_state: RemoteState

    async def connect(self, call: Call, machine: Machine) -> Done:
        # An agent does not choose which `ssh` the host runs.
        with awaiting(f"Connecting to {machine.target or machine.name} by SSH, and starting Covey there"):
            await self.dialer.connect(machine, call.env if call.caller.is_owner else {})
        return Done(done=f"{machine.name} is linked. Its panes are {machine.name}:PANE, and `panes` lists them.")


class ListMachines(MachineTool[Args, MachineList]):
    action = "list"
    summary = "List the linked machines, and the state of each link."
    is_default = True
    examples = ("machine",)
    known_as = ("remote", "remotes", "hosts")

    async def plan(self, call: Call, args: Args) -> Plan[MachineList]:
        listing = MachineList(machines=list(map(self.remote_state.view, self.machines)))
        return Plan("list the machines", giving(lambda: listing), risk=Risk(reads=True))


class AddMachine(MachineTool[AddMachineArgs, Done]):
    action = "add"
    summary = "Link a machine that has Covey, and start Covey there."
    positional = ("name", "target")
    examples = ("machine add big me@big.example.com",)

    async def plan(self, call: Call, args: AddMachineArgs) -> Plan[Done]:
        name = checked_machine_name(args.name)
        target = ssh.checked_target(args.target)
        command = None if args.command is None else ssh.checked_command(args.command)
        alias = None if args.alias is None else checked_machine_name(args.alias)
        self.machines.check_can_add(name)

        async def act() -> Done:
            machine = self.machines.add(Machine(0, name, target, command, alias))
            try:
                return await self.connect(call, machine)
            except BaseException:
                self.machines.remove(machine)
                raise

        detail = " ".join(ssh.relay(target, command, start=True))
        return Plan(f"link the machine {target} as {name}", act, detail, risk=Risk(warning=_TRUST))


class RemoveMachine(MachineTool[MachineArgs, Done]):
    action = "remove"
    summary = "Unlink a machine. Its panes keep running."
    positional = ("name",)
    examples = ("machine remove big",)

    async def plan(self, call: Call, args: MachineArgs) -> Plan[Done]:
        machine = self.machines.named(args.name)

        def act() -> Done:
            self.machines.remove(machine)
            rest = "Its panes keep running there." if machine.target else "It comes back if it links here again."
            return Done(done=f"Removed {machine.name}. {rest}")

        return Plan(f"remove the machine {machine.name}", giving(act))


class ReconnectMachine(MachineTool[MachineArgs, Done]):
    action = "reconnect"
    summary = "Make a link again now, and start Covey there."
    positional = ("name",)
    examples = ("machine reconnect big",)

    async def plan(self, call: Call, args: MachineArgs) -> Plan[Done]:
        machine = self.machines.named(args.name)
        if machine.target is None:
            raise UnsupportedError(f"{machine.name} links to this machine, so only it can reconnect.")
        return Plan(f"reconnect {machine.name}, and start Covey there", lambda: self.connect(call, machine))


SUBCOMMANDS: list[type[AnyTool]] = [ListMachines, AddMachine, RemoveMachine, ReconnectMachine]
