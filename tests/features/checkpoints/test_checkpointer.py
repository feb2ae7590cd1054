"""A checkpoint holds what `git add -A` would, however it came by the list of changes."""

import errno
import mmap
import os
import random
import shutil
from contextlib import closing, suppress
from pathlib import Path

import pytest

from covey.base.errors import LimitError
from covey.base.file_watching.folder_events import LinuxEvents
from covey.features.checkpoints import checkpointer
from covey.features.checkpoints.checkpointer import Checkpointer
from covey.features.checkpoints.stores import Stores
from covey.git.snapshots.snapshots import Snapshots
from covey.home import Home
from tests.lab.repos import Repo

NAMES = ["a", "b", "c.log", "build"]


class Tree:
    """A repository with a checkpointer, which counts its scans."""

    def __init__(self, root):
        self.repo = Repo.make(root / "project", root, {"a/a": "1", "b": "2", "build/tracked": "3", "a/c.log": "4"})
        self.repo.commit({".gitignore": "*.log\nbuild/\n"})
        self.scans = 0
        self._root = root
        self._snapshots = Snapshots(str(root / "snapshots"))
        self.checkpointer = Checkpointer(str(self.repo.path), self, Stores(Home("", str(root))))
        self.check = self._snapshots.check

    def take(self, *args, **options):
        self.scans += 1
        return self._snapshots.take(*args, **options)

    def close(self):
        self.checkpointer.start_afresh()

    def git(self, **env):
        repo = self.repo.at(".")
        repo.env |= env
        return repo.git

    def checkpoint(self):
        _, taken = self.checkpointer.take(self.repo.env)
        return self.git(GIT_OBJECT_DIRECTORY=f"{taken.store}/objects")("ls-tree", "-r", taken.commit)

    def as_git_sees_it(self):
        git = self.git(GIT_INDEX_FILE=str(self._root / "index"))
        git("read-tree", "HEAD")
        git("add", "-A")
        return git("ls-tree", "-r", git("write-tree"))


@pytest.fixture
def tree(tmp_path):
    with closing(Tree(tmp_path.resolve())) as tree:
        tree.checkpoint()
        yield tree


def change_at_random(top, chance):
    def place():
        return top.joinpath(*chance.choices(NAMES, k=chance.randint(1, 3)))

    path = place()
    kind = chance.choice(["write", "write", "write", "delete", "move", "move", "link", "mode"])
    with suppress(OSError):
        if kind == "write":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(str(chance.random()))
        elif kind == "delete" and path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif kind == "delete":
            path.unlink()
        elif kind == "move":
            path.rename(place())
        elif kind == "link":
            path.symlink_to(chance.choice(NAMES))
        else:
            path.chmod(0o755)


@pytest.mark.linux
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "2"))))
def test_random_changes_need_no_scan(tree, seed):
    chance = random.Random(seed)
    for _ in range(15):
        for _ in range(chance.randint(1, 12)):
            change_at_random(tree.repo.path, chance)
        assert tree.checkpoint() == tree.as_git_sees_it()
    assert tree.scans == 1


@pytest.mark.linux
def test_lost_reports_lead_to_a_scan_and_a_new_watch(tree):
    room = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    # Linux merges a report only with the one just before it.
    for number in range(room + 1):
        os.utime(tree.repo.path / ("b" if number % 2 else "a/a"))
    tree.repo.write({"new/folder/file": "new", "b": "changed"})
    assert tree.checkpoint() == tree.as_git_sees_it()
    tree.repo.write({"new/folder/file": "again"})
    assert (tree.checkpoint(), tree.scans) == (tree.as_git_sees_it(), 2)


def test_with_no_watch_to_be_had_every_checkpoint_is_a_scan(tree, monkeypatch):
    def refuse(events, folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(LinuxEvents, "add", refuse)
    for name in "new/file", "new/other":
        tree.repo.write({name: "new"})
        assert tree.checkpoint() == tree.as_git_sees_it()
    assert tree.scans == 3


@pytest.mark.parametrize("rules", [".gitignore", ".git/info/exclude"])
def test_a_folder_that_is_no_longer_ignored_is_followed(tree, rules):
    for files in {rules: "out/\n", "out/file": "1"}, {rules: ""}, {"out/file": "2"}:
        tree.repo.write(files)
        assert tree.checkpoint() == tree.as_git_sees_it()


def test_a_write_through_a_memory_map_is_seen(tree):
    with open(tree.repo.path / "b", "r+b") as file, mmap.mmap(file.fileno(), 1) as memory:
        memory[0] = ord("9")
    assert tree.checkpoint() == tree.as_git_sees_it()


def test_a_file_that_git_is_told_not_to_look_at_is_read(tree):
    tree.repo.git("update-index", "--assume-unchanged", "b")
    tree.repo.write({"b": "the person's own settings"})
    tree.checkpointer.start_afresh()
    assert tree.checkpoint() == tree.as_git_sees_it()


def test_too_much_that_is_uncommitted_is_refused(tree, monkeypatch):
    monkeypatch.setattr(checkpointer, "MAX_FILES", 2)
    tree.repo.write({f"modules/{number}": "x" for number in range(3)})
    for _ in range(2):
        with pytest.raises(LimitError, match="commit them"):
            tree.checkpoint()
    assert tree.scans <= 2


def test_a_store_that_has_outgrown_its_files_says_so(tree, monkeypatch):
    monkeypatch.setattr(checkpointer, "SPARE_BYTES", 200_000)
    assert not tree.checkpointer.is_overgrown()
    tree.repo.write({"noise": random.Random(1).randbytes(300_000)})
    tree.checkpoint()
    assert tree.checkpointer.is_overgrown()


def test_an_ignored_file_is_followed_once_it_is_committed(tree):
    tree.repo.write({"d.log": "1", "build/deep/new": "1"})
    tree.checkpoint()
    tree.repo.git("add", "-f", "d.log", "build/deep/new")
    tree.repo.commit()
    assert tree.checkpoint() == tree.as_git_sees_it()
    tree.repo.write({"build/deep/new": "2"})
    assert tree.checkpoint() == tree.as_git_sees_it()
