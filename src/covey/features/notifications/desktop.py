"""The desktop's own notifications, for when no page is open."""

import asyncio
import os
import shutil
import signal
from asyncio.subprocess import DEVNULL, PIPE
from collections.abc import Callable
from contextlib import suppress

from covey import system
from covey.base.redact import redact
from covey.base.signals import background
from covey.base.subprocesses import capture_output
from covey.browser import open_link

DESKTOP_SECONDS = 10.0


def announce(title: str, body: str, env: dict[str, str], link: Callable[[], str] | None) -> asyncio.Task[None] | None:
    """None if there is no program to do it with. With `link`, a click opens that, and cancelling withdraws it."""
    title, body = f"Covey: {title}", redact(body)
    name, *plain = system.notifier(title, body)
    if not (program := shutil.which(name, path=env.get("PATH", os.defpath))):
        return None

    async def show() -> None:
        if link and system.CLICKABLE:
            clicked = await _until_gone([program, *system.CLICKABLE, *plain], env)
            if clicked:
                await asyncio.to_thread(open_link, link(), env)
            if clicked is not None:
                return
        await capture_output([program, *plain], env, DESKTOP_SECONDS)

    return background(show())


async def _until_gone(argv: list[str], env: dict[str, str]) -> bool | None:
    """Whether it was clicked, or None if the program failed, as one too old for the option does."""
    process = await asyncio.create_subprocess_exec(*argv, env=env, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
    try:
        chosen, _ = await process.communicate()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.send_signal(signal.SIGINT)  # It then closes its notification.
        raise
    return None if process.returncode else bool(chosen.strip())
