"""The accounts that have reached a usage limit, and whose work is therefore held."""

import hashlib
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass

import psutil

from covey.agents.catalog.definition import Agent
from covey.agents.detect.watcher import Watcher
from covey.base.processes import environment_of
from covey.base.signals import Signal
from covey.store.database import Database

_FACT = "account limits"
_DIGEST_LENGTH = 8


def account_in(agent: Agent, env: Mapping[str, str]) -> str:
    """Return a name for the account that an agent uses in an environment. No variable's value can be read from it."""
    values = [env.get(name, "") for name in ("HOME", *agent.account_variables)]
    return f"{agent.id}-{hashlib.sha256(json.dumps(values).encode()).hexdigest()[:_DIGEST_LENGTH]}"


def account_of(watcher: Watcher) -> str | None:
    """Return the account of a pane's agent, unless there is no process to tell it by."""
    group = watcher.running_agent.group
    with suppress(psutil.Error, OSError):
        if watcher.agent and group and (env := environment_of(psutil.Process(group))):
            return account_in(watcher.agent, env)
    return None


def local_time(moment: float) -> str:
    """Return a moment by this machine's clock, with its date unless that is today's."""
    then = time.localtime(moment)
    return time.strftime("%H:%M %Z" if then[:3] == time.localtime()[:3] else "%a %d %b %H:%M %Z", then)


@dataclass(frozen=True)
class AccountLimit:
    """An account that has run out."""

    account: str
    agent: str
    name: str
    """The agent's name, for people."""
    since: float
    error: str
    """What the agent said of it."""
    resets: float | None = None
    """When it resets, if the agent has said."""

    def sentence(self) -> str:
        """Return why work is held, as it would follow "because"."""
        until = f" until {local_time(self.resets)}" if self.resets else ", and has not said until when"
        return f"{self.name} is at its usage limit{until}"


class AccountLimits:
    """The stored limits, by account. `features/limits` notices and ends them."""

    def __init__(self, database: Database) -> None:
        self.changed: Signal[()] = Signal()
        self._database = database
        self.reached = {one["account"]: AccountLimit(**one) for one in database.fact(_FACT) or []}

    def on(self, watcher: Watcher) -> AccountLimit | None:
        """Return the limit that holds a pane's work. While its account cannot be told, any of its agent's does."""
        agent = watcher.agent
        of_agent = [one for one in self.reached.values() if agent and one.agent == agent.id]
        if not of_agent:
            return None
        account = account_of(watcher)
        return self.reached.get(account) if account else of_agent[0]

    def on_launch(self, agent: Agent, env: Mapping[str, str]) -> AccountLimit | None:
        """Return the limit that would hold an agent that was started in this environment."""
        return self.reached.get(account_in(agent, env)) if self.reached else None

    def put(self, limit: AccountLimit) -> None:
        if self.reached.get(limit.account) != limit:
            self.reached[limit.account] = limit
            self._store()

    def remove(self, account: str) -> None:
        if self.reached.pop(account, None):
            self._store()

    def _store(self) -> None:
        self._database.write_behind.add(
            lambda: self._database.set_fact(_FACT, [asdict(one) for one in self.reached.values()])
        )
        self.changed.emit()
