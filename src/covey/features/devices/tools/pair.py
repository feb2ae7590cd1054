"""`pair` and `devices`: phones and tablets, and what each may do."""

import time
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from covey.access.identity.callers import on_device
from covey.access.identity.device_rights import RIGHTS, Right, completed, without
from covey.access.identity.devices import Device, Devices, DeviceView
from covey.access.policy.policy import Group, Risk
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.api.arguments import Args
from covey.api.lifecycle import HostLifecycle
from covey.api.results import Result, table
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError, UsageError
from covey.features.devices import qr
from covey.store.settings_file import SettingsFile

Name = Annotated[str, Field(max_length=200)]
Words = Annotated[
    list[Name], BeforeValidator(lambda value: [value] if isinstance(value, str) else value), Field(max_length=20)
]


def _rights(words: list[str]) -> list[Right]:
    wanted = {word for each in words for word in each.lower().replace(",", " ").split()}
    if unknown := wanted - {*RIGHTS, "all"}:
        raise UsageError(f"There is no right {min(unknown)[:40]!r}; choose from {', '.join(RIGHTS)} or all.")
    return completed(right for right in RIGHTS if wanted & {right, "all"})


def _listed(rights: list[Right]) -> str:
    return ", ".join(rights) or "none"


class PairArgs(Args):
    name: Annotated[Name, Field(description="default phone")] | None = None
    rights: Words = Field(default=["watch"], description=f"{', '.join(RIGHTS)} or all; default watch")
    url: Annotated[str, Field(description="first set public_url to this", max_length=1000)] | None = None


class Pairing(Result):
    device: int
    name: str
    rights: list[Right]
    url: str
    expires: float
    qr: list[str]
    """The link's QR code with its margin: rows of 1 for dark and 0 for light."""

    def plain(self) -> str:
        until = time.strftime("%H:%M:%S", time.localtime(self.expires))
        return (
            f"{qr.for_terminal(self.qr)}\n\nScan this with the device, or open\n{self.url}\n"
            f"It works once, until {until}, and pairs {self.name} with the rights: {_listed(self.rights)}.\n"
            f"`covey devices grant {self.device} RIGHT...` gives it more: {', '.join(RIGHTS)} or all."
        )


@dataclass
class PairDevice(Tool[PairArgs, Pairing]):
    name = "pair"
    description = "Show a QR code that pairs one phone or tablet. It works once, for a few minutes."
    group = Group.OWNER
    positional = ("name",)
    over_mcp = False

    devices: Devices
    settings: SettingsFile
    lifecycle: HostLifecycle

    async def plan(self, call: Call, args: PairArgs) -> Plan[Pairing]:
        rights = _rights(args.rights)

        def act() -> Pairing:
            if args.url is not None:
                self.settings.set({"public_url": args.url})
            address = self._address()
            device, code = self.devices.invite(args.name, rights)
            url = f"{address}/#code={code}"
            return Pairing(**device.view().model_dump(), url=url, qr=qr.rows(url))

        where = f", at {args.url}" if args.url else ""
        return Plan(f"make a link that pairs a device with the rights: {_listed(rights)}{where}", giving(act))

    def _address(self) -> str:
        if self.settings.written.public_url != self.devices.url:
            raise CoveyError("The new public_url in config.toml waits for you to confirm it; see `covey approvals`.")
        if self.devices.url is None:
            raise CoveyError(
                f"A device reaches Covey through your own HTTPS proxy for {self.lifecycle.url}, such as "
                f"`tailscale serve --bg {self.lifecycle.url}`; start one, then run `covey pair --url https://ITS-ADDRESS`."
            )
        return self.devices.url


class DevicesArgs(Args):
    action: Literal["list", "grant", "withhold", "rename", "revoke"] = "list"
    device: Annotated[Name, Field(description="its name or id")] | None = None
    words: Words = Field(default=[], description="the rights, or the new name")
    all: Annotated[bool, Field(description="for revoke: every device")] = False

    @model_validator(mode="after")
    def _complete(self) -> Self:
        one, words = self.device is not None and not self.all, len(self.words)
        right = {
            "list": self.device is None and not self.all,
            "grant": one and words > 0,
            "withhold": one and words > 0,
            "rename": one and words == 1,
            "revoke": (self.device is None) == self.all and not words,
        }
        if not right[self.action]:
            raise ValueError(
                "Use `devices`, `devices grant|withhold DEVICE RIGHT...`, `devices rename DEVICE NAME`, "
                "`devices revoke DEVICE` or `devices revoke --all`."
            )
        return self


def _presence(device: DeviceView) -> str:
    if device.expires is not None:
        return "its link has not been opened"
    return "connected" if device.connected else time.strftime("seen %Y-%m-%d %H:%M", time.localtime(device.seen))


class DeviceList(Result):
    devices: list[DeviceView]
    public_url: str | None

    def plain(self) -> str:
        rows = [[str(one.device), one.name, _listed(one.rights), _presence(one)] for one in self.devices]
        if not rows:
            return "No device is paired; `covey pair` pairs one."
        reach = (
            f"They reach Covey at {self.public_url}." if self.public_url else "None can connect: public_url is unset."
        )
        return f"{table([['ID', 'NAME', 'RIGHTS', 'STATE'], *rows])}\n{reach}"


@dataclass
class ManageDevices(Tool[DevicesArgs, DeviceList]):
    name = "devices"
    description = "List the paired devices, change one's rights or name, or revoke it."
    group = Group.OWNER
    positional = ("action", "device", "words")
    over_mcp = False

    devices: Devices
    turns: Turns
    queue: TypingQueue

    async def plan(self, call: Call, args: DevicesArgs) -> Plan[DeviceList]:
        if args.action == "list":
            return Plan("list the devices", giving(self._listing), risk=Risk(reads=True))
        chosen = list(self.devices) if args.device is None else [self.devices.find(args.device)]
        rights = _rights(args.words) if args.action in ("grant", "withhold") else []

        def act() -> DeviceList:
            for device in chosen:
                if args.action == "rename":
                    self._rename(device, args.words[0])
                elif args.action == "grant":
                    self.devices.set_rights(device, [*device.rights, *rights])
                elif args.action == "withhold":
                    self.devices.set_rights(device, without(device.rights, rights))
                else:
                    self.devices.revoke(device)
                if "type" not in device.rights:
                    self._take_back_prompts(device)
            return self._listing()

        names = ", ".join(device.name for device in chosen) or "(none)"
        sentence = {
            "grant": f"give the device {names} the rights: {_listed(rights)}",
            "withhold": f"take from the device {names} the rights: {_listed(rights)}",
            "rename": f"rename the device {names} to {' '.join(args.words)}",
            "revoke": f"revoke the device {names}",
        }
        return Plan(sentence[args.action], giving(act))

    def _listing(self) -> DeviceList:
        return DeviceList(devices=[device.view() for device in self.devices], public_url=self.devices.url)

    def _waiting_prompts(self, device: Device) -> list[Turn]:
        return [one for one in self.turns.open.values() if one.sender == on_device(device).name and one.typed is None]

    def _rename(self, device: Device, name: str) -> None:
        # They are known by their sender's name, and revoking must find them.
        if self._waiting_prompts(device):
            raise CoveyError(f"Prompts from {device.name} are still queued; rename it once they have been typed.")
        self.devices.rename(device, name)

    def _take_back_prompts(self, device: Device) -> None:
        # From the back, so that none is started in place of the one before it.
        for turn in reversed(self._waiting_prompts(device)):
            self.queue.cancel(turn, f"{device.name} may no longer type")
