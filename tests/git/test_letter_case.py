"""Renames that change only the case of letters, in a repository with `core.ignorecase`, as every one on a Mac has."""

from pathlib import Path

import pytest

from tests.lab.repos import POEM, project, worktree

RENAMED = ["Lib/a.txt", "Lib/b.txt", "src/Button.ts"]


@pytest.fixture
def repo(covey):
    repo = project(covey, {"src/button.ts": POEM, "lib/a.txt": "a\n", "lib/b.txt": "b\n"})
    repo.git("config", "core.ignorecase", "true")
    return repo


def rename(tree, old, new):
    """By way of another name, which a disk that ignores case needs for a folder."""
    tree.git("mv", old, "between")
    tree.git("mv", "between", new)


@pytest.fixture
def renamed(covey, repo):
    tree = worktree(covey, "one")
    rename(tree, "src/button.ts", "src/Button.ts")
    rename(tree, "lib", "Lib")
    tree.edit("src/Button.ts", "line 3\n", "three\n")
    return tree


def restored_files(covey):
    top = Path(covey.json("worktree", "restore", "one")["path"])
    return sorted(str(path.relative_to(top)) for path in top.rglob("*") if path.is_file() and path.name != ".git")


def files_of(repo, commit):
    return repo.git("ls-tree", "-r", "--name-only", commit).split("\n")


def renames(covey):
    return [(one["old_path"], one["path"]) for one in covey.json("diff", "one")["files"]]


def test_the_diff_shows_a_rename_of_case_and_finish_merges_it(covey, repo, renamed):
    assert renames(covey) == [
        ("lib/a.txt", "Lib/a.txt"),
        ("lib/b.txt", "Lib/b.txt"),
        ("src/button.ts", "src/Button.ts"),
    ]
    assert covey.json("finish", "one")["status"] == "merged"
    assert files_of(repo, "main") == RENAMED
    assert "three\n" in repo.read("src/Button.ts")
    assert repo.status() == ""


def test_the_radar_sees_a_rename_of_case_conflict_with_another_rename(covey, renamed):
    rename(worktree(covey, "two"), "lib/a.txt", "first.txt")
    (conflict,) = covey.json("worktree", "conflicts")["conflicts"]
    assert "Lib/a.txt" in conflict["files"]


def test_a_forced_removal_saves_a_rename_of_case(covey, repo, renamed):
    covey.json("worktree", "remove", "one", "--force")
    assert restored_files(covey) == RENAMED


@pytest.mark.linux
def test_a_file_that_was_renamed_without_git_is_not_taken_for_deleted(covey, repo):
    """On a disk that tells cases apart, git lists the old name as deleted and leaves out the new one."""
    tree = worktree(covey, "one")
    (tree.path / "src/button.ts").rename(tree.path / "src/Button.ts")
    (tree.path / "lib").rename(tree.path / "Lib")
    assert [new for _, new in renames(covey)] == RENAMED
    covey.json("worktree", "remove", "one", "--force")
    assert restored_files(covey) == RENAMED
