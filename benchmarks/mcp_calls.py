"""How long it takes a client to read a full screen and to list the panes."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from benchmarks import doors, workloads
from benchmarks.hosts import COLS, ROWS, open_showing, running_covey, running_tmux, scratch
from benchmarks.peers import MCP_TMUX
from benchmarks.probes import timed
from benchmarks.sampling import Sampler, interleaved
from benchmarks.table import Row

# The target holds for this door and this many panes. The rest is reported.
STDIO, FEW, MANY = "MCP over stdio", 10, 100
LIMIT = 1 / 3


def compare(tool: str, count: int, ours: dict[str, Sampler], theirs: Sampler, rounds: int) -> Iterator[Row]:
    found = interleaved(ours | {MCP_TMUX: theirs}, rounds, turns=4, burst=10, warm_up=20)
    for door in ours:
        limit = LIMIT if (door, count) == (STDIO, FEW) else None
        yield Row(f"`{tool}`, {count} panes, {door}", "ms", found[door], found[MCP_TMUX], MCP_TMUX, limit)


def rows(rounds: int) -> Iterator[Row]:
    for count in FEW, MANY:
        with ExitStack() as stack:
            enter = stack.enter_context
            tmux, covey, text = enter(running_tmux()), enter(running_covey()), enter(scratch()) / "text"
            workloads.write(text, workloads.log_lines, 2 * COLS * ROWS)
            for _ in range(count):
                our_pane, their_pane = open_showing(covey, text), open_showing(tmux, text)
            peer = enter(doors.mcp_tmux(tmux))
            ours = {
                STDIO: enter(doors.covey_stdio(covey)),
                "MCP over HTTP": enter(doors.covey_http(covey, our_pane)),
                "browser API": enter(doors.browser(covey)),
            }

            end = workloads.LAST_LINE
            reads = {name: partial(timed, door, "read", end, 1, pane=our_pane) for name, door in ours.items()}
            capture = partial(timed, peer, "tmux_capture_pane", end, 1, target_pane=their_pane)
            yield from compare("read", count, reads, capture, rounds)

            lists = {name: partial(timed, door, "panes", "shell-", count) for name, door in ours.items()}
            yield from compare("panes", count, lists, partial(timed, peer, "tmux_list_panes", '"%', count), rounds)
