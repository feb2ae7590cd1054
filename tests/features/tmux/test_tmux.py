"""A real tmux server's panes, through the tools that Covey's own have."""

import json
import re
import socket
import sys

import psutil
import pytest

from tests.lab.callers import Caller, Owner
from tests.lab.host import limited
from tests.lab.panes import Shell
from tests.lab.tmux import Tmux
from tests.lab.waiting import eventually

TOKEN = "ghp_" + "a1B2" * 9
# It asks where the cursor is and whether it may report, and then shows all that it is sent up to a dot.
ASKER = r"""
import os, tty
tty.setraw(0)
os.write(1, b"ready"); os.read(0, 1)
os.write(1, b"\x1b[H\x1b[6n\x1b]7501;?\x1b\\\x1bkwindow name\x1b\\asked")
got = b""
while not got.endswith(b"."):
    got += os.read(0, 99)
os.write(1, b" " + repr(got).encode()); os.read(0, 1)
"""
# It gives up its terminal, and exits only when it is told to.
LINGERER = """
import os, signal
signal.signal(signal.SIGHUP, signal.SIG_IGN)
signal.signal(signal.SIGTERM, lambda *_: os._exit(7))
input("ready")
os.closerange(0, 3)
while True:
    signal.pause()
"""


def linked(owner):
    return {pane["address"]: pane for pane in owner("panes")["panes"] if pane["address"]}


def settings_of(tmux):
    sizes = tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_width}x#{pane_height} #{pane_active} #{window_active}")
    shown = "show -g ; show -s ; show -t main: ; show-hooks -g ; showenv -t main: ; list-buffers"
    return sizes, tmux(*shown.split()).splitlines()


def test_linked_panes_are_panes_like_any_other(covey, tmux):
    owner, main = Owner(covey), "tmux:main:0.0"
    assert "No tmux server runs at" in covey.run("tmux", "link").stderr
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(covey.root / "other"))
        other.listen()
        assert "not a tmux server" in owner.refused("tmux", action="link", socket=str(covey.root / "other"))
    tmux.session("main", size=(97, 13))
    tmux("set-environment", "-t", "main:", "SSH_AUTH_SOCK", "/kept")
    tmux.session("far away", "-c", covey.user_home)
    tmux("split-window", "-d", "-h", "-t", "main:")
    tmux("new-session", "-d", "-s", "twin", "-t", "main")
    for pane in "main:0.0", "main:0.1":
        tmux.shows(pane, "$")
    tmux.type("main:0.0", f"echo {'x' * 20} {TOKEN}; seq 30")
    tmux.shows("main:0.0", "30\n$")
    assert linked(owner) == {}
    assert "No tmux server is linked" in owner.refused("read", pane=main)

    before = settings_of(tmux)
    assert "3 panes" in covey.run("tmux", "link").stdout
    panes = linked(owner)
    assert list(panes) == [main, "tmux:main:0.1", "tmux:far away:0.0"]
    assert [panes[main][key] for key in ("handle", "state", "cols", "rows", "tab")] == [main, "idle", 48, 13, None]
    for alias in "tmux:twin:0.0", "tmux:%0", str(panes[main]["pane"]):
        assert f"{TOKEN}\n1\n2\n" in owner("read", pane=alias, lines=99)["text"]
    assert "means 2 panes" in owner.refused("read", pane="tmux:main")

    # Neither copy mode nor a synchronized window gets what is meant for one pane's program.
    tmux("copy-mode", "-t", "main:0.0", ";", "set-option", "-w", "-t", "main:", "synchronize-panes", "on")
    ran = covey.json("run", main, "printf '%s\\n' 'é ~ $HOME; #{pid}'; (exit 3)")
    assert (ran["output"].strip(), ran["exit_code"]) == ("é ~ $HOME; #{pid}", 3)
    assert tmux("capture-pane", "-p", "-t", "main:0.1").strip() == "$"
    tmux("send-keys", "-t", "main:0.0", "-X", "cancel", ";", "set-option", "-wu", "-t", "main:", "synchronize-panes")
    owner("send", pane=main, text="sleep 600", enter=True)
    owner("wait", pane=main, state="working")
    # The shell's child has the terminal before it becomes `sleep`, and until then it can lose a Ctrl-C.
    eventually(lambda: tmux.ask("main:0.0", "#{pane_current_command}") == "sleep")
    assert "at most" in owner.refused("send", pane=main, text="x" * 5000)
    owner("key", pane=main, keys=["C-c"])
    owner("wait", pane=main, state="idle")
    assert settings_of(tmux) == before

    # Only tmux answers a query, and a window's name is not text.
    made = owner("new", tab="tmux:main", command=[sys.executable, "-c", ASKER])
    assert made["handle"] == "tmux:main:1.0"
    owner("wait", pane=made["pane"], text="ready")
    owner("send", pane=made["pane"], text="g")
    owner("wait", pane=made["pane"], text="asked")
    owner("key", pane=made["pane"], keys=["C-Space", "."])
    assert owner("wait", pane=made["pane"], text=".'")["match"] == r"asked b'\x1b[1;1R\x00.'"
    owner("send", pane=made["pane"], text="q")
    assert tmux.ask("main:", "#{window_index}") == "0"

    folder = covey.folder / "#(touch ran) #S"
    folder.mkdir()
    split = owner("new", beside="tmux:far away", split="down", cwd=str(folder))["handle"]
    assert (split, owner.run(split, "pwd")) == ("tmux:far away:0.1", str(folder))
    assert owner("new", tab="tmux:fresh", name="#{pid}")["handle"] == "#{pid}"
    assert tmux.ask("fresh:", "#{window_name}") == "#{pid}"
    owner("rename", pane="tmux:fresh:0.0", name="build")
    assert tmux.ask("fresh:", "#{window_name} #{pane_id}") == owner.run("build", "echo build $TMUX_PANE")
    assert "tmux:SESSION" in owner.refused("new", tab="tmux:a.b")
    assert "linked pane" in owner.refused("switch", pane="build", agent="shell")
    owner("close", pane="build")
    assert "fresh" not in tmux("list-sessions")
    assert owner("wait", pane=made["pane"], exit=True)["exit_code"] == 0

    # An agent has the same policy here: it reads its own folder's panes, redacted, and asks for the rest.
    agent = Caller(owner.web, Shell(covey).token)
    text = agent("read", pane=main, lines=99)["text"]
    assert "1\n2\n" in text
    assert "a1B2" not in text
    owner("settings", key="limits.approval_seconds", value="0.001")
    for tool, arguments in [
        ("read", {"pane": "tmux:far away:0.0"}),
        ("run", {"pane": main, "command": "true"}),
        ("close", {"pane": main}),
        ("new", {"tab": "tmux:main"}),
        ("tmux", {"action": "unlink"}),
    ]:
        assert agent(tool, **arguments)["status"] == "denied"

    # A caller in there is a guest, whether it clears its environment or detaches.
    status = f"{covey.exe} status --json"
    for command in f"env -u TMUX -u TMUX_PANE {status}", f"(sh -c 'sleep 0.05; exec {status}' &) | cat":
        told = json.loads(owner.run(main, command))
        assert (told["caller"], told["address"], told["pane"]) == ("guest", main, panes[main]["pane"])
    assert "Only the owner" in owner.run(main, f"{covey.exe} url")
    assert "your own pane" in owner.run(main, f"{covey.exe} send {main} x")
    assert f"{main} (you)" in owner.run(main, f"{covey.exe} panes")
    assert "in no room" in owner.refused("message", to=main, text="Early")
    owner.run(main, f"{covey.exe} peers")
    owner("message", to=main, text="Hello there")
    assert "Hello there" in owner.run(main, f"{covey.exe} inbox --timeout 0")

    # Closing its tab, or Covey, ends nothing.
    owner("focus", pane=main)
    owner("tab", action="close", tab=linked(owner)[main]["tab"])
    assert linked(owner)[main]["tab"] is None
    covey.json("tmux", "unlink")
    assert linked(owner) == {}
    eventually(lambda: tmux("list-clients") == "")
    assert len(tmux("list-panes", "-s", "-t", "main:").splitlines()) == 3


@pytest.mark.linux
def test_a_session_that_came_when_there_were_no_descriptors_is_attached_later(covey, tmux):
    tmux.session("a")
    covey.json("tmux", "link")
    with limited(covey.host(), psutil.RLIMIT_NOFILE, 3):
        tmux.session("b")
        eventually(lambda: "tmux cannot be run: Too many open files" in covey.log)
    # Asked of tmux, since any call to the host would make it look.
    eventually(lambda: tmux("list-clients", "-t", "b"))
    tmux.shows("b:", "$")
    assert Owner(covey).run("tmux:b:0.0", "echo here") == "here"


@pytest.mark.linux
def test_an_exit_code_is_awaited_when_tmux_lists_the_pane_as_dead_before_it_has_one(covey, tmux):
    owner = Owner(covey)
    tmux.session("a", sys.executable, "-c", LINGERER, ";", "set-option", "-g", "remain-on-exit", "on")
    tmux.shows("a:", "ready")
    covey.json("tmux", "link")
    program = psutil.Process(int(tmux.ask("a:", "#{pane_pid}")))
    tmux.type("a:", "go")
    eventually(lambda: tmux.ask("a:", "#{pane_dead} #{pane_dead_status}") == "1 ")
    # An address makes the host list the panes afresh.
    pane = owner("read", pane="tmux:a:0.0")["pane"]
    program.terminate()
    eventually(lambda: tmux.ask("a:", "#{pane_dead_status}"))
    owner("read", pane="tmux:a:0.0")
    assert owner("wait", pane=pane, exit=True)["exit_code"] == 7


def test_a_link_follows_its_server_and_outlives_the_host(covey, tmux):
    owner = Owner(covey)
    tmux.session("a")
    covey.json("tmux", "link")
    first = linked(owner)["tmux:a:0.0"]["pane"]

    # An address means what it does now, though tmux announces no swap.
    tmux("new-window", "-d", "-t", "a:", ";", "swap-window", "-s", "a:0", "-t", "a:1")
    assert owner("read", pane="tmux:a:1.0")["pane"] == first
    tmux("rename-session", "-t", "a", "b", ";", "resize-window", "-t", "b:1", "-x", 60, "-y", 9)
    eventually(lambda: linked(owner).get("tmux:b:1.0", {}).get("cols") == 60)
    tmux.session("c")
    tmux("move-window", "-s", "b:1", "-t", "c:5")
    eventually(lambda: owner.run("tmux:c:5.0", "stty size") == "9 60")
    detached = tmux("list-clients", "-t", "c", "-F", "#{client_name}")
    tmux("detach-client", "-s", "c")
    eventually(lambda: tmux("list-clients", "-t", "c", "-F", "#{client_name}") not in ("", detached))
    assert owner.run("tmux:c:5.0", "echo back") == "back"

    # tmux drops output for a client that is far behind. The screen is taken afresh, and the gap is marked.
    cursor, client = owner("read", pane=first)["cursor"], tmux("list-clients", "-t", "c", "-F", "#{client_name}")
    tmux("refresh-client", "-t", client, "-A", "%0:pause", ";", "send-keys", "-t", "%0", "echo un''heard", "Enter")
    owner("wait", pane=first, text="unheard")
    assert "missed some output" in owner("read", pane=first, since=cursor)["text"]

    with Tmux(covey.root, covey.env, covey.folder, "second") as second:
        second.session("c")
        second.shows("c:", "$")
        covey.json("tmux", "link", "second")
        assert str(second.socket) in owner.run("tmux:c@second:0.0", "echo $TMUX")
        second("set-hook", "-g", "client-attached", "detach-client", ";", "detach-client", "-s", "c")
        eventually(lambda: "keeps detaching" in str(owner("tmux")["links"][1]["problem"]))
        assert "tmux:c@second:0.0" not in linked(owner)
        owner("tmux", action="unlink", socket=str(second.socket))

    # The host dies in a flood. Its clients go with it, and the next has the same panes, names and tabs.
    owner("rename", pane=first, name="kept")
    owner("focus", pane=first)
    was, cursor = linked(owner)["tmux:c:5.0"], owner("read", pane=first)["cursor"]
    clients = set(tmux("list-clients", "-F", "#{client_pid}").split())
    host = psutil.Process(owner("status")["host_pid"])
    owner("wait", pane="tmux:b:0.0", text="$")
    host.suspend()
    try:
        tmux.type("b:0", "seq 200000")
        eventually(lambda: re.search(r"(?m)^\d{4}", tmux("capture-pane", "-p", "-t", "b:0")))
    finally:
        host.kill()
    tmux.shows("b:0", "200000\n$")
    eventually(lambda: covey.run("status").returncode == 0)
    now = linked(owner)["tmux:c:5.0"]
    assert [now[key] for key in ("pane", "name", "tab")] == [first, "kept", was["tab"]]
    assert "199999\n200000" in owner("read", pane="tmux:b:0.0")["text"]
    assert "scrolled away" in owner("read", pane=first, since=cursor)["note"]
    assert not clients & set(tmux("list-clients", "-F", "#{client_pid}").split())

    # The server goes, folder and all, and another comes.
    tmux.stop()
    eventually(lambda: linked(owner) == {})
    assert "No tmux server runs" in covey.run("tmux").stdout
    tmux.socket.unlink(missing_ok=True)
    tmux.socket.with_name("second").unlink(missing_ok=True)
    tmux.socket.parent.rmdir()
    tmux.session("a")
    again = eventually(lambda: linked(owner))["tmux:a:0.0"]
    assert again["pane"] > first
    assert again["name"] is None

    covey.stop()
    eventually(lambda: tmux("list-clients") == "")
    covey.start()
    assert owner.run(again["pane"], "echo still here") == "still here"
