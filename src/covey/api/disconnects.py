"""Stop working for a caller that has gone."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


class HungUp(Exception):
    """The caller has closed its connection."""


async def unless_gone(work: Coroutine[Any, Any, T], gone: Callable[[], Awaitable[object]]) -> T:
    """Do the work, but cancel it and raise HungUp if `gone` returns first."""
    watching: asyncio.Task[None] | None = None
    loop = asyncio.get_running_loop()

    async def watch() -> None:
        with suppress(OSError):
            await gone()
        limit.reschedule(loop.time())

    def begin_watching() -> None:
        nonlocal watching
        watching = loop.create_task(watch())

    # Most calls finish without ever yielding to the loop, and then no task is made.
    soon = loop.call_soon(begin_watching)
    try:
        async with asyncio.timeout(None) as limit:
            return await work
    except TimeoutError:
        raise HungUp from None
    finally:
        soon.cancel()
        if watching:
            watching.cancel()
