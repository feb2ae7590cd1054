"""When, and on which thread, the files that wire an agent to Covey are written."""

import os
import threading

from covey.agents.catalog import Catalog
from covey.agents.launch.launcher import Launcher


async def test_files_are_written_off_the_loop_only_when_asked_for_and_only_if_they_differ(tmp_path, monkeypatch):
    synced_on = []
    monkeypatch.setattr(os, "fsync", lambda _: synced_on.append(threading.current_thread()))
    launcher = Launcher(str(tmp_path / "state"), "http://127.0.0.1:1/mcp")
    wiring = await launcher.wiring(Catalog().named("qwen"), {"HOME": str(tmp_path)})
    assert wiring.files and not (tmp_path / "state").exists()

    await wiring.write_files()
    await wiring.write_files()
    assert len(synced_on) == len(wiring.files)

    next(iter(wiring.files)).write_text("{}")
    await wiring.write_files()
    assert {path: path.read_bytes() for path in wiring.files} == wiring.files
    assert threading.current_thread() not in synced_on
