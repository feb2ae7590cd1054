"""Claims on files and folders, by real path, across workspaces. A claim is a notice, not a lock."""

import asyncio
import time
from collections.abc import Collection

from covey.base.errors import BusyError, LimitError
from covey.base.paths import inside
from covey.base.signals import Signal
from covey.features.rooms.membership import Membership
from covey.features.rooms.rooms import Rooms
from covey.store.database import Database
from covey.store.settings_file import SettingsFile

MAX_EACH = 200


class Claims:
    """The claimed paths, each with the key of its holder."""

    def __init__(self, database: Database, rooms: Rooms, membership: Membership, settings: SettingsFile) -> None:
        self.changed: Signal[()] = Signal()
        self.holders: dict[str, str] = {row["path"]: row["holder"] for row in database.execute("SELECT * FROM claims")}
        self._database = database
        self._rooms = rooms
        self._membership = membership
        self._settings = settings
        self._timer: asyncio.TimerHandle | None = None
        self._warned: set[tuple[str, str, str]] = set()
        """The editor, path and holder of each warning that has been given."""
        rooms.forgotten.connect(self._forget_warnings)
        settings.changed.connect(database.write_behind.listener(self.sweep))

    def of(self, holder: str) -> list[str]:
        return sorted(path for path, key in self.holders.items() if key == holder)

    def against(self, claimant: str, path: str) -> tuple[str, str] | None:
        """Return the path and holder of another's claim on this path, a folder above it, or anything beneath it."""
        for held, holder in self.holders.items():
            if holder != claimant and (inside(path, held) or inside(held, path)):
                return held, holder
        return None

    def claim(self, holder: str, paths: Collection[str]) -> None:
        """Claim all of the paths, or none."""
        for path in paths:
            if found := self.against(holder, path):
                raise BusyError(f"{self._rooms.handle(found[1])} holds {found[0]}, so nothing was claimed.")
        if len({*self.of(holder), *paths}) > MAX_EACH:
            raise LimitError(f"You can hold {MAX_EACH} claims at most; claim their folder, or release some.")
        with self._database.transaction():
            for path in paths:
                self._database.insert("claims", path=path, holder=holder)
        self.holders |= dict.fromkeys(paths, holder)
        self.sweep()
        self.changed.emit()

    def release(self, holder: str | None, paths: Collection[str] = ()) -> list[str]:
        """Release a holder's claims, or anyone's, on and beneath these paths. With no paths, release them all."""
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
        """Return the warning for an agent that is about to edit these paths. Each claim is warned of once."""
        claims = filter(None, (self.against(editor, path) for path in paths))
        found = {(editor, *claim) for claim in claims} - self._warned
        if not found:
            return None
        self._warned |= found
        held = "; ".join(f"{self._rooms.handle(holder)} has claimed {path}" for _, path, holder in sorted(found))
        advice = "Send a `message` and agree who edits it. If you must edit it now, try again and it will go ahead."
        return f"Covey held back this edit: {held}. {advice}"

    def _forget_warnings(self, editor: str) -> None:
        self._warned = {one for one in self._warned if one[0] != editor}

    def sweep(self) -> None:
        """End the claims that have lapsed, and come back when the next would."""
        if self._timer:
            self._timer.cancel()
        waits = []
        for holder in set(self.holders.values()):
            left = self._membership.last_active(holder) + self._settings.current.limits.claim_seconds - time.time()
            if left > 0:
                waits.append(left)
            else:
                self.release(holder)
        if waits:
            self._timer = asyncio.get_running_loop().call_later(min(waits), self._database.write_behind.add, self.sweep)
