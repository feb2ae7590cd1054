"""Running programs outside any pane. Each has a session of its own, and a long one ends with the host."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE, STDOUT, Process
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial

import psutil

from covey.base.errors import ProgramError
from covey.base.output_tail import DRAIN_SECONDS, OutputSink, OutputTail

MAX_OUTPUT = 1 << 20
# The pipe's first line is the program's pid, which names its process group and its session. The pipe ends when the host
# does. Only Linux lets a shell find the rest of a session: in `stat` it is the fourth field after the program's name.
_GUARD = """
read leader || exit
read _
kill -KILL "-$leader"
for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" || continue
    set -- ${line##*) }
    if [ "$4" = "$leader" ]; then kill -KILL "${line%% *}"; fi
done
"""
_GUARD_NAME = "covey-lifeline"

Start = Callable[..., Awaitable[Process]]
"""A function that starts a program, given more options for `create_subprocess_exec`."""


@dataclass(frozen=True)
class ProgramResult:
    """How a program ended, and the end of its output as plain text."""

    code: int | None
    """The exit code as a shell would give it, or None if the program took too long."""
    output: str


@dataclass(frozen=True)
class Captured:
    """The exit code and the whole output of a brief program."""

    code: int
    stdout: bytes
    stderr: bytes


@asynccontextmanager
async def _started(start: Start, folder: str, **options: object) -> AsyncIterator[Process]:
    """Start a program in a new session, and kill its process group if it still runs when the block ends."""
    if folder != "/":
        # Starting waits for the child to enter its folder, and a stalled mount must not hold the event loop for that.
        await asyncio.to_thread(os.stat, folder)
    process = await start(cwd=folder, start_new_session=True, **options)
    try:
        yield process
    finally:
        if process.returncode is None:
            _kill_group(process.pid)


def _kill_group(group: int) -> None:
    # macOS answers EPERM for a group that has ended and is not yet collected.
    with suppress(OSError):
        os.killpg(group, signal.SIGKILL)


@asynccontextmanager
async def tied_to_host(start: Start, folder: str) -> AsyncIterator[Process]:
    """Start a program whose process group is killed when the block ends, or the host does, however it does.

    For the latter a shell waits on a pipe of the host's. That guard starts first, and the child gives it its own pid
    before it runs the program, so there is no moment at which the program is unguarded. On Linux the guard kills
    the rest of the program's session too.
    """
    guard_end, host_end = os.pipe()
    try:
        try:
            guard = await asyncio.create_subprocess_exec(
                "/bin/sh", "-c", _GUARD, _GUARD_NAME, stdin=guard_end, stderr=DEVNULL, env={}, start_new_session=True
            )
        finally:
            os.close(guard_end)
        try:
            async with _started(start, folder, preexec_fn=lambda: os.write(host_end, b"%d\n" % os.getpid())) as process:
                try:
                    yield process
                finally:
                    _kill_group(process.pid)
        finally:
            with suppress(ProcessLookupError):
                guard.kill()
            await guard.wait()
    finally:
        os.close(host_end)


def _kill_session(session: int) -> None:
    """Kill every process of a session. `timeout` and job control put programs in process groups of their own."""
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getsid(pid) == session:
                os.kill(pid, signal.SIGKILL)


async def run(
    argv: Sequence[str],
    folder: str,
    env: Mapping[str, str],
    seconds: float | None = None,
    sink: OutputSink | None = None,
) -> ProgramResult:
    """Run a program that may take long, tied to the host. Whatever it leaves running ends with it, or with a cancel."""
    env = {**env, "PWD": folder}
    start = partial(asyncio.create_subprocess_exec, *argv, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT, env=env)
    try:
        async with tied_to_host(start, folder) as process:
            output = OutputTail(process.stdout, sink)
            try:
                code = await asyncio.wait_for(process.wait(), seconds)
            except TimeoutError:
                code = None
            finally:
                _kill_session(process.pid)
    except OSError as error:
        raise ProgramError(f"The command cannot be run in {folder}: {error.strerror}.") from None
    if code is not None and code < 0:
        code = 128 - code
    return ProgramResult(code, await output.text())


async def capture(
    argv: Sequence[str],
    env: Mapping[str, str],
    seconds: float,
    stderr: int = PIPE,
    *,
    stdin: bytes | None = None,
    tail: int | None = None,
) -> Captured | None:
    """Run a brief program and keep all its output. Returns None if it floods or hangs, and raises OSError.

    With `tail` no standard output is a flood. Its first `MAX_OUTPUT` bytes are kept, and the last `tail` of the rest.
    """
    source = DEVNULL if stdin is None else PIPE
    start = partial(asyncio.create_subprocess_exec, *argv, stdin=source, stdout=PIPE, stderr=stderr, env=dict(env))
    async with _started(start, "/") as process:
        if process.stdin and stdin is not None:
            # The program may have ended already, and uvloop then raises RuntimeError.
            with suppress(OSError, RuntimeError):
                process.stdin.write(stdin)
            process.stdin.close()
        with suppress(TimeoutError):
            return await asyncio.wait_for(_read_to_exit(process, tail), seconds)
        # The program itself may have ended, and left a child that holds its output open.
        _kill_group(process.pid)
        # A pipe is closed only once it has been read to its end.
        with suppress(TimeoutError):
            await asyncio.wait_for(_read_to_exit(process, tail), DRAIN_SECONDS)
    return None


async def _read_to_exit(process: Process, tail: int | None) -> Captured | None:
    """Return a program's exit code and outputs, or None if it floods one of them."""
    output, errors = await asyncio.gather(_read(process, process.stdout, tail), _read(process, process.stderr))
    code = await process.wait()
    if output is None or errors is None:
        return None
    return Captured(code, output, errors)


async def _read(process: Process, stream: asyncio.StreamReader | None, tail: int | None = None) -> bytes | None:
    """Return all of one of a program's outputs. A program that floods it is killed, and gives None."""
    if stream is None:
        return b""
    try:
        start = await stream.readexactly(MAX_OUTPUT)
    except asyncio.IncompleteReadError as whole:
        return whole.partial
    if tail is not None:
        end = bytearray()
        while chunk := await stream.read(MAX_OUTPUT):
            end += chunk
            del end[: max(0, len(end) - tail)]
        return start + end
    _kill_group(process.pid)
    while await stream.read(MAX_OUTPUT):
        pass
    return None


async def capture_output(argv: Sequence[str], env: Mapping[str, str], seconds: float) -> bytes | None:
    """Return a brief program's standard output, or None if it cannot start, fails, floods or hangs."""
    try:
        captured = await capture(argv, env, seconds, stderr=DEVNULL)
    except OSError:
        return None
    return captured.stdout if captured and not captured.code else None
