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
from covey.base.subprocesses import capture_output
from covey.browser import open_link

DESKTOP_SECONDS = 10.0


async def find_notifier(env: dict[str, str]) -> str | None:
    """Return the program that shows notifications, if there is one."""
    name, *_ = system.notifier("", "")
    return await asyncio.to_thread(shutil.which, name, path=env.get("PATH", os.defpath))


async def announce(title: str, body: str, env: dict[str, str], link: Callable[[], str] | None) -> None:
    """Show a notification, if there is a program for that.

    With `link`, a click opens that, and a cancel withdraws the notification.
    """
    program = await find_notifier(env)
    if not program:
        return
    _, *plain = system.notifier(f"Covey: {title}", redact(body))
    if link and system.CLICKABLE:
        clicked = await _until_gone([program, *system.CLICKABLE, *plain], env)
        if clicked:
            await asyncio.to_thread(open_link, link(), env)
        if clicked is not None:
            return
    await capture_output([program, *plain], env, DESKTOP_SECONDS)


async def _until_gone(argv: list[str], env: dict[str, str]) -> bool | None:
    """Return whether a notification was clicked, or None if its program failed, as one too old for that does."""
    process = await asyncio.create_subprocess_exec(*argv, env=env, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL)
    try:
        chosen, _ = await process.communicate()
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.send_signal(signal.SIGINT)  # It then closes its notification.
        raise
    return None if process.returncode else bool(chosen.strip())
