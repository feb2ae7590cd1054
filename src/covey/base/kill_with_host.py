"""Programs that end with the host, however it ends, along with all that they start."""

import asyncio
import os
import re
import signal
from asyncio.subprocess import DEVNULL, PIPE, STDOUT
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import psutil

from covey.base.errors import CoveyError
from covey.base.redact import CONTEXT, redact_part
from covey.base.signals import background

KEPT_BYTES = 8000
# Something that left the program's process group may hold its output open.
_DRAIN_SECONDS = 1.0
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


@dataclass(frozen=True)
class ProgramResult:
    code: int | None
    """As a shell would give it. None if it took too long."""
    output: str
    """Its end."""


@asynccontextmanager
async def start_tied_to_host(group: int) -> AsyncIterator[None]:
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
    await guard.wait()


class Tail:
    """Reads a program's output to the end, so that the program never blocks, and keeps the last of it."""

    def __init__(self, stream: asyncio.StreamReader | None) -> None:
        self._kept = b""
        self._reading = background(self._read(stream))

    async def _read(self, stream: asyncio.StreamReader | None) -> None:
        while stream and (data := await stream.read(1 << 16)):
            self._kept = (self._kept + data)[-(KEPT_BYTES + CONTEXT) :]

    async def text(self, seconds: float = _DRAIN_SECONDS) -> str:
        """The end of the output, once the program has ended."""
        await asyncio.wait([self._reading], timeout=seconds)
        return end_of(self._kept)


def end_of(output: bytes) -> str:
    """The last `KEPT_BYTES` of a program's output as plain text, which may begin in the middle of a line."""
    lines = _ESCAPES.sub("", output.decode(errors="replace")).split("\n")
    # A progress bar draws each frame over the one before.
    text = "\n".join(line.rstrip("\r").rpartition("\r")[2] for line in lines).strip()
    start = len(text) - len(text.encode()[-KEPT_BYTES:].decode(errors="ignore"))
    if not start:
        return text
    # Half of a secret would not be recognised later, so the line that is cut is redacted while it is whole.
    cut_line, line_break, rest = text[start:].partition("\n")
    return (redact_part(text, start, start + len(cut_line)) + line_break + rest).strip()


def last_output_line(output: str) -> str:
    lines = [line.strip() for line in output.splitlines() if line.strip()]
    return " ".join(lines[-3:])[-400:]


def _kill_session(session: int) -> None:
    """Kill every process of a session. `timeout` and job control put programs in process groups of their own."""
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == session:
                os.kill(pid, signal.SIGKILL)


async def run(argv: Sequence[str], folder: str, env: Mapping[str, str], seconds: float | None = None) -> ProgramResult:
    """Whatever it leaves running ends with it. Cancelling this ends it too."""
    code, env = None, {**env, "PWD": folder}
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, env=env, cwd=folder, start_new_session=True
        )
        output = Tail(process.stdout)
        with suppress(TimeoutError):
            async with start_tied_to_host(process.pid), asyncio.timeout(seconds):
                try:
                    code = await process.wait()
                finally:
                    _kill_session(process.pid)
    except OSError as error:
        raise CoveyError(f"The command cannot be run in {folder}: {error.strerror}.") from None
    return ProgramResult(128 - code if code and code < 0 else code, await output.text())
