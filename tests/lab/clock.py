"""A virtual clock for tests of asyncio code, as a pytest plugin. Every `async def` test runs on it.

    async def test_a_card_expires():
        card = approvals.ask(...)
        await settled()        # Ready callbacks, threads and throttles have run.
        await advance(600)     # Every timer of the next ten minutes has run, in order. This takes no real time.
        assert card.expired

When the loop has nothing to do, the clock jumps to the next timer. `time.monotonic()` and `time.time()` follow it, and
gain a microsecond at each reading, so that two readings are in order. The clock stands still during work on a thread,
and keeps real time while a child process of the loop is running. It knows nothing of other processes.

A plain test or fixture takes the `clock` fixture and calls `clock.run(coroutine)`. Under Hypothesis, each example needs
a clock of its own: `with VirtualClock() as clock`.
"""

import asyncio
import inspect
import selectors
import time
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, Self, TypeVar

import pytest

from covey.base.signals import Throttle

T = TypeVar("T")
TICK = 1e-6
# A throttle that is further off than this is a deadline, which a test reaches with `advance`.
SETTLE_SECONDS = 1.0
# Real seconds without a timer, a thread or any input, after which a test is taken to wait for ever.
STUCK_SECONDS = 20

real_monotonic = time.monotonic
real_time = time.time
_current: "VirtualLoop | None" = None


def _monotonic() -> float:
    return _current.time() if _current else real_monotonic()


def _time() -> float:
    return _current.time() + _current.epoch if _current else real_time()


# For good, and before the product is imported: `field(default_factory=time.time)` keeps the function that it was given.
time.monotonic = _monotonic
time.time = _time


class _Selector(selectors.DefaultSelector):
    """A selector that lets the loop decide what to do in place of sleeping."""

    def __init__(self, idle: Callable[..., list[Any]]) -> None:
        super().__init__()
        self._idle = idle

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        ready = super().select(0)
        if ready or timeout == 0:
            return ready
        return self._idle(timeout, super().select)


class VirtualLoop(asyncio.SelectorEventLoop):
    """An event loop whose time jumps to the next timer whenever it is idle."""

    def __init__(self) -> None:
        self.now = _monotonic()
        self.epoch = _time() - self.now
        self._threads: set[asyncio.Future[Any]] = set()
        self._children: list[asyncio.SubprocessTransport] = []
        self._idle_waiters: list[asyncio.Future[None]] = []
        super().__init__(_Selector(self._idle))

    def time(self) -> float:
        self.now += TICK
        return self.now

    def run_in_executor(self, *args: Any) -> asyncio.Future[Any]:
        future = super().run_in_executor(*args)
        self._threads.add(future)
        future.add_done_callback(self._threads.discard)
        return future

    async def subprocess_exec(self, *args: Any, **options: Any) -> Any:
        transport, protocol = await super().subprocess_exec(*args, **options)
        self._children.append(transport)
        return transport, protocol

    async def shutdown_default_executor(self, timeout: float | None = None) -> None:
        # The stock method waits on a thread that this loop does not know of, and the clock would jump meanwhile.
        if self._default_executor:
            self._default_executor.shutdown()

    async def until_idle(self) -> None:
        """Wait until no callback is ready, no input waits and no thread is at work. The clock does not move."""
        self._idle_waiters.append(waiter := self.create_future())
        await waiter

    def next_throttle(self) -> float | None:
        """Return when the first pending `Throttle` is due."""
        due = [
            timer.when()
            for timer in self._scheduled
            if isinstance(getattr(timer._callback, "__self__", None), Throttle)
        ]
        return min(due, default=None)

    def _idle(self, until_timer: float | None, select: Callable[[float | None], list[Any]]) -> list[Any]:
        if self._threads:
            return select(None)
        if self._idle_waiters:
            waiter = self._idle_waiters.pop(0)
            if not waiter.cancelled():
                waiter.set_result(None)
            return []
        self._children = [child for child in self._children if child.get_returncode() is None]
        if self._children:
            began = real_monotonic()
            ready = select(until_timer)
            self.now += real_monotonic() - began
            return ready
        if until_timer is None:
            ready = select(STUCK_SECONDS)
            assert ready, "The test waits for something that nothing will bring about."
            return ready
        self.now += until_timer
        return []


class VirtualClock:
    """A virtual loop, which `time.monotonic` and `time.time` follow while this context is open."""

    def __enter__(self) -> Self:
        self._outer = _current
        self._open_loop()
        return self

    def __exit__(self, *_: object) -> None:
        global _current
        try:
            self._runner.close()
        finally:
            _current = self._outer

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Run the loop until `work` is done. Other tasks stay as they are until the next `run`."""
        return self.loop.run_until_complete(work)

    def replace_loop(self) -> None:
        """Cancel every task and drop every timer and reader, as the end of a process does. The time carries on."""
        now = self.loop.now
        self._runner.close()
        self._open_loop()
        self.loop.now = now

    def _open_loop(self) -> None:
        global _current
        self._runner = asyncio.Runner(loop_factory=VirtualLoop)
        self.loop = _current = self._runner.get_loop()


async def settled() -> None:
    """Let all that is under way finish: ready callbacks, work on threads, and the throttles of the next second."""
    loop = asyncio.get_running_loop()
    horizon = loop.time() + SETTLE_SECONDS
    await loop.until_idle()
    while (due := loop.next_throttle()) is not None and due <= horizon:
        await advance(due - loop.time())


async def advance(seconds: float) -> None:
    """Move the clock on, running every timer on the way and all that follows from it at once."""
    await asyncio.sleep(seconds)
    await asyncio.get_running_loop().until_idle()


@pytest.fixture
def clock(caplog: pytest.LogCaptureFixture) -> Iterator[VirtualClock]:
    """The test's virtual clock. A traceback that is logged meanwhile, as by a failing timer, fails the test."""
    with VirtualClock() as clock:
        yield clock
    records = [*caplog.get_records("setup"), *caplog.get_records("call"), *caplog.records]
    tracebacks = [caplog.handler.format(record) for record in records if record.exc_info]
    assert not tracebacks, "A traceback was logged:\n" + "\n".join(tracebacks)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if inspect.iscoroutinefunction(metafunc.function) and "clock" not in metafunc.fixturenames:
        metafunc.fixturenames.insert(0, "clock")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in pyfuncitem._fixtureinfo.argnames}
    pyfuncitem.funcargs["clock"].run(pyfuncitem.obj(**arguments))
    return True
