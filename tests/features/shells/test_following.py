"""A command's output and its end, followed past a cleared screen, its own echo and a new host."""

from tests.lab.panes import Shell
from tests.lab.waiting import eventually


def test_what_a_command_clears_away_is_still_its_output(host):
    assert host.shell("bash").run("echo FAILED; clear; echo after")["output"].split() == ["FAILED", "after"]


def test_the_cursor_of_a_command_leaves_out_its_echo(host):
    pane = host.shell("bash")
    cursor = pane.run("read; echo Listening", no_wait=True)["cursor"]
    assert pane.call("wait", text="Listening", since=cursor, timeout=0.2)["timed_out"]
    pane.call("key", keys=["Enter"])
    assert pane.call("wait", text="Listening", since=cursor)["match"] == "Listening"


def test_run_goes_on_waiting_under_a_new_host(covey):
    pane = Shell(covey).id
    running = covey.popen("run", pane, "read; echo done; false")
    eventually(lambda: "called run; ran" in covey.log)
    covey.json("restart")
    covey.json("key", pane, "Enter")
    assert running.communicate() == ("\ndone\n[command 1: exit 1]\n", "")
