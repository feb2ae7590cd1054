"""Claims on files and folders, by real path, across workspaces. A claim is a notice, not a lock."""

import asyncio
import time
from collections.abc import Callable, Collection

from covey.base.errors import CoveyError
from covey.base.paths import inside
from covey.base.signals import Signal
from covey.features.rooms.rooms import Rooms
from covey.store.database import Database

MAX_EACH = 200


class Claims:
    def __init__(self, database: Database, rooms: Rooms, lapse: Callable[[str], float]) -> None:
        """`lapse` gives the time at which a holder's claims end, unless it is active before then."""
        self.changed: Signal[()] = Signal()
        self.holders: dict[str, str] = {row["path"]: row["holder"] for row in database.execute("SELECT * FROM claims")}
        self._database = database
        self._rooms = rooms
        self._lapse = lapse
        self._timer: asyncio.TimerHandle | None = None
        self._warned: set[tuple[str, str, str]] = set()
        rooms.forgotten.connect(self._forget_warnings)

    def of(self, holder: str) -> list[str]:
        return sorted(path for path, key in self.holders.items() if key == holder)

    def against(self, claimant: str, path: str) -> tuple[str, str] | None:
        """Another's claim on this path, a folder above it, or anything beneath it; and its holder."""
        for held, holder in self.holders.items():
            if holder != claimant and (inside(path, held) or inside(held, path)):
                return held, holder
        return None

    def claim(self, holder: str, paths: Collection[str]) -> None:
        """All of them, or none."""
        for path in paths:
            if found := self.against(holder, path):
                raise CoveyError(f"{self._rooms.handle(found[1])} holds {found[0]}, so nothing was claimed.")
        if len({*self.of(holder), *paths}) > MAX_EACH:
            raise CoveyError(f"You can hold {MAX_EACH} claims at most; claim their folder, or release some.")
        with self._database.transaction():
            for path in paths:
                self._database.insert("claims", path=path, holder=holder)
        self.holders |= dict.fromkeys(paths, holder)
        self.sweep()
        self.changed.emit()

    def release(self, holder: str | None, paths: Collection[str] = ()) -> list[str]:
        """A holder's claims, or anyone's, on these paths and beneath them. With no paths, all."""
        gone = [
            held
            for held, key in self.holders.items()
            if holder in (None, key) and (not paths or any(inside(held, path) for path in paths))
        ]
        if gone:
            with self._database.transaction():
                for path in gone:
                    self._database.execute("DELETE FROM claims WHERE path = ?", path)
            for path in gone:
                del self.holders[path]
            self._warned = {one for one in self._warned if one[1] in self.holders}
            self.changed.emit()
        return gone

    def warning(self, editor: str, paths: Collection[str]) -> str | None:
        """What to tell an agent that is about to edit these, once for each claim. Its second try goes ahead."""
        found = {(editor, *claim) for path in paths if (claim := self.against(editor, path))} - self._warned
        self._warned |= found
        held = "; ".join(f"{self._rooms.handle(holder)} has claimed {path}" for _, path, holder in sorted(found))
        advice = "Send a `message` and agree who edits it. If you must edit it now, try again and it will go ahead."
        return f"Covey held back this edit: {held}. {advice}" if found else None

    def _forget_warnings(self, editor: str) -> None:
        self._warned = {one for one in self._warned if one[0] != editor}

    def sweep(self) -> None:
        """End the claims that have lapsed, and come back when the next would."""
        if self._timer:
            self._timer.cancel()
        waits = []
        for holder in set(self.holders.values()):
            if (left := self._lapse(holder) - time.time()) > 0:
                waits.append(left)
            else:
                self.release(holder)
        if waits:
            self._timer = asyncio.get_running_loop().call_later(min(waits), self._database.write_behind.add, self.sweep)
