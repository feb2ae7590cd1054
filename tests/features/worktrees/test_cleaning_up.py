"""Removing merged worktrees, what may go with them, and bringing them back."""

import json
import os
from pathlib import Path

import pytest

from covey.agents.transcripts.lines import dashed
from tests.lab.clients import crash
from tests.lab.files import write
from tests.lab.repos import POEM, project, trust, worktree
from tests.lab.waiting import eventually


@pytest.fixture
def repo(host):
    return project(host, {"a.txt": POEM, "b/b.txt": "b\n", ".gitignore": "__pycache__/\n*.db\ndeps/\ntarget/\n"})


def squash(repo, branch):
    repo.git("merge", "-q", "--squash", branch)
    repo.git("commit", "-qm", "Squashed")


def test_all_that_is_merged_goes_and_nothing_else(host, repo):
    trees = {name: worktree(host, name) for name in ("squashed", "forge", "dirty", "open", "fresh")}
    for name in "squashed", "forge", "dirty", "open":
        trees[name].commit({f"{name}.txt": "one\n"})
    trees["squashed"].commit({"squashed.txt": "two\n"})
    for name in "squashed", "dirty", "forge":
        squash(repo, f"covey/{name}")
    # The last of them has been fetched, and not yet pulled.
    repo.git("remote", "add", "origin", "example.invalid:project")
    repo.git("update-ref", "refs/remotes/origin/main", "main")
    repo.git("branch", "-q", "--set-upstream-to", "origin/main")
    repo.git("reset", "-q", "--hard", "HEAD^")
    trees["dirty"].write({"more.txt": "more\n"})
    work = [one["work"] for one in host.json("worktree", "list", "--work")["worktrees"]]
    assert [(one["merged"], one["unmerged"]) for one in work] == [*[(True, 0)] * 3, (False, 1), (False, 0)]

    answer = host.json("worktree", "remove", "--merged")
    assert ([one["name"] for one in answer["removed"]], answer["kept"]) == (["squashed", "forge"], ["dirty"])
    assert repo.branches() == ["covey/dirty", "covey/fresh", "covey/open", "main"]
    for words in [], ["open", "--merged"], ["--merged", "--force"]:
        host.json("worktree", "remove", *words, code=2)


def test_caches_and_what_the_set_up_made_do_not_stand_in_the_way(host, repo):
    host.json(
        "isolate",
        "--setup",
        "echo seed > dev.db; /bin/mkdir deps; echo lib > deps/lib.py; /bin/mkdir own; echo \\* > own/.gitignore",
    )
    caches = {"b/__pycache__/b.pyc": "", "deps/__pycache__/lib.pyc": "", "target/CACHEDIR.TAG": "", "target/out": ""}
    caches |= {".pytest_cache/.gitignore": "*", ".pytest_cache/v/cache/nodeids": "[]"}
    worktree(host, "plain").write(caches)
    assert host.json("worktree", "remove", "plain")["done"] == "Removed the worktree plain and its branch."
    worktree(host, "used").write(caches | {"dev.db": "a day's data", "mine.db": ""})
    assert "would go with used: dev.db, mine.db." in host.json("worktree", "remove", "used", code=1)["error"]


def test_removal_works_where_git_folders_must_be_named(host, repo):
    repo.git("config", "--global", "safe.bareRepository", "explicit")
    tree = worktree(host, "one")
    tree.write({"new.txt": "new\n"})
    host.json("worktree", "remove", "one", "--force")
    assert (tree.path.exists(), repo.branches()) == (False, ["main"])


def test_restored_work_is_as_it_was_even_if_its_name_and_branch_have_moved_on(host, repo):
    tree = worktree(host, "one")
    commit = tree.commit({"c.txt": "c\n"})
    tree.git("rm", "-qr", "b")
    os.symlink("/", tree.path / "b")
    tree.write({"run": "#!/bin/sh\n"})
    (tree.path / "run").chmod(0o755)
    (tree.path / "a.txt").unlink()
    before = tree.status()
    (saved,) = host.json("worktree", "remove", "one", "--force")["saved"]
    worktree(host, "--branch", "covey/one").commit({"later.txt": "later\n"})
    host.crash()
    assert [one["saved"] for one in host.json("worktree", "list", "--removed")["removed"]] == [saved]

    answer = host.json("worktree", "restore", "one")
    back = repo.at(answer["path"])
    assert (answer["name"], answer["branch"], back.git("rev-parse", "HEAD")) == ("one-2", "covey/one-2", commit)
    assert (back.status(), os.access(back.path / "run", os.X_OK), os.readlink(back.path / "b")) == (before, True, "/")
    assert "No worktree 'one' was removed" in host.json("worktree", "restore", "one", code=1)["error"]


def test_a_restore_that_is_cut_short_is_completed_by_the_next_host(covey):
    repo = project(covey, {"a.txt": POEM})
    tree = worktree(covey, "one")
    tree.write({"new.txt": "new\n"})
    (saved,) = map(Path, covey.json("worktree", "remove", "one", "--force")["saved"])
    os.mkfifo(gate := covey.root / "gate")
    repo.write({".git/hooks/post-checkout": f"#!/bin/sh\ncat {gate}"})
    (repo.path / ".git/hooks/post-checkout").chmod(0o755)
    trust(covey, repo)
    restoring = covey.popen("worktree", "restore", "one")
    with gate.open("w"):
        crash(covey)
    restoring.communicate()
    eventually(lambda: not saved.exists())
    assert (tree.read("new.txt"), covey.json("worktree", "list", "--removed")["removed"]) == ("new\n", [])


def test_nothing_is_removed_if_its_work_cannot_be_saved(host, repo):
    tree = worktree(host, "one")
    tree.write({"new.txt": "new\n"})
    write(host.user_home, {".covey/saved": "in the way"})
    assert "Nothing was removed" in host.json("worktree", "remove", "one", "--force", code=1)["error"]
    assert tree.read("new.txt") == "new\n"


def test_history_covers_present_and_removed_worktrees(host, repo):
    host.install("claude")
    folders = {"own": repo.path, "kept": worktree(host, "kept").path, "gone": worktree(host, "gone").path}
    for name, folder in folders.items():
        said = {"type": "user", "cwd": str(folder), "message": {"role": "user", "content": f"Work in {name}"}}
        write(host.user_home, {f".claude/projects/{dashed(str(folder))}/{name}-1.jsonl": json.dumps(said) + "\n"})
    host.json("worktree", "remove", "gone")
    host.crash()
    found = {one["id"]: one["worktree"] for one in host.json("transcript")["conversations"]}
    assert found == {"own-1": None, "kept-1": "kept", "gone-1": "gone"}
    assert host.json("transcript", "--id", "gone-1")["text"] == "[user] Work in gone"
    resume = ("new", "--agent", "claude", "--resume", "gone-1")
    assert "`worktree restore gone` brings it back" in host.json(*resume, code=1)["error"]
    host.json("worktree", "restore", "gone")
    assert host.json(*resume)["cwd"] == str(folders["gone"])


def test_a_folder_that_was_moved_in_among_what_the_set_up_made_is_not_disposable(host, repo):
    write(host.root, {"data/results.csv": "a week's work"})
    host.json("isolate", "--setup", "/bin/mkdir deps; echo lib > deps/lib.py")
    tree = worktree(host, "one")
    (host.root / "data").rename(tree.path / "deps/data")
    tree.write({"deps/__pycache__/lib.pyc": ""})
    assert "would go with one: deps/." in host.json("worktree", "remove", "one", code=1)["error"]


def test_a_fresh_worktree_that_has_caught_up_with_its_base_is_not_merged(host, repo):
    fresh = worktree(host, "fresh")
    worktree(host, "landed").commit({"c.txt": "c\n"})
    repo.git("merge", "-q", "--ff-only", "covey/landed")
    fresh.git("rebase", "-q", "main")
    assert [one["name"] for one in host.json("worktree", "remove", "--merged")["removed"]] == ["landed"]


def test_saved_files_that_were_not_put_back_are_not_deleted(host, repo):
    worktree(host, "one").write({"new.txt": "new\n"})
    (saved,) = map(Path, host.json("worktree", "remove", "one", "--force")["saved"])
    (saved / "saved.json").unlink()
    host.json("worktree", "restore", "one")
    assert (saved / "files/new.txt").read_text() == "new\n"
