"""Waiting for the end of a run of git."""

import os
import subprocess
import time

import pytest

from covey import system
from covey.git.program import Git


def test_a_git_that_closes_its_output_long_before_it_ends_is_waited_for(tmp_path):
    (tmp_path / "git").write_text("#!/bin/sh\necho early\nexec >&-\nsleep 0.15\nexit 7\n")
    (tmp_path / "git").chmod(0o755)
    done = Git(str(tmp_path), {"PATH": f"{tmp_path}:{os.defpath}"}).attempt("status")
    assert (done.returncode, done.stdout) == (7, b"early\n")


@pytest.mark.linux
def test_a_wait_for_a_child_ends_at_its_limit_or_with_the_child_and_does_not_collect_it():
    with subprocess.Popen(["sh", "-c", "read line; exit 7"], stdin=subprocess.PIPE) as child:
        system.await_exit(child.pid, 0.01)
        assert child.poll() is None
        child.stdin.close()
        began = time.perf_counter()
        system.await_exit(child.pid, 60)
        assert time.perf_counter() - began < 30
        assert child.wait() == 7
