"""The subagents that an agent has at work. No I/O."""

import time
from collections import deque
from dataclasses import dataclass

from covey.agents.hooks.events import Subagent
from covey.base.text import valid

MAX_SHOWN = 50
NAME_LENGTH = 60


@dataclass
class RunningSubagent:
    """A subagent at work, and the tool that it last took up."""

    kind: str
    tool: str | None
    since: float


def _short(name: str) -> str:
    return valid(name[:NAME_LENGTH])


class Subagents:
    """The subagents of one run of an agent, as its hooks and reports tell of them."""

    def __init__(self) -> None:
        self.running: dict[str, RunningSubagent] = {}
        # A hook that the agent does not wait for can come after the one for the end.
        self._ended: deque[str] = deque(maxlen=4 * MAX_SHOWN)

    def hear(self, news: Subagent) -> None:
        if news.ended:
            ended = [news.id] if news.id else list(self.running)
            for key in ended:
                self.running.pop(key, None)
                self._ended.append(key)
            return
        late = news.tool is not None and news.id in self._ended
        if news.id not in self.running and not late and len(self.running) < MAX_SHOWN:
            self.running[news.id] = RunningSubagent("subagent", None, time.time())
        if child := self.running.get(news.id):
            if news.kind:
                child.kind = _short(news.kind)
            if news.tool:
                child.tool = _short(news.tool)
