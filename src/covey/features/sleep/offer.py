"""The one card that offers the setting, when idle agents hold much memory."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from covey.access.approvals.cards import Card, Choice
from covey.access.approvals.queue import Approvals
from covey.agents.detect.attention import Attention
from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError
from covey.base.signals import Throttle, background
from covey.base.text import counted
from covey.features.sleep.failures import SPEAKER
from covey.features.sleep.sleeper import Sleeper
from covey.store.database import Database
from covey.store.settings_file import SettingsFile
from covey.workspace.panes import Panes
from covey.workspace.programs import Programs

MUCH_MEMORY = 1 << 30
_FACT = "sleep offered"


def memory_of(searches: list[Callable[[], list[psutil.Process]]]) -> int:
    """Return the bytes that ending the processes which these searches find would free. This blocks."""
    total = 0
    for search in searches:
        for process in search():
            with suppress(psutil.Error, OSError):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
    return total


class SleepOffer:
    """Measures the agents once for each that comes to have rested for `sleep.idle_seconds`, until it has offered."""

    def __init__(
        self,
        database: Database,
        approvals: Approvals,
        settings: SettingsFile,
        panes: Panes,
        programs: Programs,
        watchers: Watchers,
        attention: Attention,
        sleeper: Sleeper,
    ) -> None:
        self._database = database
        self._approvals = approvals
        self._settings = settings
        self._panes = panes
        self._programs = programs
        self._watchers = watchers
        self._attention = attention
        self._sleeper = sleeper
        self._has_offered = False
        self._timer = Throttle(lambda: background(self._measure()))

    def resume(self) -> None:
        if not self._database.fact(_FACT):
            self._watchers.changed.connect(self._measure_later)
            self._settings.changed.connect(self._on_settings)
            self._on_settings()

    def _on_settings(self) -> None:
        self._timer.cancel()
        self._measure_later()

    def _is_open(self) -> bool:
        return not (self._has_offered or self._settings.current.sleep.enabled)

    def _measure_later(self) -> None:
        if self._is_open():
            self._timer.ask(self._settings.current.sleep.idle_seconds)

    async def _measure(self) -> None:
        seconds = self._settings.current.sleep.idle_seconds
        idle = [pane for pane in self._panes if pane.record.agent and not self._sleeper.plain_obstacle(pane)]
        left = {pane: self._attention[pane].since + seconds - time.time() for pane in idle}
        if later := [wait for wait in left.values() if wait > 0]:
            self._timer.cancel()
            self._timer.ask(min(later))
        searches = [self._programs.processes_of(pane) for pane, wait in left.items() if wait <= 0]
        held = await asyncio.to_thread(memory_of, searches) if searches else 0
        if held >= MUCH_MEMORY and self._is_open():
            with suppress(CoveyError):
                self._offer(len(searches), held, seconds)

    def _offer(self, count: int, held: int, seconds: float) -> None:
        sentence = (
            f"{held / (1 << 30):.1f} GB of memory is held by {counted(count, 'idle agent')}. "
            f"Let agents sleep after {seconds / 60:g} minutes of rest?"
        )
        detail = "A sleeping agent keeps its screen, mail and conversation. A key or a prompt resumes it."
        choices = (
            Choice("deny", "No", "denied"),
            Choice("allow", "Let them sleep", "allowed", saves=self._turn_on),
        )
        card = Card(SPEAKER, "sleep", sentence, detail, kind="notice", choices=choices)
        self._approvals.ask(card, lasting=True)
        self._has_offered = True
        self._watchers.changed.disconnect(self._measure_later)
        self._database.set_fact(_FACT, True)

    async def _turn_on(self) -> None:
        await self._settings.save({"sleep.enabled": True})
