"""Starting, stopping and replacing the host."""

import os
import signal
import socket
import stat
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest

from covey.base.processes import command_line
from tests.lab.host import end, running
from tests.lab.panes import Shell, listed, python_pane
from tests.lab.waiting import eventually


def ours(covey, module):
    return [process for process in covey.processes() if f"covey.{module}" in command_line(process)]


def test_many_commands_starting_at_once_get_one_host(stopped_covey):
    starts = [stopped_covey.popen("start", "--json") for _ in range(6)]
    answers = {start.communicate()[0] for start in starts}
    assert [start.returncode for start in starts] == [0] * 6
    assert len(answers) == 1
    eventually(lambda: len(ours(stopped_covey, "server")) == 1)
    assert len(ours(stopped_covey, "keeper")) == 1


def test_stale_sockets_after_a_power_cut(covey):
    first = Shell(covey)
    url = covey.json("status")["mcp_url"]
    covey.cut_power()
    assert (covey.home / "host.sock").exists()
    assert covey.run("status").returncode == 3

    covey.start()
    assert covey.json("status")["mcp_url"] == url
    assert Shell(covey).id > first.id


def test_a_long_home_with_spaces_quotes_and_other_scripts(stopped_covey):
    covey = stopped_covey
    covey.home = covey.root / ("l'été 日本語 $x " * 8) / ("deep" * 40)
    covey.env["COVEY_HOME"] = str(covey.home)
    covey.start()
    shell = Shell(covey)
    assert shell.run("covey status --json").json["pane"] == shell.id
    covey.json("restart")
    assert shell.run('env -i "$COVEY_BIN" status --json').json["pane"] == shell.id


def test_without_covey_home_the_usual_folders_are_used(stopped_covey):
    del stopped_covey.env["COVEY_HOME"]
    stopped_covey.start()
    stopped_covey.json("policy", "set", "close", "off")
    (settings,) = stopped_covey.user_home.rglob("config.toml")
    (database,) = stopped_covey.user_home.rglob("covey.db")
    usual = (
        [".config/covey", ".local/state/covey"]
        if sys.platform == "linux"
        else ["Library/Application Support/Covey"] * 2
    )
    assert [str(file.parent.relative_to(stopped_covey.user_home)) for file in (settings, database)] == usual


def test_nothing_is_open_to_other_users(covey):
    for name in "", "host.sock", "keeper.sock", "covey.db", "covey.db-wal", "host.log":
        assert stat.S_IMODE((covey.home / name).stat().st_mode) & 0o077 == 0, name
    host = covey.host()
    assert {link.laddr.ip for link in host.net_connections() if link.status == "LISTEN"} == {"127.0.0.1"}


def test_a_home_that_cannot_be_made(stopped_covey):
    (stopped_covey.root / "file").touch()
    done = stopped_covey.run("start", env={"COVEY_HOME": str(stopped_covey.root / "file/home")})
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "cannot use the folder" in done.stderr


def test_a_taken_port_is_replaced_unless_it_was_chosen(covey):
    port = urlsplit(covey.json("status")["mcp_url"]).port
    covey.stop()
    with socket.create_server(("127.0.0.1", port)):
        covey.start()
        assert urlsplit(covey.json("status")["mcp_url"]).port != port
        covey.stop()
        (covey.home / "config.toml").write_text(f"port = {port}")
        assert f"port {port}: Address already in use" in covey.json("start", code=1)["error"]


def test_plain_covey_opens_the_app_in_the_browser(stopped_covey):
    browser, opened = stopped_covey.root / "browser", stopped_covey.root / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" >{opened}.new; mv {opened}.new {opened}')
    browser.chmod(0o755)
    done = stopped_covey.run(env={"BROWSER": str(browser)})
    eventually(opened.exists)
    assert "/#code=" in opened.read_text()
    assert opened.read_text() in done.stdout


FULL_SCREEN = r"""
import sys, time
print("under the alternate screen")
print("\x1b[?1049h\x1b[?2004h\x1b]7501;state=blocked:kind=question\x1b\\\x1b[5;10Hready", end="", flush=True)
sys.stdin.readline()
print("\x1b[?1049lback", flush=True)
time.sleep(600)
"""


@pytest.mark.parametrize("how", ["restart", "kill"])
def test_panes_outlive_the_host(covey, how):
    pane, shell = python_pane(covey, FULL_SCREEN), Shell(covey)
    before, host = (covey.json("read", pane), listed(covey, pane)), covey.json("status")["host_pid"]
    replaced = time.time()
    if how == "restart":
        covey.json("restart")
    else:
        os.kill(host, signal.SIGKILL)
        # Nobody asks for the new one.
        eventually(lambda: [process for process in ours(covey, "server") if process.pid != host])
    assert covey.json("status")["host_pid"] != host
    after = listed(covey, pane)
    # The new host has these from the journal, and the old one took them later, as it dealt with the output.
    times = {name: after[name] for name in ("activity", "since")}
    assert all(after["created"] < moment < replaced for moment in times.values()), after
    assert (covey.json("read", pane), after) == (before[0], before[1] | times)
    assert shell.run("covey status --json").json["pane"] == shell.id
    covey.json("key", pane, "Enter")
    covey.json("wait", pane, "--text", "back")
    assert covey.json("read", pane)["text"] == "under the alternate screen\nback"


def test_programs_run_on_and_end_while_there_is_no_host(covey):
    go, done = covey.root / "go", covey.root / "done"
    os.mkfifo(go)
    pane = covey.json("new", "--", "sh", "-c", f"cat {go}; seq 300000; touch {done}; exit 7")["pane"]
    host = covey.host()
    host.terminate()
    eventually(lambda: not running(host))
    go.write_text("")
    eventually(done.exists)
    assert covey.json("wait", pane, "--exit")["exit_code"] == 7
    assert covey.json("read", pane, "--lines", 2)["text"] == "299999\n300000"


def test_a_workspace_keeps_its_environment_across_hosts_but_never_on_disk(stopped_covey):
    covey = stopped_covey
    covey.json("start", env={"ONLY_IN_MEMORY": "marmalade"})
    covey.json("restart")
    assert Shell(covey).run("echo $ONLY_IN_MEMORY").out == "marmalade\n"
    covey.json("send", 1, "echo $ONLY_IN_MEMORY", "--enter")
    covey.json("wait", 1, "--text", "marmalade")
    assert not [file for file in covey.home.rglob("*") if file.is_file() and b"marmalade" in file.read_bytes()]


def test_a_command_of_another_version_can_only_restart_or_stop(covey):
    def newer(*args):
        code = "import covey; covey.__version__ = '99'; from covey.client import main; main()"
        return subprocess.run([sys.executable, "-c", code, *args], env=covey.env, capture_output=True, text=True)

    refused = newer("panes")
    assert refused.returncode == 3
    assert "`covey restart`" in refused.stderr
    assert newer("restart").returncode == 0


def test_stop_ends_everything(covey):
    Shell(covey).run("setsid sleep 600 & nohup sleep 600 &" if sys.platform == "linux" else "nohup sleep 600 &")
    processes = covey.processes()
    covey.stop()
    assert covey.run("status").returncode == 3
    assert end(processes, grace=1) == []


@pytest.mark.parametrize("junk", [b"", b"GET / HTTP/1.1\r\n\r\n", b"\x01\xff\xff\xff\xff", b"\x01\0\0\0\x03a\0b"])
def test_junk_on_the_socket_is_dropped(covey, junk):
    with socket.socket(socket.AF_UNIX) as sock:
        sock.connect(str(covey.home / "host.sock"))
        sock.sendall(junk)
        sock.shutdown(socket.SHUT_WR)
        assert sock.recv(100) == b""
    assert covey.json("status")["caller"] == "owner"


def test_a_running_host_keeps_its_log_short(covey):
    with open(covey.home / "host.log", "a") as log:
        log.write("An old line.\n" * 400_000)
    covey.json("new")
    assert "called new" in covey.log and "An old line." not in covey.log
    assert (earlier := covey.home / "host.log.1").read_text().endswith("An old line.\n")
    assert earlier.stat().st_mode & 0o077 == 0
