"""Repositories with reftable storage, LFS or signed commits."""

import os
import pty
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from covey.git.checkout import locate, operation_in_progress
from covey.git.committing import commit_tree
from covey.git.discovery import discover
from covey.git.program import GitError
from covey.git.snapshots.snapshots import Snapshots
from covey.git.strict_status import strict_status
from tests.lab.repos import Repo

# Git 2.56 wrote these. The oldest git that Covey supports has no reftable.
REFTABLES = Path(__file__).with_name("reftables")
# What git-lfs does: it keeps a copy of the file, and gives git a pointer.
LFS_CLEAN = """store="$(git config lfs.storage || echo .git/lfs)"; mkdir -p "$store"; tee "$store/$$" | cksum"""


@pytest.fixture
def repo(tmp_path):
    return Repo.make(tmp_path / "repo", tmp_path, {"a.txt": "a\n"})


@pytest.mark.parametrize(("tables", "branch"), [("on-a-branch", "covey/café"), ("detached-sha256", "12a6b0e")])
def test_the_branch_is_read_from_a_reftable(tmp_path, tables, branch):
    shutil.copytree(REFTABLES / tables, folder := tmp_path / ".git/reftable")
    (tmp_path / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    assert discover(str(tmp_path)).branch == branch
    for table in folder.glob("*.ref"):
        table.write_bytes(table.read_bytes()[:30])
    assert discover(str(tmp_path)).branch is None


def test_a_cherry_pick_is_found_where_its_head_is_a_ref_and_no_file(repo):
    checkout = locate(str(repo.path), repo.env)
    repo.git("update-ref", "refs/CHERRY_PICK_HEAD", "HEAD")
    assert operation_in_progress(checkout) is None
    (repo.path / ".git/reftable").mkdir()
    assert operation_in_progress(checkout) == "cherry-pick"


def test_a_series_of_cherry_picks_is_in_progress_between_two_commits(repo):
    picks = [repo.commit({"a.txt": "b\n"}), repo.commit({"c.txt": "c\n"})]
    repo.git("checkout", "-q", "-b", "other", "HEAD~2")
    repo.commit({"a.txt": "other\n"})
    subprocess.run(["git", "cherry-pick", *picks], cwd=repo.path, env=repo.env, capture_output=True)
    repo.commit({"a.txt": "settled\n"})
    assert operation_in_progress(locate(str(repo.path), repo.env)) == "cherry-pick or revert"


def test_looking_at_files_in_lfs_stores_none_of_them(repo, tmp_path):
    repo.git("config", "--global", "filter.lfs.clean", LFS_CLEAN)
    repo.commit({".gitattributes": "*.bin filter=lfs\n", "a.bin": "0"})
    stored = os.listdir(repo.path / ".git/lfs")
    checkout = locate(str(repo.path), repo.env)
    snapshots = Snapshots(str(tmp_path / "snapshots"))
    repo.write({"a.bin": "1"})
    snapshot = snapshots.take(checkout)
    assert snapshot.git.text("show", f"{snapshot.commit}:a.bin") == "433426081 1"
    assert [entry.path for entry in strict_status(checkout)[0].entries] == ["a.bin"]
    assert os.listdir(repo.path / ".git/lfs") == stored
    assert list(tmp_path.glob("snapshots/*lfs")) == []


def test_a_key_that_needs_a_terminal_fails_at_once_and_says_what_to_do(repo):
    # Like gpg with a terminal pinentry, this waits for ever on any terminal that it can open.
    gpg = repo.home / "gpg"
    gpg.write_text('#!/bin/sh\nexec < "$GPG_TTY"\nsleep 600\n')
    gpg.chmod(0o755)
    repo.git("config", "gpg.program", gpg)
    repo.git("config", "commit.gpgSign", "true")
    terminal, device = pty.openpty()
    git = replace(locate(str(repo.path), repo.env | {"GPG_TTY": os.ttyname(device)}).git, seconds=20)
    try:
        with pytest.raises(GitError, match=r"could not be signed: .* unlock the key first"):
            commit_tree(git, "HEAD^{tree}", ["HEAD"], b"Signed", signed=True)
    finally:
        os.close(terminal)
        os.close(device)
