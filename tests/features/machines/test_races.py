"""Two moments that a link's tests meet only by chance."""

import asyncio
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace
from unittest.mock import Mock

from covey.agents.detect.attention import PaneHistory
from covey.client.lifecycle import next_host
from covey.features.round_tables import local_speakers
from covey.home import HOST_SOCKET, Home


def test_a_resumed_command_passes_over_a_host_that_is_dying(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.bind(HOST_SOCKET)
        listener.listen()
        listener.settimeout(30)
        resumed = pool.submit(next_host, Home(str(tmp_path), str(tmp_path)))
        listener.accept()[0].close()
        with listener.accept()[0] as successor, closing(resumed.result(30)) as sock:
            successor.sendall(b"alive")
            assert sock.recv(5) == b"alive"


def test_an_answer_that_was_just_reported_counts_before_the_record_has_it(monkeypatch):
    monkeypatch.setattr(local_speakers.transcripts, "transcript_of", Mock())
    monkeypatch.setattr(local_speakers, "last_answer", lambda rows: "recorded")
    watcher = SimpleNamespace(pane=1, running_agent=SimpleNamespace(agent="an agent", group=1, conversation=None))
    for age, expected in (0, "reported"), (2 * local_speakers.MAX_LAG, "recorded"):
        history = PaneHistory("idle", 0, whole_answer="reported", answered=time.time() - age)
        assert asyncio.run(local_speakers.LocalSpeakers(None, None, {1: history}).last_answer(watcher)) == expected
