"""Which worktree and task a conversation belongs to, even after those have gone."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import partial

from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.store.database import Database

# An agent's clock and Covey's are the same, but some agents cut their times to whole seconds.
_SLACK = 1.0
_TITLE_LENGTH = 200
_KEEP = """
    INSERT INTO usage_places VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET task = coalesce(excluded.task, task), title = coalesce(excluded.title, title)"""


@dataclass(frozen=True)
class Place:
    """A folder that is or was a worktree."""

    path: str
    created: float
    name: str
    source: str
    """The folder in the person's own working tree that it was made from."""
    task: int | None = None
    title: str | None = None


def _places_of(worktree: Worktree) -> Iterator[Place]:
    for path in worktree.path, *worktree.earlier_paths:
        yield Place(path, worktree.created, worktree.name, worktree.source_folder)


class Places:
    """Finds the worktree of a conversation. Several can have had one folder, one after another."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._at: dict[str, list[Place]] = defaultdict(list)
        for place in sorted(places, key=lambda one: one.created):
            self._at[place.path].append(place)

    def of(self, folder: str, begun: float | None) -> Place | None:
        while folder not in self._at:
            if folder == (parent := os.path.dirname(folder)):
                return None
            folder = parent
        earlier = [one for one in self._at[folder] if begun is None or one.created <= begun + _SLACK]
        # The conversation is older than Covey's record, as in a worktree that was adopted.
        return earlier[-1] if earlier else replace(self._at[folder][0], task=None, title=None)


class PlaceRecords:
    """Keeps a row for each worktree that is removed, and for each that works on a task."""

    def __init__(self, database: Database, worktrees: Worktrees) -> None:
        self._database = database
        self._worktrees = worktrees
        worktrees.removed.connect(self.keep)

    def keep(self, worktree: Worktree, task: int | None = None, title: str | None = None) -> None:
        for place in _places_of(worktree):
            row = astuple(replace(place, task=task, title=title and title[:_TITLE_LENGTH]))
            self._database.write_behind.add(partial(self._database.execute, _KEEP, *row))

    def places(self) -> Places:
        kept = [Place(*row) for row in self._database.execute("SELECT * FROM usage_places")]
        tasks = {(one.created, one.name): one for one in kept if one.task}
        present = (place for worktree in self._worktrees for place in _places_of(worktree))
        return Places(replace(tasks.get((one.created, one.name), one), path=one.path) for one in [*kept, *present])
