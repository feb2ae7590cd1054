"""Finding what breaks a check in few runs of it. Nothing here does any I/O of its own."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
Passes = Callable[[Sequence[T]], Awaitable[bool]]


async def find_culprit(stack: Sequence[T], passes: Passes[T]) -> int | None:
    """Return the index of an item with which the stack fails, although all before it pass. None means that all pass.

    `passes` is given the stack from its start up to some item. Each part that passes is longer than the last one that
    did, so a caller can land it at once. The last part that fails ends with the culprit.
    """
    if await passes(stack):
        return None
    good = 0
    bad = len(stack)
    while bad - good > 1:
        middle = (good + bad) // 2
        if await passes(stack[:middle]):
            good = middle
        else:
            bad = middle
    return good


async def smallest_failing(items: Sequence[T], passes: Passes[T]) -> list[T]:
    """Return some items that fail together and of which none is spare, in their order. It is empty if all pass."""
    needed: list[T] = []

    async def passes_with_needed(part: Sequence[T]) -> bool:
        return await passes([*part, *needed])

    while items and (culprit := await find_culprit(items, passes_with_needed)) is not None:
        needed.insert(0, items[culprit])
        items = items[:culprit]
        if items and not await passes(needed):
            break
    return needed


async def failing_sets(items: Sequence[T], passes: Passes[T], found: list[list[T]]) -> AsyncIterator[list[T]]:
    """Yield each smallest set of items that fails and is not in `found`, and add it there."""
    remaining = [tuple(items)]
    tried = set()
    while remaining:
        part = remaining.pop()
        if part in tried:
            continue
        tried.add(part)
        failing = next((known for known in found if set(known) <= set(part)), [])
        if not failing and (failing := await smallest_failing(part, passes)):
            found.append(failing)
            yield failing
        # Any other set that fails lacks at least one item of this one.
        remaining += [tuple(item for item in part if item != left_out) for left_out in failing]
