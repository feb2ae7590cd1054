"""Folders that last as long as one check, and are removed however it or the host ends."""

import asyncio
import os
import secrets
import tempfile
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from covey.base.errors import FileError
from covey.base.paths import inside

_PREFIX = "covey-check-"
# It waits for the end of a pipe of the host's. A check may have left folders that cannot be written, and one that is
# being killed along with the host may still be writing.
_REMOVER = """
read _
for attempt in 1 2 3 4 5; do
    rm -rf "$1" && exec rm -f "$2"
    chmod -R u+rwX "$1"
    rm -rf "$1" && exec rm -f "$2"
    sleep 1
done
"""


def choose_parent(candidates: Iterable[str], project: str) -> str:
    """The first of some folders from which a check finds nothing that the commit and the worktree lack."""
    for folder in map(os.path.realpath, candidates):
        # Node looks for a package in every folder above. A space would break the first line of every script.
        has_packages = any((above / "node_modules").exists() for above in (Path(folder), *Path(folder).parents))
        if os.access(folder, os.W_OK) and not (has_packages or " " in folder or inside(folder, project)):
            return folder
    raise FileError(
        "There is no folder for the check: Covey's state folder and the temporary folders each lie in the project, "
        "beneath a node_modules or on a path with a space. Set TMPDIR to another, and restart Covey."
    )


class ScratchFolders:
    """Makes the folders. Each has a link in `records` while it exists, which outlasts a power cut."""

    def __init__(self, records: str) -> None:
        self._records = records

    @asynccontextmanager
    async def make(self, project: str) -> AsyncIterator[str]:
        """An empty private folder outside `project`."""
        # The state folder is usually on the project's disk, where files can be cloned. /tmp is often memory.
        candidates = (os.path.dirname(self._records), tempfile.gettempdir(), "/var/tmp", "/tmp")
        name = _PREFIX + secrets.token_hex(4)
        folder = os.path.join(choose_parent(candidates, project), name)
        record = os.path.join(self._records, name)
        remover = await _start_remover(folder, record)
        try:
            os.makedirs(self._records, mode=0o700, exist_ok=True)
            os.symlink(folder, record)
            os.mkdir(folder, 0o700)
            yield folder
        finally:
            await _remove(remover)

    def leftovers(self) -> list[str]:
        """The records of the folders that exist now."""
        with suppress(FileNotFoundError):
            return [entry.path for entry in os.scandir(self._records) if entry.is_symlink()]
        return []

    async def sweep(self, records: Iterable[str]) -> None:
        """Remove the folders that an earlier host left."""
        for record in records:
            with suppress(FileNotFoundError):
                if os.path.basename(folder := os.readlink(record)).startswith(_PREFIX):
                    await _remove(await _start_remover(folder, record))


async def _start_remover(folder: str, record: str) -> Process:
    return await asyncio.create_subprocess_exec(
        *("/bin/sh", "-c", _REMOVER, "covey-remover", folder, record),
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
        start_new_session=True,
    )


async def _remove(remover: Process) -> None:
    if remover.stdin:
        remover.stdin.close()
    await remover.wait()
