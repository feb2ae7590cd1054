"""Threads for work that blocks, such as a look at a folder that may be on a stalled mount."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
# Work that has taken this long is probably waiting for something, and no longer competes for a processor.
STALLED_SECONDS = 1.0
MAX_THREADS = 2000


class ThreadPool(ThreadPoolExecutor):
    """Runs a few jobs at a time for the event loop. A job that stalls gives up its place, so it holds up no other."""

    def __init__(self, name: str, places: int = 8) -> None:
        super().__init__(MAX_THREADS, name)
        self._places = asyncio.Semaphore(places)

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self._run(partial(work, *args, **kwargs)), asyncio.get_running_loop())

    async def _run(self, work: Callable[[], T]) -> T:
        async with self._places:
            job = asyncio.wrap_future(super().submit(work))
            try:
                await asyncio.wait([job], timeout=STALLED_SECONDS)
            except asyncio.CancelledError:
                job.cancel()
                raise
        return await job
