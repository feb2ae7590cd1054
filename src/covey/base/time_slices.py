"""Long work that stays on the loop, in slices. A thread would not help: encoding holds the interpreter's lock."""

import asyncio
import time
from collections.abc import AsyncGenerator, Iterable
from typing import TypeVar

T = TypeVar("T")
SLICE_SECONDS = 0.002


async def paced(items: Iterable[T]) -> AsyncGenerator[T, None]:
    """Yield items, and give the loop a turn whenever making and using them has taken a slice."""
    due = time.monotonic() + SLICE_SECONDS
    for item in items:
        yield item
        if time.monotonic() >= due:
            await asyncio.sleep(0)
            due = time.monotonic() + SLICE_SECONDS
