"""How one part of the host tells others that something changed, so that nobody polls."""

import asyncio
import logging
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Generic, TypeVarTuple

from covey.base import call_clock

Values = TypeVarTuple("Values")
log = logging.getLogger(__name__)


class Signal(Generic[*Values]):
    """A list of listeners, which are called in the order in which they were connected."""

    def __init__(self) -> None:
        # Replaced rather than changed, so that a listener may come or go during `emit`.
        self._listeners: tuple[Callable[[*Values], object], ...] = ()
        self.awaited = 0
        """How many are `listening`, as opposed to connected for good."""

    def connect(self, listener: Callable[[*Values], object]) -> None:
        self._listeners += (listener,)

    def disconnect(self, listener: Callable[[*Values], object]) -> None:
        self._listeners = tuple(other for other in self._listeners if other != listener)

    @contextmanager
    def listening(self, listener: Callable[[*Values], object]) -> Iterator[None]:
        """Connect a listener for the length of a block."""
        self.connect(listener)
        self.awaited += 1
        try:
            yield
        finally:
            self.awaited -= 1
            self.disconnect(listener)

    def emit(self, *values: *Values) -> None:
        """Call every listener. One that fails is logged, and stops neither the other listeners nor the emitter."""
        for listener in self._listeners:
            try:
                listener(*values)
            except Exception:
                log.exception("A listener failed: %r", listener)


async def until(condition: Callable[[], object], *signals: Signal[*tuple[Any, ...]], timeout: float | None) -> bool:
    """Wait for a condition, looking again after each signal. False means that the time ran out."""
    if condition():
        return True
    woken = asyncio.Event()
    with ExitStack() as stack:
        for signal in signals:
            stack.enter_context(signal.listening(lambda *_: woken.set()))
        try:
            async with asyncio.timeout(timeout) as limit:
                if timeout is not None and (clock := call_clock.current()):
                    stack.enter_context(clock.driving(limit, timeout))
                while True:
                    await woken.wait()
                    woken.clear()
                    if condition():
                        return True
        except TimeoutError:
            return bool(condition())


async def sleep_until(moment: float) -> None:
    """Sleep until `time.monotonic` has passed a moment. uvloop's timers count milliseconds, and often end early."""
    while (left := moment - time.monotonic()) > 0:
        await asyncio.sleep(left)


class Throttle:
    """Runs an action a fixed time after it is asked for, once however often it is asked meanwhile."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._action = action
        self._timer: asyncio.Handle | None = None

    def ask(self, delay: float) -> None:
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(delay, self._run)

    def cancel(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
            self._timer = None

    def _run(self) -> None:
        self._timer = None
        self._action()


_running: set[asyncio.Task[None]] = set()


def background(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    """Start a task that nobody awaits: keep it alive, and log its failure."""
    task = asyncio.create_task(work)
    _running.add(task)
    task.add_done_callback(_finished)
    return task


def _finished(task: asyncio.Task[None]) -> None:
    _running.discard(task)
    if not task.cancelled() and task.exception():
        log.error("A background task failed", exc_info=task.exception())
