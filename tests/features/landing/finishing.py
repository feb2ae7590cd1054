"""What the tests of `finish` share."""

import shlex

from tests.lab.repos import trust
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
