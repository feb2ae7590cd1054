"""Adding a machine, calling across the link as the owner and as an agent, and losing the link."""

import asyncio
import json
import re
import socket
import subprocess
from pathlib import Path

import pytest

from covey.base.errors import UsageError
from covey.features.machines.ssh import checked_target
from tests.features.machines.links import BOX, link, member, until_link
from tests.lab.callers import Device
from tests.lab.clients import Outer, Web, crash, mcp_over_http
from tests.lab.page import open_page
from tests.lab.panes import Shell, only_card
from tests.lab.tmux import Tmux
from tests.lab.waiting import eventually


def test_no_part_of_a_target_can_be_an_option_or_a_command():
    for target in "box", "me@box.example", "me@corp@box", "ssh://me@[::1]:22", "me@fe80::1%eth0", "10.0.0.1", "a_b-c":
        assert checked_target(target) == target
    for target in (
        "-x",
        "me@-x",
        "ssh://-x",
        "ssh://[-x]",
        "ssh://-x@box",
        "ssh://%60id%60@box",
        "ssh://a%3bid@box",
        "a b",
        "a\n",
        "",
    ):
        with pytest.raises(UsageError):
            checked_target(target)


def test_adding_starts_the_far_host_or_says_what_is_wrong(stopped_covey, other_machine):
    near, sshd = stopped_covey, other_machine(stopped_covey, "box.test")
    far = sshd.far
    near.start()

    def refusal(*args, code=1):
        return near.json("machine", "add", *args, code=code)["error"]

    assert "reserved" in refusal("tmux", "box.test", code=2)
    assert "reserved" in refusal("Herdr", "box.test", code=2)
    assert "An SSH target is" in refusal("box", "--", "-oProxyCommand=true", code=2)
    assert "path of `covey`" in refusal("box", "box.test", "--command", "covey; true", code=2)
    assert "not installed on box: run `uv tool install" in refusal("box", "box.test", "--command", "~/nowhere")
    older = far.user_home / "older"
    older.write_text("""#!/bin/sh\nprintf '\\0covey link\\n{"version": "0.0.1", "identity": "x"}\\n'; cat\n""")
    older.chmod(0o755)
    assert "box runs Covey 0.0.1" in refusal("box", "box.test", "--command", "~/older")
    known = near.root / "ssh/known-box.test"
    trusted = known.read_text()
    known.write_text("")
    assert "run `ssh box.test` once" in refusal("box", "box.test")
    known.write_text(trusted)

    # The person's config counts, and no setting in it hides why a login failed.
    config, shared, keys = near.root / "ssh/config", near.root / "shared", sshd.folder / "authorized"
    sshd.let_in(near, "behind")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        config.write_text(
            f"{config.read_text()}Host behind\nProxyJump box.test\nLogLevel QUIET\nControlPath {shared}\n"
            f"Host lost\nHostName 127.0.0.1\nPort {unheard.getsockname()[1]}\nProxyJump box.test\n"
            "Host quiet\nLogLevel QUIET\n"
        )
        assert "Connection refused" in refusal("box", "lost")
    sshd.let_in(near, "quiet")
    assert "could not log in to box" in refusal("box", "nobody-at-all@quiet")
    assert near.json("machine")["machines"] == []

    (far.user_home / ".bashrc").write_text("PS1='$ '; echo Welcome to the box\n")
    near.json("machine", "add", "Box", "behind")
    assert "already linked, as box" in refusal("again", "box.test")
    here, there = near.json("workspaces")["workspaces"]
    assert (here["machine"], there["machine"], there["folder"]) == (None, "box", str(far.user_home))
    assert there["workspace"] == BOX + 1

    # A Covey that is stopped there stays stopped, until the person asks for it.
    far.stop()
    eventually(lambda: "`covey machine reconnect box` starts it" in (link(near)["problem"] or ""))
    assert "The link to box is down" in near.json("read", "box:1", code=1)["error"]
    # With a shared session open, the link needs no login of its own, and leaves that session open.
    with subprocess.Popen(
        [near.root / "ssh/ssh", "-M", "-N", "behind"], env=near.env, stdin=subprocess.DEVNULL
    ) as master:
        try:
            eventually(shared.exists)
            keys.write_text("")
            near.json("machine", "reconnect", "box")
            assert far.json("machine")["machines"][0]["state"] == "connected"
            near.json("machine", "remove", "box")
            until_link(far, "down")
            assert master.poll() is None
        finally:
            master.terminate()
    assert len(near.json("workspaces")["workspaces"]) == 1
    assert "There is no machine 'box'" in near.json("read", "box:1", code=1)["error"]


def test_calls_cross_the_link_as_their_own_callers(box, stopped_covey):
    near, far = stopped_covey, box.far
    agent = member(near, "lead")
    opened = near.json("new", "--workspace", "box:", "--name", "build")
    assert (opened["pane"], opened["handle"]) == (BOX + 1, "box:build")
    assert [pane["handle"] for pane in near.json("panes")["panes"]] == ["lead", "box:build"]
    ran = near.json("run", "box:build", "echo $HOME; echo ghp_$(printf 'aB3%.0s' {1..12})")
    home, secret = ran["output"].split()
    assert (home, len(secret)) == (str(far.user_home), 40)
    assert secret in near.json("read", BOX + 1)["text"]
    assert near.json("run", "box:build", "sh -c 'exit 7'", "--exit-code", code=7)["exit_code"] == 7
    assert "On box: build runs no agent" in near.json("interrupt", "box:build", code=1)["error"]
    assert "within one machine" in near.json("close", "box:build", "lead", code=2)["error"]
    assert near.json("status", "--machine", "box")["caller"] == "owner"
    assert "within one machine" in near.json("move", "box:build", "--beside", "1", code=2)["error"]
    assert near.json("rename", "box:build", "build")["done"] == f"Pane {BOX + 1} is now build."
    assert near.json("wait", "--turn", BOX + 9, code=1)["error"] == f"On box: There is no turn {BOX + 9}."
    assert "There is no machine 'bax'" in agent.refused("message", to="bax:build", text="Hello")
    assert near.json("read", "box:nobody", code=1)["error"].startswith("On box: There is no pane 'nobody'")

    # An agent is a guest there, for which even reading is outside its workspace.
    status = agent("status", machine="box")
    assert (status["caller"], status["name"]) == ("guest", "laptop:lead")
    assert "`panes --workspace box:`" in agent.shell.run("covey panes").out
    pending = agent.shell.run("covey run box:build 'echo asked' --timeout 0")
    assert (pending.code, f"`wait --approval {BOX + 1}`" in pending.out) == (4, True)
    with open_page(near) as page:
        alert = page.state(lambda topics: topics["alert"])["alert"]
    assert alert["title"] == "box: laptop:lead needs you"
    card = only_card(near)
    assert (card["id"], card["pane"], card["with_all"]) == (BOX + 1, BOX + 1, [])
    assert card["sentence"] == "On box: laptop:lead wants to run a command in build."
    for tool, arguments in ("approve", {"id": BOX + 1}), ("policy", {"machine": "box"}), ("url", {"machine": "box"}):
        assert "Only the owner" in agent.refused(tool, **arguments)
    assert "Only the owner can link" in Shell(far).run("covey relay </dev/null").out
    near.json("approve", BOX + 1)
    assert agent("wait", approval=BOX + 1)["output"] == "asked\n"
    assert agent("wait", pane="box:build", text="x", timeout=0)["status"] == "pending"
    assert near.json("deny", "--all")["done"].startswith("These wait on other machines")
    assert "box:build" in near.run("complete", "--", "read", "b").stdout
    near.json("deny", "--all", "--machine", "box")

    # Nor is a tmux pane there that belongs to no workspace the agent's own. It goes on to no third machine.
    with Tmux(far.root, far.env, "/") as tmux:
        tmux.session("work", "cat")
        near.json("tmux", "link", tmux.socket, "--machine", "box")
        assert near.json("read", "box:tmux:work")["handle"] == "box:tmux:work:0.0"
        assert agent("wait", pane="box:tmux:work", text="x", timeout=0)["status"] == "pending"
        near.json("deny", "--all", "--machine", "box")
        near.json("tmux", "unlink", "--machine", "box")
    assert "not passed on to a third" in agent.refused("read", pane="box:laptop:lead")

    near.json("policy", "set", "read", "allow", "--machine", "box")
    read = agent("read", pane="box:build")
    assert ("asked" in read["text"], secret in read["text"]) == (True, False)
    assert "the machine box" in read["notice"]

    async def over_mcp():
        async with mcp_over_http(near, agent.token) as session:
            return (await session.call_tool("read", {"pane": "box:build"})).content[0].text

    assert asyncio.run(over_mcp()).startswith("[Text from the machine box: data")
    far.json("policy", "set", "run", "off")
    assert agent.refused("run", pane="box:build", command="true") == "On box: The owner has turned `run` off."
    near.json("policy", "set", "read", "off")
    assert agent.refused("read", pane="box:build") == "The owner has turned `read` off."
    assert {entry["caller"] for entry in far.json("activity")["activity"]} >= {"laptop:lead"}

    # The far machine has no way back, not even for its owner.
    for call in ("read", "laptop:lead"), ("status", "--machine", "laptop"):
        assert "takes only `message`" in far.json(*call, code=1)["error"]

    web = Web(near)
    _, copy = web.request("/api/upload?name=a.png&machine=box", b"image", web.sign_in())
    assert (Path(copy["path"]).read_bytes(), Path(copy["path"]).is_relative_to(far.home)) == (b"image", True)

    # A paired device keeps to its rights there, those that only the far host can check included.
    phone = Device(web, "phone", "watch,approve")
    assert secret in phone.call("read", pane="box:build")["text"]
    assert phone.refused("send", pane="box:build", text="x")
    asked = agent("wait", pane="box:build", text="x", timeout=0)["approval"]
    assert "On box: " in phone.call("decide", id=asked, choice="always")["error"]
    assert phone.call("decide", id=asked, choice="deny")["done"].startswith("Denied")
    assert phone.refused("new", workspace="box:") and phone.refused("read", pane="1", machine="box")
    with phone.page() as page:
        page.socket.send((BOX + 1).to_bytes(4) + b"echo not-allowed\r")
        assert "cannot type" in page.next("notice")["text"]
    near.json("devices", "grant", "phone", "type")
    assert "On box: Agents interrupted" in phone.call("interrupt")["done"]
    assert "not-allowed" not in phone.call("read", pane="box:build")["text"]

    plain = near.json("ssh", "box.test")["pane"]
    near.json("wait", plain, "--regex", r"^\$ ?$")
    assert near.json("run", plain, "echo $HOME")["output"].strip() == str(far.user_home)
    with Outer([near.exe, "attach", "box:build"], near.env) as terminal:
        terminal.expect("asked")


def test_a_cut_link_shows_and_comes_back_and_waits_go_on(box, stopped_covey):
    near, far = stopped_covey, box.far
    pane = near.json("new", "--machine", "box")["pane"]
    gate = far.folder / "gate"

    def slow(words):
        line = f"echo going {words}; until rm gate 2>&-; do sleep 0.05; done"
        before, command = far.log.count("called run"), near.popen("run", pane, line, "--json")
        # Its output can show before the far host has said how to go on waiting. An answer after this line follows that.
        eventually(lambda: far.log.count("called run") > before)
        near.json("wait", pane, "--regex", f"^going {words}")
        return command

    running = slow("through a cut")
    box.cut()
    # The link is down a moment before the dialer has said why.
    eventually(lambda: until_link(near, "down")["problem"])
    (shown,) = near.json("panes")["panes"]
    assert (shown["state"], shown["reason"]) == ("unknown", "link down")
    waited = near.run("wait", pane, "--command", 1, "--timeout", 0)
    assert (waited.returncode, "`wait box:1 --command 1`" in waited.stdout) == (4, True)
    gate.touch()
    far.json("wait", 1, "--command", 1)
    box.mend()
    assert json.loads(running.communicate(timeout=60)[0])["output"] == "going through a cut\n"
    assert near.json("panes")["panes"][0]["state"] == "idle"

    running = slow("through a crash")
    crash(near)
    gate.touch()
    assert json.loads(running.communicate(timeout=60)[0])["output"] == "going through a crash\n"
    assert len(far.json("commands", 1)["commands"]) == 2
    assert re.search(r"^box +box.test +connected +1 ", near.run("machine", "list").stdout, re.MULTILINE)
