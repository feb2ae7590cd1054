"""The light or dark theme that programs are told of, which follows the page that the person looks at."""

import time
from contextlib import suppress

from covey.api.audience import Audience, InView
from covey.base.errors import StorageError
from covey.base.signals import Signal
from covey.store.database import Database
from covey.terminal.screen.screen import set_theme


class Theme:
    """The terminals' theme. It is stored, since agents that come back with the host ask before any page is open."""

    def __init__(self, database: Database, audience: Audience) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self._audience = audience
        self._is_light = bool(database.fact("light"))
        self._turned_dark: float = database.fact("turned dark") or 0
        set_theme(self._is_light)
        audience.looked.connect(self._follow)

    def light_until(self) -> float | None:
        return None if self._is_light else self._turned_dark

    def _follow(self, page: InView) -> None:
        if page.light is None or page.light == self._is_light:
            return
        if not page.attentive and self._audience.in_view(None):
            return
        self._is_light = page.light
        if not page.light:
            self._turned_dark = time.time()
        set_theme(page.light)
        self.changed.emit()
        # The theme is worth no complaint on a full disk, and the next page to look sets it again.
        with suppress(StorageError):
            self._database.set_fact("light", page.light)
            if not page.light:
                self._database.set_fact("turned dark", self._turned_dark)
