"""Making worktrees, diffs and the conflict radar, on a large repository with ten worktrees."""

import itertools
import json
import subprocess
import time
from collections.abc import Iterator

import psutil

from benchmarks import doors
from benchmarks.doors import Door
from benchmarks.hosts import PATIENCE, running_covey
from benchmarks.machine import cpu_seconds
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from tests.lab.repos import POEM, Repo, project

FILES, WORKTREES, EDITED, PER_FOLDER = 50_000, 10, 10, 20
MAKING_LIMIT, DIFF_LIMIT, RADAR_LIMIT_MS = 1.2, 1.5, 2000
# The host's own clock may move by a few wake-ups. One run of git would be far more.
IDLE_SECONDS, IDLE_LIMIT = 5, 0.1
# Git reads again every file that is as new as its index, so neither side is measured within that second.
RACY_SECONDS = 1.1
_numbers = itertools.count()


def path_of(number: int) -> str:
    folder = number // PER_FOLDER
    return f"src/part{folder // 50}/module{folder % 50}/file{number}.txt"


def fill(repo: Repo, files: int) -> None:
    script = ["commit refs/heads/main\ncommitter Test <> 0 +0000\ndata 0\n"]
    for number in range(files):
        text = f"file {number}\n{POEM}"
        script.append(f"M 100644 inline {path_of(number)}\ndata {len(text)}\n{text}")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=repo.path, env=repo.env, input="".join(script).encode())
    repo.git("reset", "-q", "--hard")


def spent(host: psutil.Process) -> float:
    """With that of the programs that it ran."""
    times = host.cpu_times()
    return cpu_seconds(host.pid) + times.children_user + times.children_system


def runs_git(host: psutil.Process) -> bool:
    try:
        return any(child.name() == "git" for child in host.children())
    except psutil.NoSuchProcess:
        return True


def settle(host: psutil.Process) -> None:
    """Until the radar has nothing left to do, so that its work falls on neither side."""
    before = -1.0
    while (now := spent(host)) - before > 0.002 or runs_git(host):
        before = now
        time.sleep(0.6)


def timed(repo: Repo, *args: object) -> float:
    start = time.perf_counter()
    repo.git(*args)
    return (time.perf_counter() - start) * 1000


def until_radar(door: Door, conflicts: int) -> None:
    """`digest` gives what the radar has found by itself."""
    deadline = time.monotonic() + PATIENCE
    while len(json.loads(door.call("digest").text)["conflicts"]) != conflicts:
        expect(time.monotonic() < deadline, f"The radar never came to {conflicts} conflicts.")
        time.sleep(0.02)


def rows(rounds: int, files: int = FILES) -> Iterator[Row]:
    size = f"{files:,} files"
    with running_covey() as covey, doors.browser(covey) as door:
        host, repo = covey.host(), project(covey, None)
        fill(repo, files)
        trees = [repo.at(json.loads(door.call("worktree", action="new").text)["path"]) for _ in range(WORKTREES)]
        for index, tree in enumerate(trees):
            # The same files in each, at lines far enough apart to merge.
            for number in range(EDITED):
                tree.edit(path_of(number * (files // EDITED)), f"line {4 * index + 1}\n", f"edited in {index}\n")

        def make_with_covey() -> float:
            settle(host)
            answer = door.call("worktree", action="new", name="extra")
            expect(repo.at(json.loads(answer.text)["path"]).read(path_of(files - 1)), "The worktree is not whole.")
            door.call("worktree", action="remove", name="extra")
            return answer.milliseconds

        def make_with_git() -> float:
            settle(host)
            took = timed(repo, "worktree", "add", "-q", "-b", f"plain-{next(_numbers)}", covey.root / "plain")
            repo.git("worktree", "remove", covey.root / "plain")
            return took

        made = interleaved({"covey": make_with_covey, "git": make_with_git}, rounds)
        yield Row(f"Make a worktree, {size}", "ms", made["covey"], made["git"], "`git worktree add`", MAKING_LIMIT)

        first, second = trees[:2]
        time.sleep(RACY_SECONDS)
        first.git("status")

        def diff_with_covey() -> float:
            answer = door.call("diff", worktree=first.path.name)
            shown = [file for file in json.loads(answer.text)["files"] if file["hunks"]]
            expect(len(shown) == EDITED, f"The diff has {len(shown)} files.")
            return answer.milliseconds

        settle(host)
        sides = {"covey": diff_with_covey, "git": lambda: timed(first, "diff")}
        found = interleaved(sides, rounds, turns=4, burst=3, warm_up=2)
        yield Row(f"Diff of {EDITED} edits, {size}", "ms", found["covey"], found["git"], "`git diff`", DIFF_LIMIT)

        def conflict() -> float:
            until_radar(door, 0)
            settle(host)
            start, clash = time.perf_counter(), f"clash {next(_numbers)}\n"
            second.edit(path_of(0), "line 1\n", clash)
            until_radar(door, 1)
            took = time.perf_counter() - start
            second.edit(path_of(0), clash, "line 1\n")
            return took * 1000

        heard = interleaved({"covey": conflict}, rounds, turns=3)["covey"]
        yield Row(f"Save to a conflict's report, {WORKTREES} worktrees of {size}", "ms", heard, limit=RADAR_LIMIT_MS)

        def idle() -> float:
            settle(host)
            before = spent(host)
            time.sleep(IDLE_SECONDS)
            return (spent(host) - before) / IDLE_SECONDS * 100

        resting = interleaved({"covey": idle}, rounds)["covey"]
        yield Row(f"Idle CPU, {WORKTREES} worktrees of {size}", "%", resting, limit=IDLE_LIMIT)
