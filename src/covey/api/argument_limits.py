"""How many things one call may hold. Validation keeps an error for each bad one, which for millions takes gigabytes."""

from collections.abc import Collection, Mapping

from covey.base.errors import UsageError

MAX_ITEMS = 10_000


def check_bulk(tool: str, arguments: Mapping[str, object]) -> None:
    left = MAX_ITEMS
    unseen: list[Collection[object]] = [arguments.values()]
    while unseen:
        items = unseen.pop()
        if (left := left - len(items)) < 0:
            raise UsageError(f"`{tool}` takes at most {MAX_ITEMS:,} arguments and items of lists in all.")
        unseen += [one.values() if isinstance(one, dict) else one for one in items if isinstance(one, dict | list)]
