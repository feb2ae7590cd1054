"""Callers on other machines."""

import re

from covey.access.identity.callers import Guest


class RemoteGuest(Guest):
    """A caller on another machine. Whatever it is there, it is a guest here."""


def machine_key(number: int) -> str:
    """Return the key of a linked machine, with which the keys of all its callers begin."""
    return f"machine {number}"


def from_machine(number: int, machine: str, key: str, name: str) -> RemoteGuest:
    """Return a caller of another machine, under a name that says where it is from."""
    name = re.sub(r"[^\w.:-]+", "-", name, flags=re.ASCII)[:64]
    return RemoteGuest(f"{machine_key(number)} {key}", f"{machine}:{name}", why=f"it comes from {machine}")


def machine_of(key: str) -> str | None:
    """Return the key of the machine that a caller key belongs to, or None for a caller on this machine."""
    return " ".join(key.split(" ")[:2]) if key.startswith("machine ") else None
