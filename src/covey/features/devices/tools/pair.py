"""`pair`: make the link that pairs a phone or tablet."""

import time
from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import Right
from covey.access.identity.devices import Devices
from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.lifecycle import HostLifecycle
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import WrongStateError
from covey.base.hints import advice, advised, use
from covey.base.ids import Sentence
from covey.features.devices import qr
from covey.features.devices.arguments import RIGHTS_HELP, DeviceName, RightWords, list_rights, parse_rights
from covey.store.settings_file import SettingsFile


class PairArgs(Args):
    name: Annotated[DeviceName, Field(description="a name for the device; default phone")] | None = None
    rights: RightWords = Field(default=["watch"], description=f"{RIGHTS_HELP}; default watch")
    url: Annotated[str, Field(description="first set public_url to this", max_length=1000)] | None = None


class Pairing(Result):
    """A link that pairs one device."""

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
            f"It works once, until {until}, and pairs {self.name} with the rights: {list_rights(self.rights)}.\n"
            f"`covey devices grant {self.device} RIGHT...` gives it more: {RIGHTS_HELP}."
        )


class PairDevice(Tool[PairArgs, Pairing]):
    name = "pair"
    description = "Show a QR code that pairs one phone or tablet. It works once, for a few minutes."
    group = Group.OWNER
    positional = ("name",)
    over_mcp = False
    examples = ("pair phone --rights watch,approve",)
    known_as = ("phone", "mobile", "qr")

    devices: Devices
    settings: SettingsFile
    lifecycle: HostLifecycle

    async def plan(self, call: Call, args: PairArgs) -> Plan[Pairing]:
        rights = parse_rights(args.rights)

        async def act() -> Pairing:
            if args.url is not None:
                await self.settings.save({"public_url": args.url})
            address = self._address()
            device, code = self.devices.invite(args.name, rights)
            url = f"{address}/#code={code}"
            return Pairing(**device.view().model_dump(), url=url, qr=qr.rows(url))

        where = f", at {args.url}" if args.url else ""
        return Plan(f"make a link that pairs a device with the rights: {list_rights(rights)}{where}", act)

    def _address(self) -> str:
        if self.settings.written.public_url != self.devices.url:
            raise WrongStateError(
                advised("The new public_url in config.toml waits for you to confirm it", "see ", use("covey approvals"))
            )
        if self.devices.url is None:
            raise WrongStateError(
                Sentence(
                    f"A device reaches Covey through your own HTTPS proxy for {self.lifecycle.url}",
                    advice(f", such as `tailscale serve --bg {self.lifecycle.url}`"),
                    "; start one, then ",
                    advice("run ", use("covey pair", url="https://ITS-ADDRESS"), in_page="give its address"),
                    ".",
                )
            )
        return self.devices.url
