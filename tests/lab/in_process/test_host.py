"""The in-process host itself: who its callers are, what its stand-ins do, and what outlasts it."""

import gc
import os

from tests.lab.panes import Shell, listed


def test_callers_are_identified_by_their_processes_and_variables(host):
    shell = Shell(host)
    assert host.json("status")["caller"] == "owner"
    assert host.json("status", env={"CODEX_THREAD_ID": "1"})["name"] == "guest:codex"
    assert shell.run("COVEY_TOKEN= covey status --json").json["pane"] == shell.id


def test_a_stand_in_shell_runs_commands_with_marks(host):
    pane = Shell(host).id
    ran = host.json("run", pane, "cd /usr; echo one two; false")
    assert (ran["output"], ran["exit_code"]) == ("one two\n", 1)
    host.settled()
    assert (listed(host, pane)["state"], listed(host, pane)["cwd"]) == ("idle", "/usr")
    host.json("send", pane, "exit 3", "--enter")
    assert host.json("wait", pane, "--exit")["exit_code"] == 3


def test_a_pane_and_its_screen_outlast_a_crash(host):
    pane = host.json("new", "--", "cat")["pane"]
    host.json("send", pane, "before", "--enter")
    waiting = host.begin("wait", pane, "--text", "never")
    host.crash()
    host.json("send", pane, "after")
    assert (host.json("read", pane)["text"], waiting().returncode) == ("before\nbefore\nafter", 3)
    assert host.program(pane).typed == b"before\rafter"


def test_a_host_that_has_ended_leaves_no_descriptor_open(host):
    def descriptors():
        host.json("restart")
        gc.collect()
        return len(os.listdir("/dev/fd"))

    Shell(host)
    assert descriptors() >= descriptors()
