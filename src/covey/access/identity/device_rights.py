"""The rights that a paired device can have. Whatever does not declare which of them it needs is refused."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

Right = Literal["watch", "rooms", "manage-rooms", "board", "approve", "type"]
RIGHTS: tuple[Right, ...] = get_args(Right)
_INCLUDES: dict[Right, Right] = {"type": "watch", "manage-rooms": "rooms"}
Needs = tuple[Right, ...]
"""The rights that a device must all have. With none, any paired device may."""


def with_included(rights: Iterable[Right]) -> list[Right]:
    """Return the rights in order, with those that they include."""
    wanted = {each for right in rights for each in (right, _INCLUDES.get(right))}
    return [right for right in RIGHTS if right in wanted]


def without(rights: Iterable[Right], taken: Collection[Right]) -> list[Right]:
    """Return the rights that are left. A right that includes a taken one is taken too."""
    return [right for right in rights if right not in taken and _INCLUDES.get(right) not in taken]


@dataclass(frozen=True)
class DeviceRule:
    """One way in which a paired device may call a tool. A call with any other argument is not covered."""

    needs: Needs
    arguments: frozenset[str] = frozenset()
    looks: bool = False
    """Whether the call changes nothing, and so stays out of the activity record."""


def may_look(right: Right, *arguments: str) -> DeviceRule:
    """Let a device with this right make a call that changes nothing."""
    return DeviceRule((right,), frozenset(arguments), looks=True)


def may_act(right: Right, *arguments: str) -> DeviceRule:
    """Let a device with this right make a call that changes something."""
    return DeviceRule((right,), frozenset(arguments))


def refusal(rights: Collection[Right], needs: Needs | None, what: str) -> str | None:
    """Return the sentence that refuses a device, or None if it may. `what` follows the word "cannot"."""
    if needs is None:
        return f"A paired device cannot {what}; do that on the computer."
    if missing := " and ".join(f"`{right}`" for right in needs if right not in rights):
        return f"This device cannot {what} without {missing}, which Settings → Devices on the computer can give it."
    return None
