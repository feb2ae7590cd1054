"""Taking back a swap of files, when that is itself cut short or the files have been edited meanwhile."""

import itertools
import os

import pytest

from covey.features.checkpoints.file_swap import FileSwap, stamp_of
from tests.lab.coders import files_in
from tests.lab.files import write


class Killed(BaseException):
    pass


@pytest.fixture
def top(tmp_path):
    write(tmp_path, {"new": "new", "top/edited": "old", "top/folder/deleted": "old"})
    return tmp_path / "top"


def swapped(top):
    new = str(top.parent / "new")
    sources = {"edited": new, "folder/deleted": None, "folder": new, "made/deep/added": new}
    swap = FileSwap(str(top), ".swap")
    swap.prepare(sources)
    swap.carry_out({path: stamp_of(f"{top}/{path}") for path in sources})
    return swap


def test_taking_back_can_be_killed_at_each_rename(top, monkeypatch):
    before = files_in(top)
    rename = os.rename
    for allowed in range(5):
        swap = swapped(top)
        count = itertools.count()

        def rename_or_die(source, target, count=count, allowed=allowed):
            if next(count) == allowed:
                raise Killed
            rename(source, target)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(os, "rename", rename_or_die)
            swap.take_back()
        assert (swap.take_back(), files_in(top)) == ([], before)


def test_a_file_that_was_edited_after_the_kill_stays_with_the_old_one_beside_it(top):
    swap = swapped(top)
    write(top, {"edited": "the person's", "folder": "the person's too"})
    assert swap.take_back() == ["edited", "folder", "folder/deleted"]
    assert {name: content for name, (_, content) in files_in(top).items()} == {
        "edited": b"the person's",
        "edited.before-undo": b"old",
        "folder": b"the person's too",
        "deleted.before-undo": b"old",
    }
