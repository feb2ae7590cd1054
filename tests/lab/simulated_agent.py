"""An agent that lives in the test's own loop, behind a real screen, pane, watcher and typing queue.

It has no process, so on the virtual clock its slowness costs nothing. Tests set its quirks as attributes.
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from covey.agents.catalog.definition import Agent
from covey.agents.delivery.accounts import AccountLimits
from covey.agents.delivery.failures import Failures
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turns
from covey.agents.detect.watchers import Watchers
from covey.base.signals import Signal
from covey.terminal.pty.recent_output import RecentOutput
from covey.terminal.screen.screen import Screen
from covey.terminal.shell.command_tracker import CommandTracker
from covey.terminal.terminal import Terminal
from covey.workspace.pane import Pane, PaneRecord
from tests.lab.database import open_database

PASTE_START = "\x1b[200~"
PASTE_END = "\x1b[201~"
EXPIRY_SECONDS = 3600


def definition(hooks="covey", **box):
    """Return the simulated agent's catalog entry. `box` adds to its `[input]` table."""
    shape = {"first_row": "^>", "column": 2, "above": "^---", "below": "---", "clear": ["C-u"], **box}
    rules = [
        {"name": "asking", "state": "blocked", "reason": "permission", "region": "dialog", "pattern": "Allow it"},
        {"name": "busy", "state": "working", "region": "footer", "pattern": "busy"},
        {"name": "resting", "state": "idle", "region": "footer", "pattern": "resting"},
    ]
    fields = {"id": "sim", "name": "Sim", "executables": ["sim"], "hooks": hooks, "input": shape, "rules": rules}
    return Agent.model_validate(fields)


class SimulatedAgent(Terminal):
    """A terminal with the agent inside it. The agent answers each prompt with `Re: ` and the prompt."""

    def __init__(self):
        super().__init__()
        self.screen = Screen(60, 20)
        self.recent = RecentOutput()
        self.shell = CommandTracker(self.screen, self.recent, None)
        self.screen.on_osc = self._on_osc
        self.hook = lambda payload: None
        self.lag = 0.005
        """How long it takes to read a key."""
        self.work_seconds = 2.0
        self.early_enters = 0
        """How many Enters it will take for a new line."""
        self.failures = 0
        """How many of its next turns will fail."""
        self.restore_after = None
        """When it puts an interrupted prompt back in its box."""
        self.box = ""
        self.cover = None
        """What is drawn in place of the box. Whatever is typed meanwhile is lost."""
        self.prompts = []
        self.pastes = []
        self.intrusions = []
        """The pastes and Enters of Covey's that were written while the screen showed a dialog or the person's text."""
        self.keys_drawn_at = 0.0
        """When the screen will show the person's latest keys."""
        self._has_persons_text = False
        self._work = None
        self.draw()

    foreground = os.getpid()
    line_limit = None
    unwritten = 0

    def catch_up(self):
        pass

    def resize(self, cols, rows):
        pass

    def draw(self):
        box = self.box.replace("\n", "\r\n  ")
        footer = "busy" if self._work else "resting"
        frame = self.cover or f"---\r\n> {box}\x1b7\r\n---\r\n{footer}\x1b8"
        self._take_output(f"\x1b[2J\x1b[H{frame}".encode())

    def show(self, cover):
        """Draw a dialog or anything else in place of the box, or with None the box again."""
        self.cover = cover
        self.draw()

    def write_keys(self, data):
        self.keys_drawn_at = time.monotonic() + self.lag
        self._queue(data.decode(), by_person=True)

    def _send(self, data):
        keys = data.decode()
        is_paste = keys.startswith(PASTE_START)
        if is_paste:
            self.pastes.append(keys.removeprefix(PASTE_START).removesuffix(PASTE_END))
        if (is_paste or keys == "\r") and (self.cover or self._has_persons_text):
            self.intrusions.append(keys)
        self._queue(keys, by_person=False)

    def _queue(self, keys, by_person):
        asyncio.get_running_loop().call_later(self.lag, self._read, keys, by_person)

    def _read(self, keys, by_person):
        if self.cover:
            return
        if keys.startswith(PASTE_START):
            self.box += keys.removeprefix(PASTE_START).removesuffix(PASTE_END).replace("\r", "\n")
        elif keys == "\r":
            self._enter()
        elif keys == "\x15":
            self.box = self.box.rpartition("\n")[0]
        elif keys == "\x1b":
            self._stop()
        elif keys.isprintable():
            self.box += keys
            self._has_persons_text |= by_person
        if not self.box:
            self._has_persons_text = False
        self.draw()

    def _enter(self):
        if self.early_enters:
            self.early_enters -= 1
            self.box += "\n"
        elif self.box and not self._work:
            self.prompts.append(self.box.strip())
            self.box = ""
            self._work = asyncio.get_running_loop().call_later(self.work_seconds, self._answer)
            self._tell(event="started", prompt=self.prompts[-1])

    def _answer(self):
        self._work = None
        if self.failures:
            self.failures -= 1
            self._tell(event="ended", how="failed", text="Overloaded")
        else:
            self._tell(event="ended", how="answered", text=f"Re: {self.prompts[-1]}")
        self.draw()

    def _stop(self):
        if self._work:
            self._work.cancel()
            self._work = None
            self._tell(event="ended", how="interrupted")
            if self.restore_after is not None:
                asyncio.get_running_loop().call_later(self.restore_after, self._restore)

    def _restore(self):
        self.box = self.prompts[-1]
        self.draw()

    def _tell(self, **payload):
        self.hook({"key": str(len(self.prompts)), **payload})


class _OnePane:
    """As much of `Panes` as delivery uses."""

    def __init__(self, pane):
        self.pane = pane
        self.opened = Signal()
        self.closed = Signal()
        self.forgotten = Signal()

    def __iter__(self):
        return iter([self.pane])

    def get(self, number):
        return self.pane if number == self.pane.id else None


class SimulatedHost:
    """The parts of a host that deliver prompts, with one pane that runs a `SimulatedAgent`."""

    def __init__(self, **box):
        self.agent = SimulatedAgent()
        self.agent.hook = lambda payload: self.watcher.hook(payload, os.getpid())
        self._loop = asyncio.get_running_loop()
        self._folder = tempfile.TemporaryDirectory()
        self.database = open_database(Path(self._folder.name, "covey.db"))
        self.ended = []
        """The id of each turn that has ended, as often as that was announced."""
        entry = definition(**box)
        self._catalog = SimpleNamespace(get=lambda name: entry, recognise=lambda argv: None)
        self._start()

    def _start(self):
        self.pane = Pane(1, PaneRecord(1, "/", agent="sim"), os.getpid(), self.agent)
        self.panes = _OnePane(self.pane)
        self.watchers = Watchers(self.panes, self._catalog)
        self.turns = Turns(self.database)
        self.turns.ended.connect(lambda turn: self.ended.append(turn.id))
        self.failures = Failures(self.database)
        self.limits = AccountLimits(self.database)
        self.queue = TypingQueue(self.turns, self.watchers, self.failures, self.limits, lambda: EXPIRY_SECONDS)
        self.panes.opened.emit(self.pane)
        self.watcher = self.watchers[self.pane]

    async def crash(self):
        """Lose all that the host had in memory, and take over as the next host would."""
        self.pane._deferred.clear()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        self.watcher.close()
        # The next host knows of the person's keys only from the screen, and takes longer to start than they to show.
        await asyncio.sleep(self.agent.keys_drawn_at + 0.001 - time.monotonic())
        self._start()
        self.queue.take_over(self.panes)

    def prompt(self, text, raw=False):
        return self.queue.add(self.pane, "the owner", "owner", text, raw)

    def type(self, keys):
        self.pane.type_as_person(keys.encode())

    def fill_disk(self, full=True):
        self.database.execute(f"PRAGMA query_only = {int(full)}")

    def close(self):
        # The clock runs on while its loop is shut down.
        for timer in self._loop._scheduled:
            timer.cancel()
        self.database.close()
        self._folder.cleanup()
