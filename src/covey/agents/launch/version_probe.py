"""Run an agent's program for a moment, outside any pane, as when asking for its version."""

import asyncio
import os
import re
from collections.abc import Mapping

from covey.agents.launch import executables
from covey.base.subprocesses import capture_output

# Some take several seconds to start on a busy machine.
PATIENCE_SECONDS = 20.0
AT_ONCE = 4
_VERSION = re.compile(r"(?<![\d.])\d+\.\d+[\w.+-]*(?<![.])")


async def output_of(argv: list[str], env: Mapping[str, str]) -> str | None:
    """Return what a command prints, or None if it fails, floods or hangs."""
    output = await capture_output(argv, executables.environment_for(argv[0], env), PATIENCE_SECONDS)
    return None if output is None else output.decode(errors="replace")


class Versions:
    """The versions of agents' programs. Each is asked once, and again when its file is another."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[object, asyncio.Task[str | None]]] = {}
        self._slots = asyncio.Semaphore(AT_ONCE)

    async def of(self, program: str, env: Mapping[str, str]) -> str | None:
        try:
            found = await asyncio.to_thread(os.stat, program)
        except OSError:
            return None
        # npm gives every file the same time of modification.
        identity = found.st_dev, found.st_ino, found.st_size, found.st_ctime_ns
        if self._known.get(program, (None,))[0] != identity:
            self._known[program] = identity, asyncio.create_task(self._ask(program, env))
        return await asyncio.shield(self._known[program][1])

    async def _ask(self, program: str, env: Mapping[str, str]) -> str | None:
        async with self._slots:
            output = await output_of([program, "--version"], env)
        if output is None:
            # What it lacked may not be in its own file.
            self._known.pop(program, None)
        found = _VERSION.search(output or "")
        return found[0][:40] if found else None
