"""Run a program for a moment, outside any pane."""

import asyncio
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Mapping, Sequence
from contextlib import suppress

_MAX_OUTPUT = 1 << 20


async def capture_output(argv: Sequence[str], env: Mapping[str, str], seconds: float) -> bytes | None:
    """None if it fails, floods or hangs."""
    try:
        process = await asyncio.create_subprocess_exec(
            *argv, env=env, cwd="/", stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL, start_new_session=True
        )
    except OSError:
        return None
    try:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                try:
                    await process.stdout.readexactly(_MAX_OUTPUT)  # type: ignore[union-attr]
                except asyncio.IncompleteReadError as whole:
                    return None if await process.wait() else whole.partial
        return None
    finally:
        if process.returncode is None:
            # macOS answers EPERM for a group that has ended and is not yet collected.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
