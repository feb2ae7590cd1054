"""Worktrees that are made, moved, renamed or deleted without Covey."""

import shutil

import pytest

from covey.workspace.panes import Panes
from tests.lab.panes import listed
from tests.lab.repos import POEM, Repo, project, worktree


@pytest.fixture
def repo(host):
    return project(host, {"a.txt": POEM})


def listing(host, *facts, **options):
    return [tuple(one[fact] for fact in facts) for one in host.json("worktree", "list", **options)["worktrees"]]


def test_a_move_is_followed_with_its_notes_and_panes(host, repo):
    tree = worktree(host, "one")
    tree.edit("a.txt", "line 1\n", "one\n")
    host.json("review", "add", "a.txt:1", "Use digits", "--worktree", "one")
    pane = host.json("new", "--cwd", tree.path, "--", "cat")["pane"]
    editor = host.json("open", tree.path / "a.txt")["pane"]
    repo.git("worktree", "move", tree.path, moved := host.root / "moved")
    host.program(pane).process.folder = str(moved)
    changes = host.json("diff", "one")
    assert (changes["path"], changes["notes"][0]["text"]) == (str(moved), "Use digits")
    assert listed(host, pane)["cwd"] == str(moved)
    assert host.services[Panes].by_id[editor].record.target == str(moved / "a.txt")

    # Git knows nothing of a plain `mv`.
    renamed = moved.rename(host.root / "renamed")
    assert listing(host, "path", "present") == [(str(renamed), True)]
    far = renamed.rename(host.user_home / "far")
    assert "`worktree adopt PATH` finds it" in host.json("diff", "one", code=1)["error"]
    assert host.json("worktree", "adopt", far)["name"] == "one"
    assert f"worktree {far}" in repo.git("worktree", "list", "--porcelain")


def test_renamed_branches_are_followed(host, repo):
    worktree(host, "one").commit({"b.txt": "b\n"})
    repo.git("branch", "-m", "covey/one", "feature/half")
    repo.git("branch", "-m", "feature/half", "feature/whole")
    repo.git("branch", "-m", "main", "trunk")
    assert host.json("diff", "feature/whole", "--against", "base")["against"] == "trunk"
    assert host.json("worktree", "remove", "one")["kept_branch"] == "feature/whole"


def test_one_that_git_removed_is_forgotten_and_one_out_of_reach_is_not(host, repo):
    removed = worktree(host, "removed")
    commit = removed.commit({"b.txt": "b\n"})
    shutil.rmtree(worktree(host, "unmounted").path)
    repo.git("worktree", "remove", removed.path)
    assert listing(host, "name", "present") == [("unmounted", False)]
    host.json("worktree", "restore", "removed")
    assert removed.git("rev-parse", "HEAD") == commit


def test_a_repository_that_was_moved_gets_its_worktrees_back(host, repo):
    worktree(host, "outside").write({"b.txt": "b\n"})
    host.json("settings", "worktree_folder", ".covey/worktrees")
    worktree(host, "inside").write({"c.txt": "c\n"})
    moved = repo.path.rename(host.root / "moved")
    host.json("start", cwd=moved)
    assert listing(host, "name", "present", cwd=moved) == [("outside", True), ("inside", True)]
    assert [host.json("diff", name, cwd=moved)["files"][0]["path"] for name in ("outside", "inside")] == [
        "b.txt",
        "c.txt",
    ]


def test_anothers_worktree_is_adopted_as_it_is(host, repo):
    repo.git("worktree", "add", "-q", "-b", "feature", path := host.root / "their tree")
    repo.git("worktree", "add", "-q", "--detach", loose := host.root / "loose")
    theirs = repo.at(path)
    theirs.commit({"b.txt": "b\n"})
    host.json("isolate", "--setup", "touch ready")
    assert sorted(host.json("worktree", "list")["others"]) == [str(loose), str(path)]
    stranger = Repo.make(host.root / "stranger", host.user_home, {"a.txt": "a"})
    for folder, said in (repo.path, "your own working tree"), (stranger.path, "no worktree of"), ("none", "no folder"):
        assert said in host.json("worktree", "adopt", folder, code=1)["error"]

    host.json("worktree", "adopt", path)
    host.json("worktree", "adopt", "../loose", "idea")
    host.crash()
    assert listing(host, "name", "base") == [("their-tree", "main"), ("idea", "main")]
    assert [one["path"] for one in host.json("diff", "their-tree", "--against", "base")["files"]] == ["b.txt"]
    assert (host.json("worktree", "list")["others"], list(host.root.glob(".gitignore"))) == ([], [])
    repo.git("merge", "-q", "feature")
    assert host.json("worktree", "remove", "their-tree")["kept_branch"] == "feature"


def test_a_branch_that_the_person_has_renamed_is_never_deleted(host, repo):
    commit = worktree(host, "one").commit({"b.txt": "b\n"})
    repo.git("branch", "-m", "main", "before")
    repo.git("branch", "-m", "covey/one", "main")
    assert host.json("worktree", "remove", "one")["kept_branch"] == "main"
    assert repo.git("rev-parse", "main") == commit


def test_a_rename_from_before_the_worktree_is_not_followed(host, repo):
    repo.git("branch", "covey/one")
    repo.env["GIT_COMMITTER_DATE"] = "2020-01-01T00:00:00"
    repo.git("branch", "-m", "covey/one", "release")
    worktree(host, "one").git("switch", "-q", "--detach")
    repo.git("branch", "-D", "covey/one")
    host.json("worktree", "remove", "one")
    assert repo.branches() == ["main", "release"]
    assert host.json("worktree", "restore", "one")["branch"] == "covey/one"


def test_saved_work_is_restored_in_a_repository_that_was_moved_and_in_no_other(host, repo):
    host.json("settings", "worktree_folder", ".covey/worktrees")
    worktree(host, "one").write({"b.txt": "b\n"})
    host.json("worktree", "remove", "one", "--force")
    moved = repo.path.rename(host.root / "moved")
    stranger = Repo.make(host.root / "stranger", host.user_home, {"a.txt": "a"}).path
    for folder in stranger, moved:
        host.json("start", cwd=folder)
    assert host.json("worktree", "restore", "one", cwd=stranger, code=1)["code"] == "not_found"
    assert [one["name"] for one in host.json("worktree", "list", "--removed", cwd=moved)["removed"]] == ["one"]
    host.json("worktree", "restore", "one", cwd=moved)
    assert ((moved / ".covey/worktrees/one/b.txt").read_text(), repo.path.exists()) == ("b\n", False)
