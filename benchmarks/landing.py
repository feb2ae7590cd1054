"""Landing many branches through the queue, beside merging and checking them one by one with plain git."""

import itertools
import json
import subprocess
import time
from collections.abc import Iterator

from benchmarks.hosts import running_covey
from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from benchmarks.worktrees import fill, settle
from tests.features.landing.finishing import CountedCheck, statuses, with_one_file_each
from tests.lab.callers import Owner
from tests.lab.repos import Repo, project

FILES, BRANCHES, CHECK_SECONDS = 1000, 20, 2
WITH_ONE_BAD = 16
TIME_LIMIT, RUNS_LIMIT, RUNS_WITH_ONE_BAD_LIMIT = 1 / 5, 3, 8
_numbers = itertools.count()


def new_names(count: int) -> list[str]:
    return [f"work-{next(_numbers)}" for _ in range(count)]


def land_with_covey(covey, names: list[str], check: CountedCheck) -> tuple[float, int]:
    """The seconds that one `finish` takes, and how often it runs the check. Each worktree has an uncommitted file."""
    with_one_file_each(covey, *names)
    settle(covey.host())
    runs = check.runs
    start = time.perf_counter()
    finishing = covey.popen("finish", *names, "--json", "--check", check.command)
    output = finishing.communicate()[0]
    took = time.perf_counter() - start
    wanted = {name: "check failed" if name.startswith("bad") else "merged" for name in names}
    expect(statuses(json.loads(output)) == wanted, f"The queue answered {output[:400]}")
    owner = Owner(covey)
    for name in names:
        owner("worktree", action="remove", name=name, force=True)
    return took, check.runs - runs


def land_with_git(repo: Repo, names: list[str], check: CountedCheck) -> float:
    trees = [repo.at(repo.path.parent / name) for name in names]
    for name, tree in zip(names, trees, strict=True):
        repo.git("worktree", "add", "-q", "-b", name, tree.path)
        tree.write({name: name})
    start = time.perf_counter()
    for name, tree in zip(names, trees, strict=True):
        tree.commit()
        repo.git("merge", "-q", "--no-edit", name)
        subprocess.run(check.command, shell=True, cwd=repo.path, env=repo.env, check=True)
    took = time.perf_counter() - start
    for tree in trees:
        repo.git("worktree", "remove", tree.path)
    return took


def rows(rounds: int) -> Iterator[Row]:
    with running_covey() as covey:
        repo = project(covey, None)
        fill(repo, FILES)
        slow = CountedCheck(covey, before=f"sleep {CHECK_SECONDS}")
        quick = CountedCheck(covey)
        runs = []

        def with_covey() -> float:
            took, count = land_with_covey(covey, new_names(BRANCHES), slow)
            runs.append(count)
            return took

        took = interleaved({"covey": with_covey, "git": lambda: land_with_git(repo, new_names(BRANCHES), slow)}, rounds)
        what = f"Land {BRANCHES} branches with a {CHECK_SECONDS} s check"
        yield Row(what, "s", took["covey"], took["git"], "one by one with git", TIME_LIMIT)
        yield Row(f"Runs of the check for {BRANCHES} good branches", "runs", [max(runs)], limit=RUNS_LIMIT)

        runs = []
        for place in 0, WITH_ONE_BAD // 2, WITH_ONE_BAD - 1:
            names = new_names(WITH_ONE_BAD)
            names[place] = f"bad-{names[place]}"
            runs.append(land_with_covey(covey, names, quick)[1])
        what = f"Runs of the check with one bad among {WITH_ONE_BAD}, at worst"
        yield Row(what, "runs", [max(runs)], limit=RUNS_WITH_ONE_BAD_LIMIT)

        for count in BRANCHES, 10 * BRANCHES:
            took_each = land_with_covey(covey, new_names(count), quick)[0] * 1000 / count
            yield Row(f"Covey's own time for each of {count} branches", "ms", [took_each])
