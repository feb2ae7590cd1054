"""A command that no host has read goes on to the next host, and one that a host may have read is never sent again."""

import os
import socket
from contextlib import ExitStack, contextmanager

import psutil
import pytest

from covey import home, system, wire
from covey.client import receive
from covey.client.lifecycle import UNREAD_TRIES
from tests.lab.clients import crash
from tests.lab.waiting import eventually

pytestmark = pytest.mark.linux


@contextmanager
def listening(covey):
    """Listen at the host's socket in its place."""
    covey.home.mkdir(mode=0o700, exist_ok=True)
    with socket.socket(fileno=home.listen(str(covey.home / home.HOST_SOCKET))) as listener:
        listener.settimeout(30)
        yield listener


def unread(listener):
    """Return the next connection once its request has come, without reading that."""
    connection = listener.accept()[0]
    connection.recv(1, socket.MSG_PEEK)
    return connection


def test_commands_and_the_next_host_outwait_a_child_that_holds_the_dead_hosts_socket_and_lock(covey):
    pane = covey.json("new")
    keeper = psutil.Process(covey.json("panes")["panes"][0]["pid"]).parent()
    with ExitStack() as child:
        keeper.suspend()
        try:
            crash(covey)
            child.callback(os.close, eventually(lambda: home.try_lock(str(covey.home / home.HOST_LOCK))))
            connections = child.enter_context(ExitStack())
            listener = child.enter_context(listening(covey))
        finally:
            keeper.resume()
        successor = system.peer_pid(connections.enter_context(unread(listener)).fileno())
        commands = [covey.popen("start"), covey.popen("new"), covey.popen("hook")]
        for _ in commands:
            connections.enter_context(unread(listener))
    assert [(command.communicate(timeout=60)[1], command.returncode) for command in commands] == [("", 0)] * 3
    assert covey.host().pid == successor
    assert [one["pane"] for one in covey.json("panes")["panes"]] == [pane["pane"], pane["pane"] + 1]


@pytest.mark.parametrize("answer", [b"", wire.frame(wire.STDIN)], ids=["silent", "leaves the input unread"])
def test_a_request_that_was_read_is_not_sent_again(stopped_covey, answer):
    with listening(stopped_covey) as listener:
        command = stopped_covey.popen("send", 1, "-")
        command.stdin.close()
        with listener.accept()[0] as connection:
            assert receive(connection)[0] == wire.REQUEST
            if answer:
                connection.sendall(answer)
                connection.recv(1, socket.MSG_PEEK)
        assert command.wait(30) == 3
    assert command.stderr.read() == "covey: The host went away before it answered; see `covey status`.\n"


def test_a_hook_gives_up_on_a_host_that_drops_every_connection(stopped_covey):
    with listening(stopped_covey) as listener:
        hook = stopped_covey.popen("hook", "wake")
        for _ in range(1 + UNREAD_TRIES):
            listener.accept()[0].close()
        out, error = hook.communicate(timeout=30)
    assert (hook.returncode, out) == (0, "")
    assert error == "covey: The host keeps dropping this command, so nothing was done; see `covey doctor`.\n"


def test_a_command_carries_on_through_more_hosts_than_a_stack_has_room_for(stopped_covey):
    with listening(stopped_covey) as listener:
        command = stopped_covey.popen("events", "--after=0")
        hosts = 0
        while hosts < 1000:
            with listener.accept()[0] as connection:
                argv = wire.unpack_request(receive(connection)[1])[3]
                if argv != ["ready"]:
                    assert argv == ["events", f"--after={hosts}"]
                    hosts += 1
                    onward = wire.frame(wire.INSTEAD, f"events\0--after={hosts}".encode())
                    connection.sendall(onward if hosts < 1000 else wire.frame(wire.EXIT, b"\0"))
        assert (command.communicate(timeout=30), command.returncode) == (("", ""), 0)
