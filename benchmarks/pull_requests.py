"""The share of GitHub's quota that following pull requests takes, and the time to open one beside git and tea."""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.sampling import expect, interleaved
from benchmarks.table import Row
from scripts.toolchain import CHECKOUT, TOOLS
from tests.features.pull_requests.hosted_project import HostedProject
from tests.lab.forges.gitea import GiteaLab
from tests.lab.host import Covey, link_system_programs

PULLS, FILES, QUOTA_PERCENT = 50, 1000, 5
TEA = TOOLS / "tea/bin/tea"
HOURS = {
    "quiet": "nothing changes and no page is open",
    "busy": "a check changes every 5 s, and a page is in view",
    "asked": "the same changes, and `pr list` every 5 s",
}


def quota_rows() -> Iterator[Row]:
    command = [sys.executable, "-m", "benchmarks.pull_quota", str(PULLS)]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    expect(done.returncode == 0, done.stderr[-1000:])
    for name, percent in json.loads(done.stdout).items():
        yield Row(f"GitHub's hourly quota, {PULLS} pull requests: {HOURS[name]}", "%", [percent], limit=QUOTA_PERCENT)


def time_rows(project: HostedProject, gitea: GiteaLab, rounds: int) -> Iterator[Row]:
    repo = project.repo
    token = gitea.env["GITEA_TOKEN"]
    repo.git("config", "credential.helper", f"!echo username=author; echo password={token}; :")
    project.covey.json("trust", "on", repo.path)
    numbers = itertools.count()

    def tea(*words: str, cwd: Path = repo.path) -> str:
        return subprocess.run([TEA, *words], cwd=cwd, env=repo.env, check=True, capture_output=True, text=True).stdout

    def with_covey() -> float:
        project.worktree(name := f"work-{next(numbers)}")
        start = time.perf_counter()
        answer = project.pr(name)
        took = time.perf_counter() - start
        expect(answer["status"] == "opened", answer["done"])
        project.hosted.settle()
        return took

    def by_hand() -> float:
        tree = project.worktree(name := f"work-{next(numbers)}")
        start = time.perf_counter()
        tree.commit()
        tree.git("push", "-q", "origin", "HEAD")
        tea("pr", "create", "-l", "lab", "-r", project.hosted.name, "--head", f"covey/{name}", "-b", "main", "-t", name)
        took = time.perf_counter() - start
        project.hosted.settle()
        return took

    tea("login", "add", "-n", "lab", "-u", gitea.url, "-t", token)
    figures = interleaved({"covey": with_covey, "tea": by_hand}, rounds, warm_up=1)
    measure = f"Commit, push and open a pull request on Gitea, {FILES:,} files"
    yield Row(measure, "s", figures["covey"], figures["tea"], "git and tea", limit=0.5)

    for _ in range(PULLS - len(project.pr("list")["pulls"])):
        with_covey()

    def listed_afresh() -> list[object]:
        answer = project.pr("list")
        expect(not answer["problems"], " ".join(answer["problems"]))
        return answer["pulls"]

    def timed(listing) -> float:
        start = time.perf_counter()
        listed = listing()
        took = time.perf_counter() - start
        expect(len(listed) == PULLS, f"{len(listed)} pull requests were listed")
        return took

    sides = {
        "covey": lambda: timed(listed_afresh),
        "tea": lambda: timed(lambda: json.loads(tea("pr", "list", "-l", "lab", "--limit", str(PULLS), "-o", "json"))),
    }
    # A new host has its whole share of the quota, and so does ask.
    project.covey.json("restart")
    figures = interleaved(sides, rounds, warm_up=1)
    yield Row(
        f"List {PULLS} pull requests afresh, with their checks", "s", figures["covey"], figures["tea"], "tea, without"
    )


def rows(rounds: int) -> Iterator[Row]:
    yield from quota_rows()
    with tempfile.TemporaryDirectory(prefix="covey-", dir="/tmp") as folder:
        root = Path(folder).resolve()
        files = {f"part-{number % 30}/file-{number}.txt": f"{number}\n" * 100 for number in range(FILES)}
        for name in "bin", "gitea", "user":
            (root / name).mkdir()
        link_system_programs(root / "bin")
        with GiteaLab(root / "gitea") as gitea, closing(Covey(root / "user", [root / "bin"])) as covey:
            yield from time_rows(HostedProject.start(covey, gitea, files), gitea, rounds)
