"""A fork of a shell is a running command, and a shell that was started afresh is a prompt."""

import pytest

from tests.lab.waiting import eventually

SHELLS = [("bash", True), ("bash3", True), ("zsh", True), ("bash", False), ("zsh", False), ("dash", False)]
# What each prints is not in the line's echo, and comes once the subshell has the terminal.
SUBSHELLS = ["(echo be''gun; sleep 600; echo)", "while echo be''gun; do sleep 600; done | cat"]


def state(shell):
    """The state as of all that the shell has written, which `explain` takes in first."""
    return shell.call("explain")["state"]


def at_prompt(host, kind, marks):
    shell = host.shell(kind, marks=marks)
    assert shell.outcome("echo up") == ("up\n", 0)
    return shell


@pytest.mark.parametrize("line", SUBSHELLS)
@pytest.mark.parametrize(("kind", "marks"), SHELLS)
def test_a_shell_is_working_while_a_subshell_runs(host, kind, marks, line):
    shell = at_prompt(host, kind, marks)
    shell.call("send", text=line, enter=True)
    shell.see("begun")
    assert state(shell) == "working"
    assert shell.refusal()
    shell.call("key", keys=["C-c"])
    eventually(lambda: state(shell) == "idle")


@pytest.mark.parametrize("kind", ["bash", "zsh", "dash"])
def test_a_shell_that_is_started_as_its_parent_was_is_no_subshell(host, kind):
    shell = at_prompt(host, kind, marks=False)
    outer = shell.outcome("echo $$")
    program = shell.outcome("printf %s $0")[0]
    shell.call("send", text=f"echo be''gun; {program}", enter=True)
    shell.see(r"begun\n\$")
    assert shell.outcome("echo $$") != outer
    eventually(lambda: state(shell) == "idle")
