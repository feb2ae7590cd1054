"""A path is followed wherever it comes to be, with either source of events."""

import asyncio
import shutil

import pytest

from covey import system
from covey.base.file_watching import path_watch
from covey.base.signals import Signal, until


@pytest.mark.parametrize("inotify", [True, False])
def test_a_file_is_followed_into_new_folders_and_through_a_link(tmp_path, monkeypatch, inotify):
    monkeypatch.setattr(system, "LINUX", system.LINUX and inotify)
    path, target, seen, looked = tmp_path / "a/b/file", tmp_path / "elsewhere/file", [], Signal()

    def look():
        seen.append(path.read_text() if path.exists() else None)
        looked.emit()

    async def shows(text):
        assert await until(lambda: seen[-1:] == [text], looked, timeout=20)

    async def story():
        following = asyncio.create_task(path_watch.follow([path], look, "saves"))
        await shows(None)
        path.parent.mkdir(parents=True)
        path.write_text("made")
        await shows("made")
        target.parent.mkdir()
        target.write_text("linked")
        path.unlink()
        path.symlink_to(target)
        await shows("linked")
        target.write_text("edited")
        await shows("edited")
        shutil.rmtree(target.parent)
        await shows(None)
        target.parent.mkdir()
        target.write_text("back")
        await shows("back")
        following.cancel()

    asyncio.run(story())
