"""The kinds of caller, one class for each: the owner, a paired device, a script, a pane and a guest."""

import re
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from covey.access.identity.devices import Device
from covey.access.identity.origin import Origin
from covey.workspace.pane import Pane

CallerKind = Literal["owner", "device", "script", "pane", "guest"]


@dataclass(frozen=True)
class Caller:
    """Whoever makes a call. The subclass says what kind of caller it is."""

    kind: ClassVar[CallerKind]
    is_owner: ClassVar[bool] = False
    """Whether this is the person, with every right. A device and a script are not."""
    acts_for_owner: ClassVar[bool] = False
    """Whether this is the owner, or a device or script that speaks and sees as the owner does.

    A device or a script reaches only the tools that declare it, so test this only in code that those tools run.
    """

    key: str
    """The stored identity, which is the same for all of one caller's calls and for nobody else's."""
    name: str
    pane: Pane | None = None
    """The pane that the caller runs in. A guest has one if it runs in a linked pane."""

    @property
    def device(self) -> Device | None:
        """The paired device that the call comes from, if any."""
        return None

    def described(self) -> str:
        """Say who the caller is, as a clause that follows "this call"."""
        return f"comes from {self.name}"


class Owner(Caller):
    """The person, in the app or at a terminal outside Covey."""

    kind = "owner"
    is_owner = True
    acts_for_owner = True


@dataclass(frozen=True, kw_only=True)
class DeviceCaller(Caller):
    """A paired device, which acts for the owner as far as its rights go."""

    kind = "device"
    acts_for_owner = True

    paired: Device

    @property
    def device(self) -> Device:
        return self.paired


class ScriptCaller(Caller):
    """A script that holds the token which the owner made for the rooms' HTTP API."""

    kind = "script"
    acts_for_owner = True


@dataclass(frozen=True)
class PaneCaller(Caller):
    """A program in one of Covey's own panes."""

    kind = "pane"

    pane: Pane = field()

    def described(self) -> str:
        return f"comes from pane {self.pane.id}"


@dataclass(frozen=True)
class Guest(Caller):
    """A program that is neither the owner's nor in one of Covey's own panes."""

    kind = "guest"

    why: str = ""
    """The evidence that the guest is not the owner, as a clause."""
    agent: str | None = None
    """The agent that the guest runs under."""
    origin: Origin | None = field(default=None, compare=False)
    """The session of the agent that ran the guest's command."""
    started_covey: bool = False
    """Whether this very command found Covey stopped, and started it."""

    def described(self) -> str:
        return f"is a guest's, because {self.why}"

    def named(self, name: str) -> "Guest":
        """Return the guest under the name that it gives itself, which is always shown as a guest's."""
        name = re.sub(r"[^\w.-]+", "-", name, flags=re.ASCII)[:32].strip("-")
        return replace(self, name=f"guest:{name}") if name and not self.pane else self


OWNER = Owner("owner", "the owner")
SCRIPT = ScriptCaller("script", "a script")


def pane_key(number: int) -> str:
    """Return the caller key of a pane."""
    return f"pane {number}"


def pane_of_key(key: str) -> int | None:
    """Return the id of the pane that a caller key belongs to, or None for any other caller."""
    kind, _, number = key.partition(" ")
    return int(number) if kind == "pane" and number.isdecimal() else None


def in_pane(pane: Pane) -> PaneCaller:
    return PaneCaller(pane_key(pane.id), pane.handle, pane)


def on_device(device: Device) -> DeviceCaller:
    # It shares the owner's key, and so the owner's inbox.
    return DeviceCaller(OWNER.key, f"device:{device.name}", paired=device)


def guest(key: str, name: str | None, why: str) -> Guest:
    return Guest(f"guest {key}", f"guest:{name}" if name else "a guest", why=why)
