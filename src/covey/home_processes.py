"""Finding a home's host and keeper among the running processes, for when their sockets do not answer."""

import os
from contextlib import suppress

import psutil

from covey import system

HOST = "covey.server"
KEEPER = "covey.keeper"


def command_line(process: psutil.Process) -> list[str]:
    try:
        return process.cmdline()
    except (psutil.Error, SystemError):  # psutil 7.2.2 raises the latter on macOS for some that it may not read.
        return []


def role_of(process: psutil.Process) -> str | None:
    """Return HOST or KEEPER if a process is one of those, of whichever home."""
    words = command_line(process)
    if words[1:4] != ["-P", "-X", "utf8"] or "-m" not in words[:-1]:
        return None
    module = words[words.index("-m") + 1]
    return module if module in (HOST, KEEPER) else None


def find(role: str, state: str) -> list[psutil.Process]:
    """Return this user's hosts or keepers that run in a state folder, or did so when it was deleted or moved."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if role_of(process) == role and process.uids().real == os.getuid() and _belongs_to(process, state):
                found.append(process)
    return found


def _belongs_to(process: psutil.Process, state: str) -> bool:
    words = command_line(process)
    # This raises for a process whose view of the files is hidden, which therefore counts as another home's.
    folder = process.cwd()
    # A host's second argument is its state folder. A keeper's arguments do not name it.
    if HOST in words[:-2]:
        folder = words[words.index(HOST) + 2]
    return os.path.realpath(folder) == os.path.realpath(state) and not system.sees_another_folder(process.pid, state)
