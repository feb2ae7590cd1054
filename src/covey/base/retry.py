"""A full disk or table of descriptors passes. What has already happened waits for that, rather than being lost."""

import asyncio
import errno
import logging
from collections.abc import Awaitable, Callable
from typing import ParamSpec, TypeVar

from covey.base.errors import StorageError

# Nothing announces that there is room again.
RETRY_SECONDS = 0.25
_NO_DESCRIPTORS = (errno.EMFILE, errno.ENFILE)
SHORTAGES = (*_NO_DESCRIPTORS, errno.ENOSPC, errno.EDQUOT)
T = TypeVar("T")
P = ParamSpec("P")
log = logging.getLogger(__name__)


def retry_write(store: Callable[[], object], retrying: bool = False) -> None:
    """Store something now, or else as soon as that can be done. `store` has to take the facts as they are by then."""
    try:
        store()
    except StorageError as error:
        if not retrying:
            log.info("Something will be stored once there is room. %s", error)
        asyncio.get_running_loop().call_later(RETRY_SECONDS, retry_write, store, True)


def retrying_writes(listener: Callable[P, object]) -> Callable[P, None]:
    """Wrap a listener that stores something. Its failure reaches no request, so it is run again until it succeeds."""

    def listen(*args: P.args, **kwargs: P.kwargs) -> None:
        retry_write(lambda: listener(*args, **kwargs))

    return listen


async def retry_on_fd_limit(work: Callable[[], Awaitable[T]]) -> T:
    while True:
        try:
            return await work()
        except OSError as error:
            if error.errno not in _NO_DESCRIPTORS:
                raise
        await asyncio.sleep(RETRY_SECONDS)
