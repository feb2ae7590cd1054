"""What the tests of `finish` share."""

import json
import shlex

from tests.lab.callers import Owner
from tests.lab.repos import Repo, trust
from tests.lab.waiting import eventually


class Gate:
    """A shell command that waits until the test opens it."""

    def __init__(self, covey):
        self._reached = covey.root / "gate-reached"
        self._opened = covey.root / "gate-opened"
        reached = shlex.quote(str(self._reached))
        self.command = f"echo $$ $PWD >> {reached}; until test -e {shlex.quote(str(self._opened))}; do sleep 0.02; done"

    def arrivals(self, count=1):
        """Wait until that many have reached it, and give the pid and the folder of each."""

        def arrived():
            lines = self._reached.read_text().split("\n")[:-1] if self._reached.exists() else []
            return lines if len(lines) >= count else None

        return [line.split(" ", 1) for line in eventually(arrived)]

    def open(self):
        self._opened.touch()

    def close(self):
        self._opened.unlink()


def hook(covey, repo, name, script):
    path = repo.path / ".git/hooks" / name
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    trust(covey, repo)


def state(repo, *trees):
    """All that a finish which stops must leave as it was."""
    return [repo.git("for-each-ref"), repo.git("worktree", "list"), *(tree.status() for tree in (repo, *trees))]


def scratch_left(covey):
    return sorted(covey.root.glob("*/covey-check-*")) + sorted(covey.home.glob("checks/*"))


def last_record(covey):
    """The outcome and the reason of the newest `finish` in the activity record, once it has ended."""

    def ended():
        entry = [entry for entry in covey.json("activity")["activity"] if entry["tool"] == "finish"][-1]
        return None if entry["outcome"] in ("running", "waiting") else (entry["outcome"], entry["reason"])

    return eventually(ended)


def agent_in(covey, tree):
    """A pane that passes for Codex."""
    (script := covey.root / "codex").write_text("echo ready; cat")
    pane = covey.json("new", "--cwd", tree.path, "--", "sh", script)["pane"]
    covey.json("wait", pane, "--text", "ready")
    return pane


class CountedCheck:
    """A check that fails if the tree has a file whose name begins with `bad`, and notes each commit that it ran on."""

    def __init__(self, covey, before="true"):
        self._runs = covey.root / "check-runs"
        self._passes = covey.root / "check-passes"
        self.command = (
            f"git rev-parse HEAD >> {self._runs}; {before}; "
            f"if ls bad* 2>/dev/null; then exit 1; fi; git rev-parse HEAD >> {self._passes}"
        )

    @property
    def runs(self):
        return len(self._runs.read_text().split()) if self._runs.exists() else 0

    def passed_all_of(self, repo, start):
        """Whether every commit that main has been at since `start` has passed."""
        tips = repo.git("reflog", "--format=%H", "main").split()
        return set(tips[: tips.index(start)]) <= set(self._passes.read_text().split())


def with_one_file_each(covey, *names):
    """Worktrees that each have an uncommitted file of their own name."""
    owner = Owner(covey)
    trees = [Repo(owner("worktree", action="new", name=name)["path"], covey.user_home) for name in names]
    for name, tree in zip(names, trees, strict=True):
        tree.write({name: f"{name}\n"})
    return trees


def answer_of(command):
    return json.loads(command.communicate()[0])


def statuses(answer):
    return {one["name"]: one["status"] for one in answer.get("results", answer.get("queue"))}


def queue(covey):
    return covey.json("finish", "--list")["queue"]
