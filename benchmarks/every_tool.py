"""Every tool through each door that it has, at the usual size and at ten times that."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks.doors import Door
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row, figure, grid
from benchmarks.tool_calls import AFTERWARDS, COMMANDS, ELSEWHERE, MEMBERS, OWNERS, PAGES, SHARED
from benchmarks.tool_scene import Scene
from covey.features.registry import FEATURES

CALLS = SHARED | OWNERS | PAGES | COMMANDS
DOORS = ("MCP", "command", "browser")


def doors_of(tool: str, scene: Scene) -> dict[str, Door]:
    if tool in SHARED:
        return {"MCP": scene.panes_mcp, "command": scene.panes_command} | (
            {} if tool in MEMBERS else {"browser": scene.owner}
        )
    if tool in OWNERS:
        return {"command": scene.owners_command, "browser": scene.owner}
    if tool in PAGES:
        return {"browser": scene.owner}
    return {"command": {"attach": scene.owners_terminal, "launch": scene.panes_command}.get(tool, scene.owners_command)}


def timed(scene: Scene, door: Door, tool: str) -> float:
    elapsed = door.call(tool, **CALLS[tool](scene)).milliseconds
    if tool in AFTERWARDS:
        AFTERWARDS[tool](scene)
    return elapsed


def rows(rounds: int) -> Iterator[Row | str]:
    untimed = FEATURES.commands.keys() - CALLS.keys() - ELSEWHERE.keys()
    expect(not untimed, f"These tools have no call in benchmarks/tool_calls.py: {untimed}")
    lines, growth = [], {}
    with ExitStack() as stack:
        scenes = [Scene(stack, scale) for scale in (1, 10)]
        for tool in CALLS:
            samplers = {
                (name, size): partial(timed, scene, door, tool)
                for size, scene in enumerate(scenes)
                for name, door in doors_of(tool, scene).items()
            }
            found = {side: median(all) for side, all in interleaved(samplers, rounds, burst=5, warm_up=1).items()}
            cells = [[figure(found[name, size]) for size in (0, 1) if (name, size) in found] for name in DOORS]
            lines.append([f"`{tool}`", *map(" / ".join, cells)])
            growth[tool] = max(found[name, 1] / found[name, 0] for name, _ in found)
    worst = max(growth, key=growth.__getitem__)
    yield Row(f"Most growth of any tool at ten times the size, `{worst}`", "times", [growth[worst]], limit=10)
    yield grid(["Tool, ms at the usual size / ten times that", *DOORS], lines)
