"""What a diff and a review leave out, and how they say so."""

import subprocess

import psutil
import pytest

from covey.git.program import Git, GitError
from tests.lab.callers import Owner
from tests.lab.host import end
from tests.lab.panes import busy_agent
from tests.lab.repos import Repo, project
from tests.lab.waiting import eventually


def working_in(folder):
    return {one for one in psutil.process_iter(["cwd"]) if one.info["cwd"] == str(folder)}


def test_a_git_that_takes_too_long_is_ended_with_all_that_it_started_and_leaves_no_lock(tmp_path, monkeypatch):
    repo = Repo.make(tmp_path / "repo", tmp_path, {"a": "a\n"})
    # Job control gives this git a process group of its own. It holds a lock for as long as its editor runs.
    editing = "GIT_INDEX_FILE=.git/other GIT_EDITOR='sleep 600 & touch began; wait #' git commit -n --include a"
    hook = f"#!/bin/bash\ncp .git/index .git/other; set -m; {editing} & set +m; sleep 600"
    repo.write({".git/hooks/pre-commit": hook, "a": "b"})
    (repo.path / ".git/hooks/pre-commit").chmod(0o755)
    communicate = subprocess.Popen.communicate

    def out_of_time(git, stdin, seconds):
        eventually((repo.path / "began").exists)
        return communicate(git, stdin, 0)

    monkeypatch.setattr(subprocess.Popen, "communicate", out_of_time)
    with pytest.raises(GitError, match="`git commit` took more than 30 minutes"):
        Git(str(repo.path), repo.env).run("commit", "-am", "Change")
    assert (end(working_in(repo.path)), list(repo.path.glob(".git/*.lock"))) == ([], [])


def test_what_a_hook_leaves_running_is_not_waited_for(tmp_path):
    repo = Repo.make(tmp_path / "repo", tmp_path, {"a": "a\n"})
    repo.write({".git/hooks/post-checkout": "#!/bin/sh\nsleep 60 & echo indexing"})
    (repo.path / ".git/hooks/post-checkout").chmod(0o755)
    done = Git(str(repo.path), repo.env).attempt("checkout", "-qb", "other")
    assert (done.returncode, done.stderr, len(end(working_in(repo.path), grace=0))) == (0, b"indexing\n", 1)


@pytest.mark.linux
def test_what_is_too_large_is_named_and_nothing_is_lost(covey):
    repo, owner = project(covey, {"a": "a\n", "shrunk": "x" * ((8 << 20) + 1)}), Owner(covey)
    repo.write({f"lines-{count}": "x\n" * count for count in (1500, 1501, 20_001)})
    repo.write({"a": f"{'b' * 2000}\n{'c' * 2001}\n", "shrunk": "x\n", "grown": "x" * ((8 << 20) + 1)})
    files = {one["path"]: one for one in owner("diff")["files"]}
    omitted = {path: one["omitted"] for path, one in files.items() if one["omitted"]}
    assert omitted == {"lines-1501": "large", "lines-20001": "huge", "shrunk": "huge", "grown": "huge"}
    assert files["a"]["hunks"][0]["lines"] == ["-a", f"+{'b' * 2000}", f"+{'c' * 2000}…"]
    assert covey.run("diff").stdout.endswith("`diff --file PATH` shows a large file.\n")
    assert len(owner("diff", file="lines-1501")["files"][0]["hunks"][0]["lines"]) == 1501
    assert "grown is larger than 8 MiB" in owner.refused("review", action="add", note="grown:1", text="Why?")

    # Seven of these are more than one prompt.
    for _ in range(7):
        owner("review", action="add", note="a:1", text="𝑥" * 4000)
    agent = busy_agent(covey)
    first, second = (owner("review", action="send", pane=agent)["done"] for _ in range(2))
    assert (first[:14], second[:14]) == ("Queued 6 notes", "Queued 1 note ")
    assert ("no room for the other 1" in first, "no room" in second) == (True, False)

    # Together these names are more than a command line takes. Each is longer than macOS allows.
    folder = "/".join(["f" * 220] * 4)
    repo.commit()
    repo.write({f"{folder}/{number:0200}": "x\n" for number in range(2001)})
    many = owner("diff")
    assert (sum(bool(one["hunks"]) for one in many["files"]), many["more_files"]) == (2000, 1)
