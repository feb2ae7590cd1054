"""A read that stalls holds up neither the loop nor the other reads. A FIFO with no writer is the stalled file."""

import asyncio
import os
from pathlib import Path

from covey.base import background_reads
from covey.base.background_reads import BackgroundReads
from covey.base.signals import until


def test_a_value_is_known_once_read_and_only_a_difference_is_announced(tmp_path):
    file = tmp_path / "file"

    async def story():
        reads = BackgroundReads(Path.read_text, unknown="unknown")
        heard = []
        reads.changed.connect(lambda: heard.append(reads.known(file)))
        assert reads.known(file) == "unknown"
        for text in "one", "one", "two":
            file.write_text(text)
            await reads.refreshed([file])
        assert heard == ["one", "two"]

    asyncio.run(story())


def test_a_stalled_read_is_tried_once_holds_up_no_other_and_counts_when_it_ends(tmp_path):
    stalled = tmp_path / "stalled"
    os.mkfifo(stalled)
    sound = tmp_path / "sound"
    tried = []

    def read(path):
        tried.append(path)
        return path.read_text()

    async def story():
        reads = BackgroundReads(read, unknown="unknown")
        try:
            for text in "one", "two", "three":
                sound.write_text(text)
                reads.refresh([stalled, sound])
                await reads.refreshed([stalled, sound])
                assert (reads.known(stalled), reads.known(sound)) == ("unknown", text)
        finally:
            stalled.write_text("at last")
        assert await until(lambda: reads.known(stalled) == "at last", reads.changed, timeout=30)
        assert tried.count(stalled) == 1

    asyncio.run(story())


async def test_the_values_that_were_read_longest_ago_are_dropped(monkeypatch):
    monkeypatch.setattr(background_reads, "MAX_KEPT", 2)
    reads = BackgroundReads(str.upper, unknown=None)
    for key in "abac":
        await reads.refreshed([key])
    assert [reads.known(key) for key in "abc"] == ["A", None, "C"]
