"""`devices`: list the paired phones and tablets, and change what each may do."""

import time
from collections.abc import Callable
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.identity.callers import on_device
from covey.access.identity.device_rights import without
from covey.access.identity.devices import Device, Devices, DeviceView
from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.api.arguments import ONE_OR_MANY, Args
from covey.api.results import Result, table
from covey.api.tool import A, AnyTool, Call, Plan, Tool, giving
from covey.base.errors import BusyError
from covey.base.hints import option
from covey.base.ids import Sentence
from covey.features.devices.arguments import RIGHTS_HELP, DeviceName, RightWords, list_rights, parse_rights

DeviceRef = Annotated[DeviceName, Field(description="its name or id")]


class DeviceRightsArgs(Args):
    device: DeviceRef
    words: Annotated[RightWords, Field(title="RIGHT", description=RIGHTS_HELP, min_length=1)]


class RenameDeviceArgs(Args):
    device: DeviceRef
    words: Annotated[list[DeviceName], ONE_OR_MANY, Field(title="NAME", min_length=1, max_length=1)]


class RevokeDeviceArgs(Args):
    device: DeviceRef | None = None
    all: Annotated[bool, Field(description="every device")] = False

    @model_validator(mode="after")
    def _one_or_all(self) -> Self:
        if (self.device is None) != self.all:
            raise ValueError(Sentence("`devices revoke` needs either a device or ", option("all"), "."))
        return self


def _presence(device: DeviceView) -> str:
    if device.expires is not None:
        return "its link has not been opened"
    return "connected" if device.connected else time.strftime("seen %Y-%m-%d %H:%M", time.localtime(device.seen))


class DeviceList(Result):
    """The paired devices and the unused links."""

    devices: list[DeviceView]
    public_url: str | None

    def plain(self) -> str:
        rows = [[str(one.device), one.name, list_rights(one.rights), _presence(one)] for one in self.devices]
        if not rows:
            return "No device is paired; `covey pair` pairs one."
        reach = "None can connect: public_url is unset."
        if self.public_url:
            reach = f"They reach Covey at {self.public_url}."
        return f"{table([['ID', 'NAME', 'RIGHTS', 'STATE'], *rows], wrap=True)}\n{reach}"


class DevicesTool(Tool[A, DeviceList]):
    """What the subcommands of `devices` share. Each answers with the list of devices."""

    name = "devices"
    description = "List the paired devices, change one's rights or name, or revoke it."
    group = Group.OWNER
    over_mcp = False

    devices: Devices
    turns: Turns
    queue: TypingQueue

    def listing(self) -> DeviceList:
        return DeviceList(devices=[device.view() for device in self.devices], public_url=self.devices.url)

    def plan_change(self, sentence: str, chosen: list[Device], change: Callable[[Device], None]) -> Plan[DeviceList]:
        """Plan a change to each of some devices. One that may no longer type loses its queued prompts."""

        def act() -> DeviceList:
            for device in chosen:
                change(device)
                if "type" not in device.rights:
                    self._cancel_prompts(device)
            return self.listing()

        return Plan(sentence, giving(act))

    def queued_prompts(self, device: Device) -> list[Turn]:
        return [one for one in self.turns.open.values() if one.sender == on_device(device).name and one.typed is None]

    def _cancel_prompts(self, device: Device) -> None:
        # From the back, so that none is started in place of the one before it.
        for turn in reversed(self.queued_prompts(device)):
            self.queue.cancel(turn, f"{device.name} may no longer type")


class ListDevices(DevicesTool[Args]):
    action = "list"
    summary = "List the devices and unused links, with their rights."
    is_default = True
    examples = ("devices",)

    async def plan(self, call: Call, args: Args) -> Plan[DeviceList]:
        return Plan("list the devices", giving(self.listing), risk=Risk(reads=True))


class GrantRights(DevicesTool[DeviceRightsArgs]):
    action = "grant"
    summary = "Give a device more rights."
    positional = ("device", "words")
    examples = ("devices grant phone approve type",)

    async def plan(self, call: Call, args: DeviceRightsArgs) -> Plan[DeviceList]:
        device = self.devices.find(args.device)
        rights = parse_rights(args.words)
        sentence = f"give the device {device.name} the rights: {list_rights(rights)}"
        return self.plan_change(sentence, [device], lambda one: self.devices.set_rights(one, [*one.rights, *rights]))


class WithholdRights(DevicesTool[DeviceRightsArgs]):
    action = "withhold"
    summary = "Take rights from a device."
    positional = ("device", "words")
    examples = ("devices withhold phone type",)

    async def plan(self, call: Call, args: DeviceRightsArgs) -> Plan[DeviceList]:
        device = self.devices.find(args.device)
        taken = parse_rights(args.words)
        sentence = f"take from the device {device.name} the rights: {list_rights(taken)}"
        return self.plan_change(
            sentence, [device], lambda one: self.devices.set_rights(one, without(one.rights, taken))
        )


class RenameDevice(DevicesTool[RenameDeviceArgs]):
    action = "rename"
    summary = "Give a device another name."
    positional = ("device", "words")
    examples = ("devices rename phone pixel",)

    async def plan(self, call: Call, args: RenameDeviceArgs) -> Plan[DeviceList]:
        def rename(device: Device) -> None:
            # Prompts are known by their sender's name, and revoking must find them.
            if self.queued_prompts(device):
                raise BusyError(f"Prompts from {device.name} are still queued; rename it once they have been typed.")
            self.devices.rename(device, args.words[0])

        device = self.devices.find(args.device)
        return self.plan_change(f"rename the device {device.name} to {args.words[0]}", [device], rename)


class RevokeDevice(DevicesTool[RevokeDeviceArgs]):
    action = "revoke"
    summary = "End a device's credential, close its connections, and cancel its queued prompts."
    positional = ("device",)
    examples = ("devices revoke phone",)
    known_as = ("unpair",)

    async def plan(self, call: Call, args: RevokeDeviceArgs) -> Plan[DeviceList]:
        chosen = list(self.devices) if args.device is None else [self.devices.find(args.device)]
        names = ", ".join(device.name for device in chosen) or "(none)"
        return self.plan_change(f"revoke the device {names}", chosen, self.devices.revoke)


SUBCOMMANDS: list[type[AnyTool]] = [ListDevices, GrantRights, WithholdRights, RenameDevice, RevokeDevice]
