"""The board's own time between stages, with stand-in agents, on a board of the usual size and of ten times that."""

import bisect
import os
import random
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles

from benchmarks.hosts import stopped_covey
from benchmarks.sampling import expect
from benchmarks.table import Row
from benchmarks.worktrees import fill
from tests.lab import stand_in_coder
from tests.lab.callers import Owner
from tests.lab.repos import project

TASKS, PARALLEL, FILES = int(os.environ.get("BOARD_TASKS", 200)), 20, 100
TURN_SECONDS = 5, 25
LIMIT_MS = 100
NOW = "date +%s.%N"


def backlog(count: int) -> str:
    """Each agent works for a while, writes a file, and answers with the time."""
    chance = random.Random(1)
    turns = (f"sleep {chance.uniform(*TURN_SECONDS):.1f}; touch task-{number}; {NOW}" for number in range(1, count + 1))
    return "".join(f"- Task {number}\n\n  $ {turn}\n" for number, turn in enumerate(turns, 1))


def gaps(attempts: list[dict], checks: Path) -> dict[str, list[float]]:
    """Return the seconds between the stages of each attempt, by the times that its agent and its check have noted."""
    check_ends: dict[str, float] = {}
    for line in checks.read_text().splitlines():
        worktree, moment = line.split()
        check_ends.setdefault(Path(worktree).name, float(moment))
    found: dict[str, list[float]] = {"turn": [], "check": [], "landing": [], "to the check": []}
    starts = sorted(attempt["history"][0]["time"] for attempt in attempts)
    for attempt in attempts:
        _, checking, landing, landed = (line["time"] for line in attempt["history"][:4])
        found["turn"].append(checking - float(attempt["answer"]))
        found["to the check"].append(check_ends[attempt["name"]] - float(attempt["answer"]))
        found["check"].append(landing - check_ends[attempt["name"]])
        if (following := bisect.bisect(starts, landed)) < len(starts):
            found["landing"].append(starts[following] - landed)
    return found


def measure(size: int) -> Iterator[Row]:
    with stopped_covey() as covey:
        stand_in_coder.install(covey)
        repo = project(covey, None)
        fill(repo, FILES)
        covey.start()
        owner = Owner(covey)
        checks = covey.root / "checks"
        began = time.perf_counter()
        owner("task", action="import", text=backlog(size))
        yield Row(f"Import {size:,} tasks", "ms", [(time.perf_counter() - began) * 1000])

        check = f"echo $COVEY_WORKTREE $({NOW}) >> {checks}"
        host = covey.host()
        cpu = sum(host.cpu_times()[:4])
        owner("task", action="run", agents=["coder"], parallel=PARALLEL, land="merge", check=check, no_wait=True)
        while size > TASKS and owner("task", action="show", task=TASKS)["status"] == "open":
            time.sleep(1)
        if size > TASKS:
            owner("task", action="pause")
        covey.popen("task", "wait", "--json").communicate()
        attempts = [owner("task", action="show", task=number)["attempts"][-1] for number in range(1, TASKS + 1)]
        landed = len([name for name in repo.git("ls-files").split() if name.startswith("task-")])
        expect(all(one["ending"] == "landed" for one in attempts) and landed >= TASKS, "Not every task has landed.")

        found = gaps(attempts, checks)
        where = f"{size:,} tasks"
        for name, what in ("turn", "a turn"), ("check", "a check"), ("landing", "a landing"):
            milliseconds = [seconds * 1000 for seconds in found[name]]
            yield Row(
                f"From the end of {what} to the next stage, {where}", "ms", [median(milliseconds)], limit=LIMIT_MS
            )
            yield Row("The same at the 95th percentile", "ms", [quantiles(milliseconds, n=20)[-1]], limit=LIMIT_MS)
        yield Row(f"From the end of a turn until its check runs, {where}", "ms", [median(found["to the check"]) * 1000])
        yield Row(
            f"CPU of the host and git for each task, {where}", "ms", [(sum(host.cpu_times()[:4]) - cpu) * 1000 / landed]
        )


def measure_race() -> Row:
    with stopped_covey() as covey:
        stand_in_coder.install(covey)
        fill(project(covey, None), FILES)
        covey.start()
        began = time.perf_counter()
        entries = covey.json("race", "Race\n$ touch raced", "--agents", "coder,coder,coder", "--check", "true")[
            "entries"
        ]
        covey.json("race", "pick", entries[0]["name"])
        return Row("A race of three that take no time, and its pick", "s", [time.perf_counter() - began])


def rows(rounds: int) -> Iterator[Row]:
    yield measure_race()
    for size in TASKS, 10 * TASKS:
        yield from measure(size)
