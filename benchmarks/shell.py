"""How long it takes to run a shell command and get its output and exit code, through MCP over stdio."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

from benchmarks import doors
from benchmarks.doors import Door
from benchmarks.hosts import running_covey, running_tmux
from benchmarks.peers import MCP_TMUX
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row

RATIO_LIMIT, ADDED_LIMIT = 1 / 2, 5.0
# It prints the time that it really took, so that starting `sleep` is not counted against whoever ran it.
SLOW = "t=$EPOCHREALTIME; sleep 0.05; echo $t $EPOCHREALTIME"
# Neither side is timed while its shell is still drawing the prompt after the call before.
PAUSE = 0.01

Runner = Callable[[str], tuple[str, float]]
"""Gives a command's output, and the milliseconds that the call took."""


def with_covey(door: Door, pane: str, command: str) -> tuple[str, float]:
    answer = door.call("run", pane=pane, command=command)
    *_, output, ending = answer.text.split("\n")
    expect(ending.endswith(": exit 0]"), f"`run` gave no exit code: {answer.text}")
    return output, answer.milliseconds


def with_peer(door: Door, pane: str, command: str) -> tuple[str, float]:
    answer = door.call("tmux_run", target_pane=pane, command=command)
    ran = json.loads(answer.text)
    expect(ran["exit_code"] == 0, f"`tmux_run` gave no exit code: {answer.text}")
    return ran["output"].strip(), answer.milliseconds


def echo(run: Runner) -> float:
    time.sleep(PAUSE)
    output, milliseconds = run("echo hi")
    expect(output == "hi", f"`echo hi` gave {output!r}")
    return milliseconds


def added(run: Runner) -> float:
    time.sleep(PAUSE)
    output, milliseconds = run(SLOW)
    began, ended = map(float, output.split())
    return milliseconds - (ended - began) * 1000


def rows(rounds: int) -> Iterator[Row]:
    with ExitStack() as stack:
        enter = stack.enter_context
        tmux, covey = enter(running_tmux()), enter(running_covey())
        covey.json("policy", "set", "run", "allow")
        sides: dict[str, Runner] = {
            "Covey": partial(with_covey, enter(doors.covey_stdio(covey)), covey.open("bash")),
            MCP_TMUX: partial(with_peer, enter(doors.mcp_tmux(tmux)), tmux.open("bash", "--norc")),
        }
        found = interleaved(
            {side: partial(echo, run) for side, run in sides.items()}, rounds, turns=4, burst=5, warm_up=5
        )
        yield Row("`run` of `echo hi`", "ms", found["Covey"], found[MCP_TMUX], MCP_TMUX, RATIO_LIMIT)
        found = interleaved({side: partial(added, run) for side, run in sides.items()}, rounds, turns=2, burst=4)
        yield Row("Time that `run` adds to a 50 ms command", "ms", found["Covey"], limit=ADDED_LIMIT)
        yield Row("The same, beside the peer", "ms", found["Covey"], found[MCP_TMUX], MCP_TMUX)
