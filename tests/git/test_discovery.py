"""A folder's checkout is found by reading `.git`, and agrees with what git itself says."""

import os

import pytest

from covey.git.checkout import locate
from covey.git.discovery import FolderCheckout, discover
from tests.lab.repos import Repo


@pytest.fixture
def repo(tmp_path):
    return Repo.make(tmp_path / "repo", tmp_path, {"sub/a.txt": "a"})


def test_a_folder_in_a_repository_or_its_worktree_is_found_as_git_finds_it(repo, tmp_path):
    repo.git("worktree", "add", "-q", "-b", "other", tmp_path / "linked")
    for top, branch, is_linked in (repo.path, "main", False), (tmp_path / "linked", "other", True):
        checkout = locate(f"{top}/sub", repo.env)
        assert discover(f"{top}/sub") == FolderCheckout(checkout.top, branch, checkout.repository, is_linked)


def test_a_folder_that_only_points_at_a_repository_is_not_its_worktree(repo, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    borrower = tmp_path / "borrower"
    borrower.mkdir()
    (borrower / ".git").write_text((tmp_path / "linked/.git").read_text())
    assert not discover(str(borrower)).is_linked

    own = borrower / "worktrees/own"
    own.mkdir(parents=True)
    (borrower / ".git").write_text(f"gitdir: {own}\n")
    (own / "gitdir").write_text(f"{borrower}/.git\n")
    (own / "commondir").write_text(f"{repo.path}/.git\n")
    assert not discover(str(borrower)).is_linked


def test_a_dot_git_that_cannot_be_read_gives_only_the_top(tmp_path):
    os.mkfifo(tmp_path / ".git")
    assert discover(str(tmp_path)) == FolderCheckout(str(tmp_path))
