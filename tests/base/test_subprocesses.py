"""Programs that run outside any pane: the end of their output, and the end of what they start."""

import asyncio
import os
import subprocess
import sys

import psutil
import pytest
import uvloop

from covey.base import output_tail, subprocesses
from covey.base.errors import ProgramError
from tests.lab.host import running
from tests.lab.waiting import eventually


def run(command, folder):
    return asyncio.run(subprocesses.run(["/bin/sh", "-c", command], str(folder), os.environ))


@pytest.mark.parametrize("after", ["", "\n", "\r\n", "\n\n", "\nFailed\n"])
@pytest.mark.parametrize("filler", [".", "é", "word "])
def test_the_end_of_a_very_long_last_line_is_kept(tmp_path, filler, after):
    (tmp_path / "output").write_text(f"first\n{filler * 30_000}3 tests failed{after}")
    output = run("cat output", tmp_path).output
    assert output.endswith(f"{filler * 100}3 tests failed{after.rstrip()}")
    assert output_tail.KEPT_BYTES - 2 <= len(output.encode()) <= output_tail.KEPT_BYTES


def test_a_progress_bar_shows_as_its_last_frame():
    frames = "".join(f"\r\x1b[K{percent / 10}%" for percent in range(1001))
    assert output_tail.end_of(f"error: no such file\r\n{frames}\r".encode()) == "error: no such file\n100.0%"


def test_a_secret_that_the_cut_goes_through_leaves_no_half():
    token = "ghp_" + "Zq7Lm2Xv9" * 4
    output = output_tail.end_of(f"using {token} {'.' * (output_tail.KEPT_BYTES - 20)}".encode())
    assert output.startswith("[redacted] ...")


def test_what_a_program_leaves_in_another_process_group_ends_with_it(tmp_path):
    pid = int(run("bash -c 'set -m; sleep 60 >/dev/null 2>&1 & echo $!'", tmp_path).output)
    eventually(lambda: not any(process.pid == pid and running(process) for process in psutil.process_iter()))


DYING_HOST = """
import asyncio, os, signal, sys, uvloop
from covey.base import subprocesses

async def start_and_die(**options):
    process = await asyncio.create_subprocess_exec("sleep", "600", stdout=asyncio.subprocess.DEVNULL, **options)
    print(process.pid, flush=True)
    os.kill(os.getpid(), signal.SIGKILL)

async def main():
    async with subprocesses.tied_to_host(start_and_die, "/"):
        pass

{"asyncio": asyncio, "uvloop": uvloop}[sys.argv[1]].run(main())
"""


@pytest.mark.parametrize("loop", ["asyncio", "uvloop"])
def test_a_program_ends_with_a_host_that_dies_just_as_it_starts(loop):
    pid = int(subprocess.run([sys.executable, "-c", DYING_HOST, loop], stdout=subprocess.PIPE, timeout=60).stdout)
    eventually(lambda: not any(process.pid == pid and running(process) for process in psutil.process_iter()))


HOST_WITH_A_JOB = """
import os, uvloop
from covey.base import subprocesses

job = "set -m; sleep 60 & echo $! > pid; kill -KILL $PPID; wait"
uvloop.run(subprocesses.run(["bash", "-c", job], os.getcwd(), os.environ))
"""


@pytest.mark.linux
def test_what_a_program_has_in_another_process_group_ends_with_a_killed_host(tmp_path):
    subprocess.run([sys.executable, "-c", HOST_WITH_A_JOB], cwd=tmp_path, timeout=60)
    pid = int((tmp_path / "pid").read_text())
    eventually(lambda: not any(process.pid == pid and running(process) for process in psutil.process_iter()))


@pytest.mark.parametrize("loop", [asyncio, uvloop])
@pytest.mark.parametrize(("program", "folder"), [("/no/such/program", "/"), ("/bin/sh", "/no/such/folder")])
def test_a_program_that_cannot_start_is_an_error(loop, program, folder):
    with pytest.raises(ProgramError, match="No such file"):
        loop.run(subprocesses.run([program], folder, {}))


def test_a_brief_program_gives_its_code_and_both_outputs():
    captured = uvloop.run(subprocesses.capture(["/bin/sh", "-c", "echo out; echo error >&2; exit 3"], {}, 60))
    assert captured == subprocesses.Captured(3, b"out\n", b"error\n")


@pytest.mark.parametrize("run", [asyncio.run, uvloop.run])
def test_a_brief_program_may_read_its_input_or_leave_it(run):
    text = b"more than a pipe holds\n" * 20_000
    assert run(subprocesses.capture(["cat"], os.environ, 60, stdin=text)).stdout == text
    assert run(subprocesses.capture(["true"], os.environ, 60, stdin=text)).code == 0


def test_a_long_output_can_lose_its_middle():
    start = b"s" * subprocesses.MAX_OUTPUT
    captured = uvloop.run(subprocesses.capture(["cat"], os.environ, 60, stdin=start + b"m" * 500_000 + b"end", tail=4))
    assert captured.stdout == start + b"mend"


@pytest.mark.parametrize(("command", "seconds"), [("sleep 600", 0.05), ("yes", 60), ("yes >&2", 60)])
def test_a_brief_program_that_hangs_or_floods_is_given_up(command, seconds):
    async def capture_and_see_it_end():
        assert await subprocesses.capture(["/bin/sh", "-c", command], os.environ, seconds) is None
        while any(child.name() in ("sh", "sleep", "yes") for child in psutil.Process().children()):
            await asyncio.sleep(0.01)

    uvloop.run(asyncio.wait_for(capture_and_see_it_end(), 60))


def test_a_child_that_holds_the_output_of_a_brief_program_is_ended(tmp_path):
    command = f"sleep 600 & echo $! >{tmp_path}/child"
    assert uvloop.run(subprocesses.capture(["/bin/sh", "-c", command], os.environ, 1)) is None
    child = int((tmp_path / "child").read_text())
    eventually(lambda: not psutil.pid_exists(child) or not running(psutil.Process(child)))
