"""The setting `sleep.enabled`: agents sleep after a time of rest, and come back asleep after a reboot."""

import logging
import time

from covey.agents.detect.watchers import Watchers
from covey.api.audience import Audience
from covey.base.errors import CoveyError
from covey.base.signals import Throttle, background
from covey.features.sleep.resumer import Resumer
from covey.features.sleep.sleeper import Sleeper
from covey.store.settings_file import SettingsFile
from covey.workspace.closing import Closer
from covey.workspace.pane import Pane, PaneRecord
from covey.workspace.panes import Panes

log = logging.getLogger(__name__)


class RestTimer:
    """Has one timer, for the agent that is due first. While the setting is off it listens to nothing else."""

    def __init__(
        self,
        panes: Panes,
        watchers: Watchers,
        sleeper: Sleeper,
        resumer: Resumer,
        settings: SettingsFile,
        audience: Audience,
        closer: Closer,
    ) -> None:
        self._panes = panes
        self._watchers = watchers
        self._sleeper = sleeper
        self._resumer = resumer
        self._settings = settings
        self._audience = audience
        self._is_on = False
        self._resting: dict[Pane, tuple[float, int]] = {}
        """Since when each agent has rested, and its count of touches then."""
        self._soon = Throttle(self._review)
        self._due = Throttle(self._review)
        closer.returns_asleep = self._returns_asleep

    def resume(self) -> None:
        self._settings.changed.connect(self._follow_setting)
        self._follow_setting()

    async def _returns_asleep(self, record: PaneRecord) -> bool:
        agent = self._resumer.catalog.get(record.agent)
        if not (self._settings.current.sleep.enabled and agent and agent.input) or record.answer_file:
            return False
        return await self._resumer.obstacle(record) is None

    def _follow_setting(self) -> None:
        is_on = self._settings.current.sleep.enabled
        if is_on != self._is_on:
            self._is_on = is_on
            for signal in self._watchers.changed, self._audience.changed:
                if is_on:
                    signal.connect(self._review_soon)
                else:
                    signal.disconnect(self._review_soon)
        self._review()

    def _review_soon(self) -> None:
        self._soon.ask(0)

    def _rests(self, pane: Pane) -> bool:
        if not self._is_on or pane.closed or pane.asleep or self._audience.in_view(pane.id):
            return False
        watcher = self._watchers[pane]
        return (
            pane.record.agent is not None and watcher.judgement.can_type and watcher.judgement.reason in (None, "error")
        )

    def _review(self) -> None:
        now = time.monotonic()
        seconds = self._settings.current.sleep.idle_seconds
        before = self._resting
        self._resting = {}
        for pane in filter(self._rests, self._panes):
            since, touches = before.get(pane, (now, pane.touches))
            is_due = touches == pane.touches and now - since >= seconds
            if is_due:
                background(self._sleep(pane))
            # One that turns out to have something to lose gets another full time of rest.
            self._resting[pane] = (now if is_due or touches != pane.touches else since), pane.touches
        self._due.cancel()
        if self._resting:
            self._due.ask(min(since for since, _ in self._resting.values()) + seconds - now)

    async def _sleep(self, pane: Pane) -> None:
        try:
            await self._sleeper.sleep(pane, lambda: self._rests(pane))
        except CoveyError as error:
            log.debug("%s", error)
