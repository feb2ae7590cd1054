"""Callers on other machines."""

import re

from covey.access.identity.callers import Caller


def machine_key(number: int) -> str:
    return f"machine {number}"


def from_machine(number: int, machine: str, key: str, name: str) -> Caller:
    """Whatever another machine calls it, it is a guest here, and its name says where it is from."""
    name = re.sub(r"[^\w.:-]+", "-", name, flags=re.ASCII)[:64]
    return Caller("guest", f"{machine_key(number)} {key}", f"{machine}:{name}", why=f"it comes from {machine}")


def machine_of(key: str) -> str | None:
    """The key of the machine that a caller is on, if that is another."""
    return " ".join(key.split(" ")[:2]) if key.startswith("machine ") else None


def is_remote(caller: Caller) -> bool:
    return machine_of(caller.key) is not None
