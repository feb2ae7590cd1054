"""Measurements that several benchmarks take, each in milliseconds."""

import json
import time

from benchmarks.doors import Door
from benchmarks.sampling import expect
from covey.api.page_messages import INPUT
from tests.lab.page import Page


def timed(door: Door, tool: str, wanted: str, times: int, **arguments: object) -> float:
    """A call whose answer must hold `wanted` so many times."""
    answer = door.call(tool, **arguments)
    expect(answer.text.count(wanted) == times, f"`{tool}` did not show {wanted!r} {times} times: {answer.text}")
    return answer.milliseconds


def echo(page: Page, pane: int) -> float:
    """From a key on the page's socket to its echo there."""
    start = time.perf_counter()
    page.socket.send(INPUT.pack(pane) + b"x")
    while not (isinstance(frame := page.socket.recv(30), bytes) and frame[1:] == INPUT.pack(pane) + b"x"):
        pass
    elapsed = time.perf_counter() - start
    page.socket.send(json.dumps({"type": "drawn", "bytes": len(frame)}))
    return elapsed * 1000


def watch(page: Page, pane: int) -> None:
    page.socket.send(json.dumps({"type": "watch", "pane": pane, "on": True}))
    while not isinstance(page.socket.recv(30), bytes):
        pass


def renaming(door: Door, page: Page) -> float:
    """From a change through a door to the state that shows it on a page."""
    name = f"n{time.perf_counter_ns()}"
    start = time.perf_counter()
    door.call("rename", pane="1", name=name)
    while name not in str(page.socket.recv(30)):
        pass
    return (time.perf_counter() - start) * 1000
