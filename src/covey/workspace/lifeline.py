"""Programs that end with the host, however it ends, along with all that they start."""

import asyncio
import os
import re
import signal
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from covey.errors import CoveyError
from covey.signals import background

KEPT_BYTES = 8000
# Something that left the program's process group may hold its output open.
_DRAIN_SECONDS = 1.0
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")


@dataclass(frozen=True)
class Ran:
    code: int | None
    """As a shell would give it. None if it took too long."""
    output: str
    """Its end."""


@asynccontextmanager
async def tied(group: int) -> AsyncIterator[None]:
    """Kill a process group when the block or the host ends. For the latter, a shell waits on a pipe of the host's."""
    try:
        guard = await asyncio.create_subprocess_exec(
            *("/bin/sh", "-c", 'read _; kill -KILL "-$1"', "covey-lifeline", str(group)),
            stdin=PIPE,
            stderr=DEVNULL,
            env={},
            start_new_session=True,
        )
        try:
            yield
        finally:
            with suppress(ProcessLookupError):
                guard.kill()
    finally:
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)


class Tail:
    """Reads a program's output to the end, so that the program never blocks, and keeps the last of it."""

    def __init__(self, stream: asyncio.StreamReader | None) -> None:
        self._kept, self._cut = b"", False
        self._reading = background(self._read(stream))

    async def _read(self, stream: asyncio.StreamReader | None) -> None:
        while stream and (data := await stream.read(1 << 16)):
            self._cut |= len(self._kept) + len(data) > KEPT_BYTES
            self._kept = (self._kept + data)[-KEPT_BYTES:]

    async def text(self, seconds: float = _DRAIN_SECONDS) -> str:
        """For when the program has ended."""
        await asyncio.wait([self._reading], timeout=seconds)
        # Half of a line may be half of a secret, which would no longer be recognised.
        whole = self._kept.partition(b"\n")[2] if self._cut else self._kept
        return _ESCAPES.sub("", whole.decode(errors="replace")).strip()


def last_words(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return " ".join(lines[-3:])[-400:]


async def run(argv: Sequence[str], folder: str, env: Mapping[str, str], seconds: float | None = None) -> Ran:
    """Whatever it leaves running ends with it. Cancelling this ends it too."""
    code, env = None, {**env, "PWD": folder}
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, env=env, cwd=folder, start_new_session=True
        )
        output = Tail(process.stdout)
        with suppress(TimeoutError):
            async with tied(process.pid), asyncio.timeout(seconds):
                code = await process.wait()
    except OSError as error:
        raise CoveyError(f"The command cannot be run in {folder}: {error.strerror}.") from None
    return Ran(128 - code if code and code < 0 else code, await output.text())
