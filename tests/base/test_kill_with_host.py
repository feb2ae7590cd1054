"""Programs that run outside any pane: the end of their output, and the end of what they start."""

import asyncio
import os

import psutil
import pytest

from covey.base import kill_with_host
from tests.lab.host import running
from tests.lab.waiting import eventually


def run(command, folder):
    return asyncio.run(kill_with_host.run(["/bin/sh", "-c", command], str(folder), os.environ))


@pytest.mark.parametrize("after", ["", "\n", "\r\n", "\n\n", "\nFailed\n"])
@pytest.mark.parametrize("filler", [".", "é", "word "])
def test_the_end_of_a_very_long_last_line_is_kept(tmp_path, filler, after):
    (tmp_path / "output").write_text(f"first\n{filler * 30_000}3 tests failed{after}")
    output = run("cat output", tmp_path).output
    assert output.endswith(f"{filler * 100}3 tests failed{after.rstrip()}")
    assert kill_with_host.KEPT_BYTES - 2 <= len(output.encode()) <= kill_with_host.KEPT_BYTES


def test_a_progress_bar_shows_as_its_last_frame():
    frames = "".join(f"\r\x1b[K{percent / 10}%" for percent in range(1001))
    assert kill_with_host.end_of(f"error: no such file\r\n{frames}\r".encode()) == "error: no such file\n100.0%"


def test_a_secret_that_the_cut_goes_through_leaves_no_half():
    token = "ghp_" + "Zq7Lm2Xv9" * 4
    output = kill_with_host.end_of(f"using {token} {'.' * (kill_with_host.KEPT_BYTES - 20)}".encode())
    assert output.startswith("[redacted] ...")


def test_what_a_program_leaves_in_another_process_group_ends_with_it(tmp_path):
    pid = int(run("bash -c 'set -m; sleep 60 >/dev/null 2>&1 & echo $!'", tmp_path).output)
    eventually(lambda: not any(process.pid == pid and running(process) for process in psutil.process_iter()))
