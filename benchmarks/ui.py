"""The terminal UI beside tmux and zellij, each with a client attached: CPU, key echo and the first frame."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median, quantiles

import psutil

from benchmarks import peers
from benchmarks.hosts import running_covey, running_tmux, scratch
from benchmarks.machine import cpu_seconds
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from tests.lab.clients import Outer
from tests.lab.waiting import eventually

VISIBLE, HIDDEN, HERTZ, SECONDS = 4, 45, 60, 5
SIZE = (200, 50)
KEYS, KEY_GAP = 500, 0.007
SETTLE_SECONDS = 1.5
# Separate programs do not draw in step.
STAGGER_SECONDS = 0.007
# Covey packs a pane's history some seconds after it has gone quiet, and notes that the person has left after ten.
IDLE_AFTER = 11
TERMINAL = {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
Command = list[str]


@dataclass
class Multiplexer:
    name: str
    client: Command
    env: dict[str, str]
    servers: list[int]


@contextmanager
def covey_with(visible: Command, hidden: Command) -> Iterator[Multiplexer]:
    with running_covey() as covey:
        for index in range(VISIBLE + HIDDEN):
            if index == 0 or index >= VISIBLE:
                tab = covey.json("tab", "new")["tab"]
            covey.json("new", "--tab", tab, "--", *(visible if index < VISIBLE else hidden))
        first = covey.json("panes")["panes"][0]
        covey.json("tab", "tidy", first["tab"])
        covey.json("focus", first["pane"])
        yield Multiplexer("Covey", [str(covey.exe), "ui"], covey.env | TERMINAL, covey.pids())


@contextmanager
def tmux_with(visible: Command, hidden: Command) -> Iterator[Multiplexer]:
    with running_tmux() as tmux:
        tmux.run("set", "-g", "status", "on")
        tmux.run("new-session", "-d", "-x", SIZE[0], "-y", SIZE[1], *visible)
        for _ in range(VISIBLE - 1):
            tmux.run("split-window", "-d", *visible)
            tmux.run("select-layout", "tiled")
        for _ in range(HIDDEN):
            tmux.run("new-window", "-d", *hidden)
        client = [str(tmux.program), "-u", "-S", str(tmux.socket), "attach"]
        yield Multiplexer(tmux.name, client, tmux.env | TERMINAL, tmux.pids())


def zellij_pane(command: Command) -> str:
    return f"pane command={json.dumps(command[0])} {{ args {' '.join(map(json.dumps, command[1:]))}; }}\n"


@contextmanager
def zellij_with(visible: Command, hidden: Command) -> Iterator[Multiplexer]:
    program = str(peers.zellij())
    with scratch() as root:
        env = {"HOME": str(root), "TMPDIR": str(root), "ZELLIJ_SOCKET_DIR": str(root), "PATH": os.defpath, **TERMINAL}
        (root / "config.kdl").write_text("show_startup_tips false\nshow_release_notes false\n")
        bar = 'pane size=1 borderless=true { plugin location="compact-bar"; }\n'
        half = f'pane split_direction="vertical" {{\n{zellij_pane(visible) * (VISIBLE // 2)}}}\n'
        others = f"tab {{\n{zellij_pane(hidden)}}}\n" * HIDDEN
        (root / "layout.kdl").write_text(f"layout {{\ntab focus=true {{\n{half * 2}{bar}}}\n{others}}}\n")
        start = [program, "--config", str(root / "config.kdl")]
        try:
            with Outer(
                [*start, "--session", "bench", "--new-session-with-layout", root / "layout.kdl"], env, SIZE
            ) as outer:
                outer.until(lambda: shows_all(outer), 120)
                (server,) = [
                    process.pid
                    for process in psutil.process_iter(["cmdline"])
                    if "--server" in (words := process.info["cmdline"] or []) and words[-1].startswith(str(root))
                ]
                watch(outer, SETTLE_SECONDS)
            yield Multiplexer(f"zellij {peers.ZELLIJ_RELEASE}", [*start, "attach", "bench"], env, [server])
        finally:
            subprocess.run([program, "kill-session", "bench"], env=env, capture_output=True, timeout=60)


def shows_all(outer: Outer) -> bool:
    return len(re.findall(r"ready|frame \d+", outer.screen.text())) >= VISIBLE


def watch(outer: Outer, seconds: float) -> None:
    """Be the terminal for a while."""
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        outer.read(left)
        outer.received.clear()


def cpu(outer: Outer, pids: list[int]) -> float:
    """CPU milliseconds a second."""
    before = sum(map(cpu_seconds, pids))
    watch(outer, SECONDS)
    return (sum(map(cpu_seconds, pids)) - before) * 1000 / SECONDS


def echo_p99(outer: Outer) -> float:
    times = []
    for count in range(KEYS):
        watch(outer, KEY_GAP)
        # These letters are in no escape sequence, and the pane shows only the last, so only an echo holds this one.
        key = "éñ"[count % 2].encode()
        began = time.perf_counter()
        outer.type(key)
        while key not in outer.received:
            expect(outer.read(10), "A key was not echoed.")
        times.append((time.perf_counter() - began) * 1000)
    return quantiles(times, n=100)[-1]


def toggle_animations(outer: Outer, pids: Path, gap: float) -> None:
    for pid in pids.read_text().split():
        os.kill(int(pid), signal.SIGUSR1)
        watch(outer, gap)


def measure(running: Callable[[Command, Command], AbstractContextManager[Multiplexer]], kind: str) -> dict[str, float]:
    with ExitStack() as stack:
        started = stack.enter_context(scratch()) / "pids"
        started.touch()
        program = [
            sys.executable,
            "-IS",
            "-X",
            "utf8",
            str(Path(__file__).with_name("ui_pane.py")),
            str(started),
            str(HERTZ),
        ]
        multiplexer = stack.enter_context(running([*program, kind], [*program, "status"]))
        eventually(lambda: len(started.read_text().split()) == VISIBLE + HIDDEN, 120)
        began = time.perf_counter()
        outer = stack.enter_context(Outer(multiplexer.client, multiplexer.env, SIZE, cwd=multiplexer.env["HOME"]))
        outer.until(lambda: shows_all(outer), 60)
        found = {"first frame": (time.perf_counter() - began) * 1000}
        pids = [*multiplexer.servers, outer.process.pid]
        if kind == "status":
            watch(outer, IDLE_AFTER)
            found["idle"] = cpu(outer, pids)
            found["quiet echo"] = echo_p99(outer)
        toggle_animations(outer, started, STAGGER_SECONDS)
        watch(outer, 3 * SETTLE_SECONDS)
        found["busy"] = cpu(outer, pids)
        shown = [int(number) for number in re.findall(r"frame (\d+)", outer.screen.text())]
        least = HERTZ * (SECONDS + 3 * SETTLE_SECONDS) * 0.9
        expect(sum(number > least for number in shown) >= VISIBLE, f"{multiplexer.name} fell behind: {shown}")
        if kind == "status":
            found["busy echo"] = echo_p99(outer)
            toggle_animations(outer, started, STAGGER_SECONDS)
            toggle_animations(outer, started, 0)
            watch(outer, SETTLE_SECONDS)
            found["echo in step"] = echo_p99(outer)
        return found


def rows(rounds: int) -> Iterator[Row]:
    tmux, zellij = peers.tmux_version(peers.tmux()), f"zellij {peers.ZELLIJ_RELEASE}"
    sides = {"Covey": covey_with, tmux: tmux_with, zellij: zellij_with}
    found = {
        kind: interleaved({name: partial(measure, running, kind) for name, running in sides.items()}, rounds)
        for kind in ("status", "scroll")
    }

    def compared(title: str, unit: str, figure: str, limit: float | None = None, kind: str = "status") -> Iterator[Row]:
        ours, *theirs = ([one[figure] for one in found[kind][name]] for name in sides)
        better, other = sorted(zip(theirs, (tmux, zellij), strict=True), key=lambda peer: median(peer[0]))
        yield Row(title, unit, ours, *better, limit)
        yield Row("The same, beside the other peer", unit, ours, *other)

    def figures(name: str, figure: str) -> list[float]:
        return [one[figure] for one in found["status"][name]]

    yield from compared(
        f"UI and host CPU, {VISIBLE} visible and {HIDDEN} hidden panes at {HERTZ} Hz", "ms/s", "busy", 0.5
    )
    yield from compared("UI and host CPU, with the visible panes scrolling", "ms/s", "busy", kind="scroll")
    yield Row("UI and host CPU, idle", "ms/s", figures("Covey", "idle"), limit=0.1)
    for figure, when in {"quiet echo": "quiet", "busy echo": "writing", "echo in step": "writing in step"}.items():
        yield from compared(f"Key echo in the UI with all panes {when}, p99", "ms", figure)
        longer = [ours - theirs for ours, theirs in zip(figures("Covey", figure), figures(tmux, figure), strict=True)]
        yield Row("By how much that is longer than in tmux", "ms", longer, limit=0.5)
    yield Row("First frame of the UI", "ms", figures("Covey", "first frame"), limit=300)
    yield from compared("The same, beside the better peer", "ms", "first frame")
