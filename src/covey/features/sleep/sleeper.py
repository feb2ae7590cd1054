"""Put panes to sleep, and give each sleeping pane its way of waking."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from covey.agents.delivery.accounts import AccountLimits
from covey.agents.delivery.queue import TypingQueue
from covey.agents.detect.watchers import Watchers
from covey.agents.launch import arguments
from covey.base.errors import WrongStateError
from covey.features.sleep import obstacles
from covey.features.sleep.failures import FailedWakes
from covey.features.sleep.held_keys import HeldKeys
from covey.features.sleep.resumer import Resumer
from covey.features.sleep.waking import PaneWaking
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes
from covey.workspace.programs import Programs


@dataclass
class Sleeper:
    """Puts a pane to sleep only if nothing would be lost."""

    panes: Panes
    programs: Programs
    watchers: Watchers
    queue: TypingQueue
    limits: AccountLimits
    resumer: Resumer
    held: HeldKeys
    failures: FailedWakes

    def resume(self) -> None:
        for pane in self.panes:
            self._take_up(pane)
        self.panes.opened.connect(self._take_up)

    def _take_up(self, pane: Pane) -> None:
        if self.held.of(pane.id):
            self._add_waking(pane).begin()
        elif pane.asleep:
            self._add_waking(pane)

    def _add_waking(self, pane: Pane) -> PaneWaking:
        pane.waking = waking = PaneWaking(self.watchers[pane], self.resumer, self.held, self.failures, self.queue)
        return waking

    def plain_obstacle(self, pane: Pane) -> str | None:
        """Return what keeps a pane awake, as far as that shows without a look at its processes or its files."""
        if pane.closed:
            return "it has been closed"
        watcher = self.watchers[pane]
        is_limited = pane.id in self.queue.left_to_agent or (watcher.runs_agent and bool(self.limits.on(watcher)))
        return obstacles.of_state(watcher, bool(self.queue.of(pane)), is_limited)

    async def sleep(self, pane: Pane, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """Put a pane to sleep, and return once its processes have ended. `is_wanted` is asked at the last moment."""
        if not pane.asleep:
            obstacle = self._fresh_obstacle(pane) or await self._hidden_obstacle(pane)
            if not pane.asleep:
                # Nothing is awaited from this look until the pane holds its keys.
                if obstacle := obstacle or self._fresh_obstacle(pane):
                    raise WrongStateError(f"{pane.handle} cannot sleep: {obstacle}.")
                if is_wanted():
                    self._keep_asking(pane)
                    self.panes.put_to_sleep(pane)
                    self._add_waking(pane)
        await self.programs.until_asleep(pane.id)

    def _fresh_obstacle(self, pane: Pane) -> str | None:
        if not pane.closed:
            self.watchers[pane].judge_now()
        return self.plain_obstacle(pane)

    async def _hidden_obstacle(self, pane: Pane) -> str | None:
        watcher = self.watchers[pane]
        touches = pane.touches
        # The agent resumes from its transcript.
        await watcher.transcript_lag.wait()
        await watcher.usage_tracker.read()
        obstacle = await self.resumer.obstacle(pane.record)
        if not obstacle and (agent := watcher.agent):
            members = self.programs.processes_of(pane)
            leader = pane.pid
            obstacle = await asyncio.to_thread(lambda: obstacles.of_processes(agent, leader, members()))
        return obstacle or ("someone is typing in it" if pane.touches != touches else None)

    def _keep_asking(self, pane: Pane) -> None:
        """See to it that an agent which has been switched to asking for approval does not wake up skipping that."""
        running = self.watchers[pane].running_agent
        if running.agent and running.says_it_skips is False:
            args = arguments.without_skipping(running.agent, pane.record.args)
            pane.note(skips_approvals=False, args=tuple(args))
