"""A host with some of everything in it, a page open, and a client at each door."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from benchmarks import doors, workloads
from benchmarks.doors import Answer
from benchmarks.hosts import CoveyHost, open_showing, scratch, stopped_covey
from benchmarks.sampling import expect
from covey.access.policy.rules import DEFAULTS
from covey.features.registry import FEATURES
from scripts.toolchain import CHECKOUT
from tests.lab.clients import Outer, Web, command_words
from tests.lab.repos import project
from tests.lab.transcript_samples import IDS, write_turns

# At the usual size.
PANES, TASKS, MESSAGES, HISTORY_BYTES, COMMANDS, FILES, TURNS = 10, 100, 1000, 100_000, 20, 100, 100
CONVERSATION = IDS["claude"]
WATCH = """
import sys
from websockets.sync.client import connect
with connect(sys.argv[1], origin=sys.argv[2], subprotocols=["covey", sys.argv[3]], proxy=None, max_size=None) as page:
    print(flush=True)
    for message in page:
        pass
"""
# The host takes a script of this name for Codex. It has answered once, is at work again, and shows its input box.
# It shows a paste there and stops at Escape. Ctrl-U puts it back to work with an empty box.
STAND_IN = r"""
import os, subprocess, tty
subprocess.run(["covey", "hook"], input=b'{"hook_event_name": "Stop", "last_assistant_message": "Done"}')
tty.setraw(0)
WORKING = "\033]7501;state=working\033\\"
os.write(1, f"\033[?2004h{WORKING}ready\r\n\r\n› \033[s\r\n\r\n  ? for shortcuts\033[u".encode())
REACTIONS = {b"\033[201~": "pasted", b"\033": "\033]7501;state=idle\033\\", b"\025": f"\033[u\033[K{WORKING}"}
while keys := os.read(0, 65536):
    os.write(1, "".join(shown for ending, shown in REACTIONS.items() if keys.endswith(ending)).encode())
"""


def _words(tool: str, arguments: dict[str, object]) -> list[str]:
    return command_words(FEATURES.commands[tool], arguments)


@dataclass
class CommandDoor:
    covey: CoveyHost
    env: dict[str, str]

    def call(self, tool: str, **arguments: object) -> Answer:
        words = _words(tool, arguments)
        start = time.perf_counter()
        done = self.covey.run(tool, *words, env=self.env)
        elapsed = time.perf_counter() - start
        expect(done.returncode in (0, 4), f"`covey {tool}` failed: {done.stderr}")
        return Answer(done.stdout, elapsed * 1000)


@dataclass
class TerminalDoor:
    """For a command that takes over the person's terminal. It is timed until the end of a history shows there."""

    covey: CoveyHost

    def call(self, tool: str, **arguments: object) -> Answer:
        command = [self.covey.exe, tool, *_words(tool, arguments)]
        start = time.perf_counter()
        with Outer(command, self.covey.env) as terminal:
            terminal.expect(workloads.LAST_LINE)
            return Answer("", (time.perf_counter() - start) * 1000)


class Scene:
    """`log` shows a history, `shell` is at its prompt, `sink` takes any input, `first` and `second` are agents."""

    def __init__(self, stack: ExitStack, scale: int) -> None:
        programs = stack.enter_context(scratch())
        (programs / "ssh").write_text("#!/bin/sh\nexec cat\n")
        (programs / "ssh").chmod(0o755)
        self.covey = covey = stack.enter_context(stopped_covey(programs))
        covey.start()
        self.owner = stack.enter_context(doors.browser(covey))
        for group in DEFAULTS:
            self.ask("policy", action="group", name=group.key, rule="allow")
        self._write_files(scale)
        self._open_panes(scale)
        self._fill_records(scale)
        self._seat_agents()

        address = self.owner.address
        watch = [sys.executable, "-c", WATCH, f"ws://{address}/api/ws", f"http://{address}", self.owner.token]
        page = stack.enter_context(
            subprocess.Popen(watch, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, cwd=CHECKOUT)
        )
        stack.callback(page.kill)
        expect(page.stdout.readline(), "The page could not connect.")
        token = {"COVEY_TOKEN": self._token}
        self.panes_mcp = stack.enter_context(doors.covey_stdio(covey, **token))
        self.panes_command, self.owners_command = CommandDoor(covey, token), CommandDoor(covey, {})
        self.owners_terminal = TerminalDoor(covey)

    def ask(self, tool: str, **arguments: object) -> dict[str, Any]:
        return json.loads(self.owner.call(tool, **arguments).text)

    def ask_as_pane(self, tool: str, **arguments: object) -> dict[str, Any]:
        return Web(self.covey).request(f"/api/tools/{tool}", arguments, self._token)[1]

    def reset_agents(self) -> None:
        """Put both agents back to work, with empty boxes."""
        for name in "first", "second":
            self.ask("key", pane=name, keys=["C-u"], wait=True)
            self.ask("wait", pane=name, state="working")

    def _write_files(self, scale: int) -> None:
        files = {f"file-{number}.txt": "A line\n" * 100 for number in range(FILES * scale)}
        repo = project(self.covey, files | {"notes.txt": "Notes\n"})
        repo.write({name: f"A change\n{text}" for name, text in list(files.items())[::10]})
        turns = [(f"Question {number}", "An answer. " * 100) for number in range(TURNS * scale)]
        write_turns(self.covey.user_home, self.covey.folder, CONVERSATION, turns)

    def _open_panes(self, scale: int) -> None:
        covey = self.covey
        workloads.write(text := covey.root / "text", workloads.coloured, HISTORY_BYTES * scale)
        logs = [open_showing(covey, text) for _ in range(PANES * scale - 5)]
        self.ask("rename", pane=logs[-1], name="log")
        self.ask("new", name="shell")
        self.ask("new", name="sink", command=["cat"])
        me = self.ask("new", name="me", command=["cat"])["pane"]
        self._token = covey.environment(me)["COVEY_TOKEN"]

    def _seat_agents(self) -> None:
        """Once the room's history is written, which would fill their inboxes."""
        (script := self.covey.root / "codex").write_text(STAND_IN)
        command = [sys.executable, str(script)]
        self.split_tab = self.ask("tab", action="new")["tab"]
        self.agent = self.ask("new", name="first", command=command, tab=self.split_tab)["pane"]
        self.ask("new", name="second", command=command, beside="first")
        for name in "first", "second":
            self.ask("wait", pane=name, text="ready")

    def _fill_records(self, scale: int) -> None:
        for number in range(TASKS * scale):
            self.ask("task", action="add", task=f"Task {number} of the board")
        for number in range(MESSAGES * scale):
            self.ask(
                "room", action="post", name="project", words=[f"Message {number} of the history"], **{"from": "ci"}
            )
        for number in range(COMMANDS * scale):
            self.ask("run", pane="shell", command=f"seq {number}")
