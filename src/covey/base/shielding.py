"""Steps of a call that run to their end even if the call is cancelled, and a way to learn afterwards how they went."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class ShieldedStep:
    """A step that a cancellation does not stop."""

    task: asyncio.Future[Any]
    achievement: str | None
    """What is true once the step has succeeded. None for a step whose result is the result of the whole call."""


@dataclass
class _Collector:
    """Tasks that a call starts inherit this, and may outlive the call, so it is emptied when the call ends."""

    steps: list[ShieldedStep] | None


_collector: ContextVar[_Collector | None] = ContextVar("shielded steps", default=None)


async def shielded(work: Awaitable[T], achievement: str | None = None) -> T:
    """Like `asyncio.shield`, but the record of a cancelled call says how this step ended.

    `achievement` is a clause such as "the pane was opened". Leave it out when `work` returns the tool's own result.
    """
    task = asyncio.ensure_future(work)
    collector = _collector.get()
    if collector is not None and collector.steps is not None:
        collector.steps.append(ShieldedStep(task, achievement))
    return await asyncio.shield(task)


@contextmanager
def collecting_steps() -> Iterator[list[ShieldedStep]]:
    """Gather the shielded steps that begin inside the block."""
    steps: list[ShieldedStep] = []
    collector = _Collector(steps)
    token = _collector.set(collector)
    try:
        yield steps
    finally:
        collector.steps = None
        _collector.reset(token)
