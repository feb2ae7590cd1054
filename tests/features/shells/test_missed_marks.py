"""A command whose end mark never arrives gets its own exit code or none, and never another."""

import pytest

from tests.terminal.test_commands import Feeder, mark

# Relays a shell, but for the end marks with code 7. A Ctrl-C does the same to output that the host has not read yet.
LOSSY_RELAY = r"""
import os, pty, re, sys

def without_the_mark(fd):
    data = os.read(fd, 65536)
    while re.search(rb"\x1b(\][^\a\x1b]*)?\Z|;count;[^\a]*\a\Z", data):
        data += os.read(fd, 65536)
    data = re.sub(rb";hello;\d+;", b";hello;%d;" % os.getpid(), data)
    return re.sub(rb"(\x1b]633;covey;\w+;count;[^\a]*\a)?\x1b]633;covey;\w+;done;7[^\a]*\a", b"\0", data)

pty.spawn(sys.argv[1:], without_the_mark)
"""


@pytest.mark.parametrize("kind", ["bash", "bash3", "zsh", "fish"])
def test_the_shells_next_mark_gives_the_code_of_the_one_that_was_missed(host, kind):
    shell = host.relayed_shell(kind, LOSSY_RELAY)
    ran = shell.run("sh -c 'echo said; exit 7'", no_wait=True)
    shell.see(r"^said\n\$")
    assert shell.log[-1]["status"] == "running"
    shell.call("send", text="false", enter=True)
    assert shell.call("wait", command=ran["command"], timeout=8)["exit_code"] == 7


def test_without_integration_ctrl_c_at_the_prompt_is_not_taken_for_the_commands_end(host):
    shell = host.relayed_shell("dash", LOSSY_RELAY, marks=False)
    ran = shell.run("echo said; (exit 7)", no_wait=True)
    shell.see(r"^said\n\$")
    shell.call("key", keys=["C-c"])
    ended = shell.call("wait", command=ran["command"], timeout=8)
    assert (ended["status"], ended["exit_code"]) == ("finished", None)
    assert "exit code is not known" in ended["note"]


@pytest.mark.parametrize(("count", "code"), [("1;0", 130), ("2;7", 7), ("3;0", None), ("2;", None)])
def test_the_count_says_whose_code_a_mark_has(count, code):
    feeder = Feeder()
    feeder.feed(mark("ready") + mark("count;1;0") + mark("start;make") + b"said")
    feeder.restart()
    feeder.feed(mark(f"count;{count}") + mark("done;130;/"))
    assert feeder.outcomes() == [("make", code, "said")]
