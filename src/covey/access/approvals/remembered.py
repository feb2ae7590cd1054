"""Permissions that the owner has given beyond one request."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from covey.base.signals import Signal

P = TypeVar("P")


class Remembered(Generic[P]):
    """The permissions of one kind, oldest first. They last as long as the host, unless a subclass stores them."""

    def __init__(self, permissions: Iterable[P] = ()) -> None:
        self.changed: Signal[()] = Signal()
        self.all = list(permissions)

    def __iter__(self) -> Iterator[P]:
        return iter(self.all)

    def remember(self, permission: P) -> None:
        if permission not in self.all:
            self._replace([*self.all, permission])

    def forget(self, unwanted: Callable[[P], bool]) -> int:
        """Take back some permissions, and return how many there were."""
        kept = [permission for permission in self.all if not unwanted(permission)]
        count = len(self.all) - len(kept)
        if count:
            self._replace(kept)
        return count

    def _replace(self, permissions: list[P]) -> None:
        self._store(permissions)
        self.all = permissions
        self.changed.emit()

    def _store(self, permissions: list[P]) -> None:
        """Write the permissions down. If this fails, they stay as they were."""
