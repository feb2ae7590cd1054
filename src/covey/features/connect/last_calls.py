"""When each kind of agent last called one of Covey's tools, from a pane or from outside."""

import logging
import time

from covey.access.identity.callers import Caller, Guest
from covey.agents.detect.watchers import Watchers
from covey.base.errors import CoveyError
from covey.store.database import Database

# Calls come in floods, and after a restart this is close enough.
SAVE_SECONDS = 60.0
log = logging.getLogger(__name__)


class LastCalls:
    """The time of each agent's last call, by the agent's id."""

    def __init__(self, database: Database, watchers: Watchers) -> None:
        self._database = database
        self._watchers = watchers
        self.times: dict[str, float] = database.fact("last_calls") or {}
        self._saved = dict(self.times)

    def note(self, caller: Caller) -> None:
        pane = caller.pane
        running = self._watchers[pane].agent if pane and not pane.closed else None
        guests_agent = caller.agent if isinstance(caller, Guest) else None
        agent = running.id if running else guests_agent
        if agent is None:
            return
        self.times[agent] = now = time.time()
        if now - self._saved.get(agent, 0) > SAVE_SECONDS:
            self._saved = dict(self.times)
            try:
                self._database.set_fact("last_calls", self.times)
            except CoveyError as error:
                log.error("The time of a call went unrecorded: %s", error)
