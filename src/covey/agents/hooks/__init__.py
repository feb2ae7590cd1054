"""Each dialect of hooks, as one module that turns a payload into events."""

import asyncio
import importlib
from collections.abc import Iterator
from typing import Protocol, cast, runtime_checkable

from covey.agents.catalog.bundled import HOOK_DIALECTS
from covey.agents.hooks.events import HookNews
from covey.agents.json_access import Record


class Dialect(Protocol):
    """The module that turns one agent's hook payloads into events and requests."""

    def news(self, payload: Record) -> Iterator[HookNews]: ...


@runtime_checkable
class CompletingDialect(Protocol):
    """A dialect whose payloads leave out something that its agent's transcript says."""

    def is_incomplete(self, payload: Record) -> bool: ...

    def completed(self, payload: Record) -> Record:
        """Return the payload with what it left out. This blocks."""


def load(name: str) -> Dialect:
    return cast(Dialect, importlib.import_module(HOOK_DIALECTS[name]))


async def completed(name: str, payload: Record) -> Record:
    """Return a payload with whatever its dialect needs to look up before it can be turned into events."""
    dialect = load(name)
    if isinstance(dialect, CompletingDialect) and dialect.is_incomplete(payload):
        return await asyncio.to_thread(dialect.completed, payload)
    return payload
