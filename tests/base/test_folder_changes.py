"""A folder's watch misses nothing, with the system's reports and without."""

import os
import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey import system
from covey.base.errors import CoveyError
from covey.base.file_watching import folder_changes
from covey.base.file_watching.folder_changes import FolderChanges
from tests.lab.files import write

PATHS = st.lists(st.sampled_from(["a", "b", "skipped"]), min_size=1, max_size=3).map("/".join)
STEPS = st.tuples(st.sampled_from(["write", "write", "move", "remove", "remove all"]), PATHS, PATHS)


def on_disk(root):
    files = (path for path in root.rglob("*") if path.is_file() and "skipped" not in path.parent.parts)
    return {str(path): path.read_text() for path in files}


@given(st.booleans(), st.lists(st.lists(STEPS, max_size=5), max_size=6))
def test_following_the_changes_gives_what_is_on_disk(reports, rounds):
    with tempfile.TemporaryDirectory() as scratch, patch.object(system, "LINUX", system.LINUX and reports):
        root, copy, count = Path(scratch, "root"), {}, 0
        root.mkdir()
        with closing(FolderChanges(str(root), lambda folder: not folder.endswith("skipped"))) as watch:
            for steps in rounds:
                for action, one, other in steps:
                    with suppress(OSError):
                        if action == "write":
                            (root / one).parent.mkdir(parents=True, exist_ok=True)
                            (root / one).write_text("x" * (count := count + 1))
                        elif action == "move":
                            os.rename(root / one, root / other)
                        elif action == "remove all":
                            shutil.rmtree(root)
                        else:
                            shutil.rmtree(root / one) if (root / one).is_dir() else (root / one).unlink()
                for path, change in ({} if watch.is_quiet() else watch.changes()).items():
                    if not path.endswith("/"):
                        copy.pop(path) if change == "deleted" else copy.update({path: Path(path).read_text()})
                assert copy == on_disk(root)
                assert set(watch.files()) == set(copy)
                assert watch.changes() == {}


def test_a_folder_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_changes, "MAX_FOLDERS", 2)
    (tmp_path / "a/b").mkdir(parents=True)
    with closing(FolderChanges(str(tmp_path), lambda folder: True)) as watch:
        (tmp_path / "a/new").touch()
        assert watch.changes() == {f"{tmp_path}/a/new": "created"}
    (tmp_path / "a/b/c").mkdir()
    with pytest.raises(CoveyError, match="more than 2 folders"):
        FolderChanges(str(tmp_path), lambda folder: True)


@pytest.mark.parametrize("reports", [True, False])
def test_a_change_shows_under_each_name_that_leads_to_it(tmp_path, monkeypatch, reports):
    def changed():
        found = {} if watch.is_quiet() else watch.changes()
        return {os.path.relpath(path, root): how for path, how in found.items() if path.endswith(".py")}

    monkeypatch.setattr(system, "LINUX", system.LINUX and reports)
    root = tmp_path / "above/root"
    write(root, {"one/a.py": "", "two/b.py": ""})
    for link, target in {"alias": "one", "again": "alias", "file.py": "one/a.py", "loop": "loop"}.items():
        (root / link).symlink_to(target)
    with closing(FolderChanges(str(root), bool)) as watch:
        write(root, {"one/a.py": "x"})
        assert changed() == dict.fromkeys(["one/a.py", "alias/a.py", "again/a.py", "file.py"], "changed")
        (root / "alias").unlink()
        (root / "alias").symlink_to("two")
        assert changed() == {
            f"{link}/{name}": how
            for link in ("alias", "again")
            for name, how in (("a.py", "deleted"), ("b.py", "created"))
        }
        # Nothing is reported of this to a watch on the root.
        root.parent.rename(tmp_path / "away")
        write(root, {"new.py": ""})
        assert changed()["new.py"] == "created"
