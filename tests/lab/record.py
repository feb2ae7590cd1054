"""Record a real agent going through its states, for tests/agents/recordings.

usage: scripts/isolated python -m tests.lab.record AGENT COLUMNSxROWS... [--no-osc7501] [-- ARG...]

Each marker holds the truth at its instant, which is known from the script and from what the model has been asked:
idle, draft (idle with unsent text), working, blocked, or menu (anything else in which Enter would not send a prompt).
"""

import gzip
import json
import os
import select
import sys
import tempfile
import time
from codecs import getincrementaldecoder
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from covey.terminal.screen import program_status
from covey.terminal.screen.screen import Screen
from tests.lab.agents import AGENTS, Agent, Grok
from tests.lab.host import Covey, end
from tests.lab.isolation import require_isolation
from tests.lab.model import Model, Step
from tests.lab.terminal import spawn
from tests.lab.unpinned import UNPINNED

PATIENCE = 90
RULE = "─" * 30
TRICKY = f"""The dialogs look like this:

Do you want to proceed?
❯ 1. Yes
● 1. Allow once
△ Permission required
⠏ Waiting for user confirmation...

```
{RULE}
>   Type your message
{RULE}
┃
╹▀▀▀▀▀▀
```

⠋ Thinking (esc to cancel, 3s) esc interrupt
⠏ Working..."""


class Recorder:
    def __init__(self, command: list[str], covey: Covey, size: tuple[int, int], osc7501: bool) -> None:
        self.screen = Screen(*size)
        self.events: list[object] = [{"version": 2, "width": size[0], "height": size[1]}]
        self._fd, self._process = spawn(command, covey.env | {"COLORTERM": "truecolor"}, covey.folder, size)
        self._began, self._decode = time.monotonic(), getincrementaldecoder("utf-8")("replace").decode
        self.screen.on_reply = self._write
        if osc7501:
            self.screen.on_osc = lambda body: (
                self._write(program_status.PROBE_ANSWER) if program_status.is_probe(body) else None
            )

    def _write(self, data: bytes) -> None:
        os.write(self._fd, data)

    def _note(self, kind: str, data: str) -> None:
        self.events.append([round(time.monotonic() - self._began, 2), kind, data])

    def watch(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while select.select([self._fd], [], [], max(deadline - time.monotonic(), 0.03))[0]:
            data = os.read(self._fd, 65536)
            self.screen.feed(data)
            self._note("o", self._decode(data))
            # A marker in the middle of a frame would say nothing.
            if time.monotonic() > deadline + 1 and not self.screen.synchronizing:
                return

    def until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(self.screen.text())
            self.watch(0.1)

    def settle(self, seconds: float = 2.5) -> None:
        """Wait until the text has stood still for a while. Some screens never do."""
        for _ in range(6):
            before = self.screen.rows()
            self.watch(seconds)
            if self.screen.rows() == before:
                return

    def keys(self, *keys: str) -> None:
        for key in keys:
            self._write(key.encode())
            self.watch(0.7)

    def mark(self, truth: str, showing: str = "") -> None:
        self.until(lambda: showing in "\n".join(self.screen.rows()))
        self.watch(1) if truth == "working" else self.settle()
        self._note("m", truth)

    def ask(self, prompt: str, step: Step) -> Step:
        self.keys(f"\x1b[200~{prompt}\x1b[201~")
        self.settle(0.5)
        self.keys("\r")
        self.until(step.seen.is_set)
        return step

    def erase(self) -> None:
        self.keys("\x05", "\x15")

    def close(self) -> None:
        os.close(self._fd)
        self._process.kill()
        self._process.wait()


def play(pane: Recorder, agent: Agent, model: Model) -> None:
    pane.until(lambda: agent.ready in pane.screen.text())
    pane.mark("idle")
    pane.keys("a draft")
    pane.mark("draft")
    pane.keys("\x01")
    pane.mark("draft")
    pane.erase()
    pane.mark("idle")

    step = pane.ask("explain the build", model.say("It has two steps.\n\nCompile, then link.\n", hold="before"))
    pane.mark("working")
    step.release.set()
    pane.mark("idle")
    step = pane.ask("what do dialogs look like?", model.say(TRICKY, hold="after"))
    pane.mark("working")
    pane.keys("half a thought")
    pane.mark("working")
    step.release.set()
    pane.mark("draft")
    pane.erase()
    pane.mark("idle")

    step = model.say("I will.", agent.shell("rm -f old"))
    # Lines that repeat would be taken for a model stuck in a loop.
    last = model.say("".join(f"- {number**9} fills the screen\n" for number in range(50)), hold="after")
    pane.ask("remove a file", step)
    if agent.asks:
        pane.mark("blocked", agent.asks)
        pane.keys(*agent.allow)
    pane.until(last.seen.is_set)
    pane.mark("working")
    last.release.set()
    pane.mark("idle")
    if agent.asks:
        pane.ask("lock a file", model.say(tool=agent.shell("chmod 600 nothing")))
        pane.mark("blocked", agent.asks)
        pane.keys(*agent.deny)
        pane.mark("idle")
    with suppress(NotImplementedError):
        pane.ask("style the button", model.say(tool=agent.question()))
        pane.mark("blocked", "Blue")
        pane.keys("\r")
        pane.mark("idle")

    pane.ask("refactor", model.say("Starting.\n\nFirst the parser.\n\n", hold="after"))
    pane.mark("working")
    pane.keys(*agent.interrupt)
    pane.settle()
    pane.erase()
    pane.mark("idle")
    pane.ask("this fails", model.say(error=400))
    pane.mark("idle")

    for opening in "!", "/":
        pane.keys(opening)
        pane.mark("menu")
        pane.keys("\x7f", "\x1b")
        pane.settle(1)
    pane.keys(agent.menu)
    pane.keys("\r")
    pane.mark("menu")
    pane.keys("\x1b")
    pane.erase()
    pane.mark("idle")
    # The box scrolls, and its last row is blank.
    pane.keys("first", "\n" * 14)
    pane.mark("draft")


def record(kind: type[Agent], args: list[str], size: str, osc7501: bool) -> None:
    columns, rows = map(int, size.split("x"))
    with Model() as model, tempfile.TemporaryDirectory(prefix="covey-") as root:
        covey = Covey(Path(root), [Path(folder) for folder in os.get_exec_path()])
        agent = kind(covey.user_home, covey.folder, model.url)
        agent.configure()
        covey.env |= agent.env
        pane = Recorder([agent.program, *args], covey, (columns, rows), osc7501)
        try:
            play(pane, agent, model)
        finally:
            pane.close()
            end(covey.processes())
            folder = Path(os.environ["COVEY_TEST_OUT"], "recordings", agent.name + ("" if osc7501 else "-no-osc7501"))
            folder.mkdir(parents=True, exist_ok=True)
            text = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in pane.events)
            (folder / f"session-{size}.cast.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


def main(name: str, *words: str) -> None:
    require_isolation()
    split = words.index("--") if "--" in words else len(words)
    kind = next(agent for agent in [*AGENTS, Grok, *UNPINNED] if agent.name == name)
    for size in words[:split]:
        if size != "--no-osc7501":
            record(kind, list(words[split + 1 :]), size, "--no-osc7501" not in words)


if __name__ == "__main__":
    main(*sys.argv[1:])
