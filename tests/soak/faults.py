"""What goes wrong during the soak. Each fault is a context that lasts for a while."""

import json
import shutil
import signal
import tempfile
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, Popen

import psutil
import pytest

from tests.lab.browser.chromium import executable
from tests.lab.clients import attached, crash
from tests.lab.host import end
from tests.lab.isolation import SMALL_DISK
from tests.lab.page import open_page
from tests.lab.panes import listed


def host_of(covey):
    return psutil.Process(covey.json("status")["host_pid"])


@contextmanager
def killed_host(scene):
    crash(scene.covey)
    yield


@contextmanager
def killed_agent(scene):
    worker = scene.random.choice(scene.agents)
    with suppress(StopIteration, psutil.NoSuchProcess):
        agent = psutil.Process(listed(scene.covey, worker.pane)["pid"])
        for process in agent, *agent.children():
            process.kill()
    yield


@contextmanager
def killed_browser(scene):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--remote-debugging-port=0"]
        command = [executable(), *flags, f"--user-data-dir={profile}", scene.covey.json("url")["url"]]
        with Popen(command, stdout=DEVNULL, stderr=DEVNULL) as browser:
            try:
                yield
            finally:
                process = psutil.Process(browser.pid)
                end({process, *process.children(recursive=True)}, grace=0)


@contextmanager
def stalled_readers(scene):
    """A page and an attached terminal watch a flood, and take none of it."""
    covey = scene.covey
    flood = covey.json(
        "new", "--", "sh", "-c", "read go; yes a line of a flood that nobody reads | head -n 100000; echo finished; cat"
    )["pane"]
    with open_page(covey, max_queue=16) as page, attached(covey, flood) as outer:
        page.socket.send(json.dumps({"type": "watch", "pane": flood, "on": True}))
        outer.type(b"go\r")
        outer.expect("nobody reads")
        outer.process.send_signal(signal.SIGSTOP)
        yield
        covey.json("wait", flood, "--text", "finished")
        page.socket.close_socket()
    covey.json("close", flood)


@contextmanager
def full_disk(scene):
    with open(SMALL_DISK / "filler", "wb", buffering=0) as filler, open("/dev/zero", "rb") as zeros:
        # The refused write is the proof that the disk was full, since the host may free some room at any moment.
        with pytest.raises(OSError, match="No space left"):
            shutil.copyfileobj(zeros, filler, 1 << 20)
        try:
            yield
        finally:
            filler.truncate(0)


@contextmanager
def no_descriptors(scene):
    host = host_of(scene.covey)
    limit = host.rlimit(psutil.RLIMIT_NOFILE)
    # With none to spare no call gets in, and with a few each fails somewhere else.
    host.rlimit(psutil.RLIMIT_NOFILE, (host.num_fds() + scene.random.randrange(-3, 3), limit[1]))
    try:
        yield
    finally:
        host.rlimit(psutil.RLIMIT_NOFILE, limit)


FAULTS = [killed_host, killed_agent, killed_browser, stalled_readers, full_disk, no_descriptors]
