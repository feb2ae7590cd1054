"""The callers: the owner, a paired device, a pane, or a guest."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal

from covey.access.identity.devices import Device
from covey.access.identity.origin import Origin
from covey.workspace.pane import Pane


@dataclass(frozen=True)
class Caller:
    kind: Literal["owner", "pane", "guest"]
    key: str
    """The same for all of one caller's calls, and for nobody else's."""
    name: str
    pane: Pane | None = None
    """Its own. A guest has one if it runs in a linked pane."""
    why: str = ""
    """What showed that a guest is not the owner."""
    device: Device | None = None
    """A paired device speaks as the owner, but only as far as `rights.py` lets it."""
    agent: str | None = None
    """The agent that a guest runs under."""
    origin: Origin | None = field(default=None, compare=False)
    """For a guest's command that an agent ran, that agent's session."""
    started_covey: bool = False
    """This very command of a guest's found Covey stopped, and started it."""

    @property
    def is_owner(self) -> bool:
        return self.kind == "owner"

    def named(self, name: str) -> "Caller":
        """A guest may say what it is called, but is always shown as a guest."""
        name = re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII)[:32].strip("-")
        return replace(self, name=f"guest:{name}") if self.kind == "guest" and name and not self.pane else self


OWNER = Caller("owner", "owner", "the owner")
SCRIPT = Caller("owner", "script", "a script")
"""It holds a token that the owner made for rooms. The gate lets it reach nothing else."""


def pane_key(number: int) -> str:
    return f"pane {number}"


def in_pane(pane: Pane) -> Caller:
    return Caller("pane", pane_key(pane.id), pane.handle, pane)


def on_device(device: Device) -> Caller:
    return Caller("owner", OWNER.key, f"device:{device.name}", device=device)


def guest(key: str, name: str | None, why: str) -> Caller:
    return Caller("guest", f"guest {key}", f"guest:{name}" if name else "a guest", why=why)
