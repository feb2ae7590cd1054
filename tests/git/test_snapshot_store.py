"""Snapshots hold copies of uncommitted files, so each goes when it is no longer needed."""

import asyncio
import contextlib
import os
import random
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from covey.base.errors import CoveyError
from covey.base.signals import until
from covey.git.checkout import locate
from covey.git.snapshots.collector import SnapshotCollector
from covey.git.snapshots.snapshots import Snapshots
from covey.git.snapshots.store import SPARE_BYTES
from covey.git.trust import UntrustedError, refuse_own_programs
from tests.lab.repos import POEM, Repo, project, worktree
from tests.lab.waiting import eventually

TOKEN = "a token that was deleted"
MEGABYTE = 1 << 20


def files_in(folder):
    """The content of each file. They may go meanwhile."""
    for parent, _, names in os.walk(folder):
        for name in names:
            with contextlib.suppress(FileNotFoundError):
                yield Path(parent, name).read_bytes()


def holds(folder, text):
    """Whether a loose object there has the text."""
    for data in files_in(folder):
        with contextlib.suppress(zlib.error):
            if text.encode() in zlib.decompress(data):
                return True
    return False


@pytest.fixture
def repo(tmp_path):
    return Repo.make(tmp_path / "repo", tmp_path, {"a.txt": POEM})


@pytest.fixture
def checkout(repo):
    return locate(str(repo.path), repo.env)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "snapshots"


def test_a_removed_worktrees_files_go_while_another_is_still_followed(covey):
    folder = covey.home / "snapshots"
    project(covey, {"a.txt": POEM})
    worktree(covey, "one").write({"secret.txt": TOKEN})
    worktree(covey, "two").write({"kept.txt": "still wanted"})
    covey.json("worktree", "conflicts")
    assert holds(folder, TOKEN)
    covey.json("worktree", "remove", "one", "--force")
    eventually(lambda: not holds(folder, TOKEN))
    assert covey.json("diff", "two")["files"][0]["hunks"][0]["lines"][0] == "+still wanted"


def test_the_last_worktrees_files_go_with_it(covey):
    project(covey, {"a.txt": POEM})
    worktree(covey, "one").write({"secret.txt": TOKEN})
    covey.json("worktree", "conflicts")
    assert holds(covey.home / "snapshots", TOKEN)
    covey.json("worktree", "remove", "one", "--force")
    eventually(lambda: not holds(covey.home / "snapshots", TOKEN))


@pytest.mark.parametrize("ending", ["stop", "power cut"])
def test_no_snapshot_outlasts_its_host(covey, ending):
    project(covey, {"a.txt": POEM}).write({"secret.txt": TOKEN})
    covey.json("diff")
    assert holds(covey.home / "snapshots", TOKEN)
    if ending == "stop":
        covey.stop()
        assert not (covey.home / "snapshots").exists()
    else:
        covey.cut_power()
        covey.start()
        eventually(lambda: not (covey.home / "snapshots").exists())


def test_closing_waits_for_a_snapshot_that_is_being_taken(repo, checkout, folder, tmp_path):
    snapshots = Snapshots(str(folder))
    began = tmp_path / "began"
    repo.git("config", "--global", "filter.slow.clean", f"touch {began}; sleep 0.3; cat")
    repo.write({".gitattributes": "secret.txt filter=slow", "secret.txt": TOKEN})
    with ThreadPoolExecutor() as threads:
        taking = threads.submit(snapshots.take, checkout)
        eventually(began.exists)
        snapshots.close()
        assert taking.result().commit
    assert not folder.exists()
    with pytest.raises(CoveyError, match="stopping"):
        snapshots.take(checkout)


def test_a_deleted_file_goes_soon_after_the_last_look(repo, checkout, folder):
    async def look_and_wait():
        snapshots = Snapshots(str(folder))
        SnapshotCollector(snapshots, kept_seconds=0.01)
        repo.write({"secret.txt": TOKEN})
        snapshots.take(checkout)
        assert holds(folder, TOKEN)
        assert await until(lambda: not holds(folder, TOKEN), snapshots.replaced, timeout=30)

    asyncio.run(look_and_wait())


def test_a_store_with_nothing_unused_is_kept(repo, checkout, folder):
    snapshots = Snapshots(str(folder))
    repo.write({"new.txt": "new"})
    snapshot = snapshots.take(checkout)
    snapshots.take(checkout)
    assert not snapshots.collect()
    assert snapshots.take(checkout).store is snapshot.store


def test_a_snapshot_in_use_outlasts_collections_and_the_removal_of_its_worktree(repo, checkout, folder):
    snapshots = Snapshots(str(folder))
    repo.write({"secret.txt": TOKEN})
    in_use = snapshots.take(checkout)
    (repo.path / "secret.txt").unlink()
    snapshots.take(checkout)
    assert snapshots.collect()
    snapshots.forget(checkout.repository, checkout.top)
    assert in_use.git.text("cat-file", "blob", f"{in_use.commit}:secret.txt") == TOKEN
    del in_use
    assert not holds(folder, TOKEN)


def test_the_size_follows_the_present_work_however_often_a_file_is_saved(repo, checkout, folder):
    snapshots = Snapshots(str(folder))
    noise = random.Random(1)
    repo.git("config", "core.looseCompression", "0")
    sizes = []
    for _ in range(12):
        repo.write({"data.bin": noise.randbytes(4 * MEGABYTE)})
        snapshots.take(checkout)
        sizes.append(sum(map(len, files_in(folder))))
    assert max(sizes) < SPARE_BYTES + 9 * MEGABYTE


def test_a_snapshot_that_waited_for_another_is_refused_if_trust_went_meanwhile(repo, checkout, folder, tmp_path):
    started, gate = tmp_path / "started", tmp_path / "gate"
    repo.git("config", "filter.slow.clean", f"touch {started}; until [ -e {gate} ]; do sleep 0.02; done; cat")
    repo.write({".gitattributes": "new.txt filter=slow\n", "new.txt": "new"})
    trusted = threading.Event()
    trusted.set()

    def check(checkout):
        if not trusted.is_set():
            refuse_own_programs(checkout)

    snapshots = Snapshots(str(folder), check)
    with ThreadPoolExecutor() as pool:
        try:
            first = pool.submit(snapshots.take, checkout)
            eventually(started.exists)
            second = pool.submit(snapshots.take, checkout)
            assert not wait([second], timeout=0.2).done
            trusted.clear()
        finally:
            gate.touch()
        assert first.result().commit
        with pytest.raises(UntrustedError):
            second.result()
