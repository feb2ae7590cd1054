"""Who counts as the owner, and what a request must show."""

import json
import shlex
import subprocess
import sys

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.lab.clients import Web, rpc
from tests.lab.panes import Shell, only_card

SECRET = "ghp_" + "a1B2" * 9
# Its parent has exited and it has a session of its own by the time it runs the command.
DETACH = """
import os, sys, time
parent = os.getpid()
if os.fork() == 0:
    os.setsid()
    while os.getppid() == parent:
        time.sleep(0.01)
    os.system(sys.argv[1])
"""


def detached(covey, command):
    """A shell command that runs `command` detached, and prints what that printed."""
    out = covey.root / "detached"
    inner = f"({command}) >{out}.new 2>&1; mv {out}.new {out}"
    start = shlex.join([sys.executable, "-c", DETACH, inner])
    return f"{start}; until cat {out} 2>/dev/null; do sleep .02; done; rm {out}"


def test_a_pane_cannot_approve_its_own_request(covey):
    shell = Shell(covey)
    asking = shell.begin("covey new")
    card = only_card(covey)
    bare = f"env -i COVEY_HOME={covey.home} {covey.exe}"
    ways = [lambda args: f"covey {args}", lambda args: f"{bare} {args}"]
    if sys.platform == "linux":
        ways.append(lambda args: detached(covey, f"{bare} {args}"))
    for way in ways:
        assert shell.run(way("status --json")).json["pane"] == shell.id
        for command in f"approve {card['id']}", f"deny {card['id']}", "policy set new allow", "url":
            assert "Only the owner can use" in shell.run(way(command)).out
    assert Web(covey).request("/api/tools/approve", {"id": card["id"]}, shell.token)[0] == 409
    assert covey.json("approvals")["approvals"] == [card]
    covey.json("approve", card["id"])
    assert asking().code == 0


def test_owner_commands_that_change_things_raise_a_card_in_a_pane(host):
    shell = Shell(host)
    for command, words in (
        ("covey stop", "stop Covey"),
        ("covey restart", "restart the host"),
        ("covey", "as a workspace"),
    ):
        finish = shell.begin(command)
        card = only_card(host)
        assert words in card["sentence"]
        host.json("deny", card["id"])
        assert finish() == (1, "denied: The owner denied it. Nothing was done.\n")


def under_agent(covey, script, name="codex"):
    """Run shell commands beneath a process that looks like an agent, outside every pane. It is only a shell script."""
    agent = covey.root / name
    agent.write_text(f'covey() {{ {covey.exe} "$@"; }}\n{script}\ntrue')
    done = subprocess.run(["/bin/sh", agent], env=covey.env, cwd=covey.folder, capture_output=True, text=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_an_agent_that_finds_covey_running_is_a_guest(covey):
    away = detached(covey, f"{covey.exe} status --json")
    status, link, loose = under_agent(covey, f"covey status --json; covey url --json; export CODEX_THREAD_ID=1; {away}")
    assert (status["caller"], status["name"]) == ("guest", "guest:codex")
    assert "because it runs under codex" in link["error"]
    assert loose["caller"] == "guest"


def test_a_closed_panes_token_is_worth_nothing(host):
    shell = Shell(host)
    token = shell.token
    host.json("close", shell.id)
    assert Web(host).request("/api/tools/status", {}, token)[0] == 401
    assert host.json("status", env={"COVEY_TOKEN": token})["caller"] == "guest"


def test_http_needs_a_credential_our_host_and_our_origin(covey):
    web = Web(covey)
    owner, pane = web.sign_in(), Shell(covey).token
    port = int(web.address.partition(":")[2])
    for path, token in ("/api/tools/status", owner), ("/mcp", pane):
        assert web.request(path, rpc("ping") if token == pane else {}, token, Origin=f"http://{web.address}")[0] in (
            200,
            400,
        )
        for wrong in None, "covey_guess", web.code():
            assert web.request(path, {}, wrong)[0] == 401
        for origin in "https://example.com", "null", f"http://127.0.0.1:{port + 1}", "http://127.0.0.1":
            assert web.request(path, {}, token, Origin=origin)[0] == 403
        rebound = f"rebound.example:{port}"
        assert web.request(path, {}, token, Host=rebound)[0] == 403
        assert web.request(path, {}, token, Host=rebound, Origin=f"http://{rebound}")[0] == 403
    assert web.request("/api/tools/status", {}, owner)[1]["caller"] == "owner"
    assert web.request("/", method="GET", Host="rebound.example")[0] == 403
    assert web.request("/assets/../../__init__.py", method="GET")[0] == 404
    assert web.request("/api/tools/status", method="GET", Cookie=f"token={owner}")[0] == 401
    assert web.request("/mcp", rpc("ping"), owner)[0] == 403
    for body in b"[]", b"{", b"\xff":
        assert web.request("/api/tools/status", body, owner) == (
            400,
            {"error": "The request's body must be a JSON object.", "code": "usage"},
        )


def test_the_socket_is_for_the_owners_page_alone(covey):
    web = Web(covey)
    url, origin, owner = f"ws://{web.address}/api/ws", f"http://{web.address}", web.sign_in()
    with connect(url, origin=origin, subprotocols=["covey", owner], proxy=None) as socket:
        assert json.loads(socket.recv())["type"] == "state"
    for where, token in (origin, "covey"), (origin, Shell(covey).token), ("http://127.0.0.1:1", owner), (None, owner):
        with pytest.raises(InvalidStatus, match="403"), connect(url, origin=where, subprotocols=[token], proxy=None):
            pass


def test_a_link_works_once_and_only_hashes_are_stored(host):
    web = Web(host)
    code = web.code()
    status, answer = web.request("/api/sign-in", {"code": code})
    assert status == 200
    assert web.request("/api/sign-in", {"code": code})[0] == 401
    assert web.request("/api/sign-in", {"code": answer["token"]})[0] == 401
    tokens = [code, answer["token"], Shell(host).token]
    host.json("restart")
    assert web.request("/api/tools/status", {}, answer["token"])[0] == 200
    stored = b"".join(file.read_bytes() for file in host.home.rglob("*") if file.is_file())
    assert not [token for token in tokens if token.encode() in stored]


def test_secrets_reach_only_the_owner_and_cannot_be_guessed_by_waiting(covey):
    reader, other = Shell(covey), Shell(covey)
    (covey.folder / "key").write_text(" " * 100 + f"{SECRET[:10]}\x1b[31m{SECRET[10:]}\x1b[0m\n")
    covey.json("send", other.id, "cat key; echo $COVEY_TOKEN; echo the''end", "--enter")
    covey.json("wait", other.id, "--text", "theend")
    assert SECRET in covey.json("read", other.id)["text"]
    for command in "read 2", "read 2 --lines 50", "read 2 --since 0", "wait 2 --quiet 0.01":
        for form in "", "--json":
            out = reader.run(f"covey {command} {form}").out
            assert out.count("[redacted]") == 2
            assert "a1B2" not in out
            assert "data from another program" in out
    assert reader.run(f"covey wait 2 --text {SECRET[:12]} --timeout 0.1").code == 4
    cursor = covey.json("read", other.id)["cursor"]
    inside = "; ".join(f"covey read 2 --since {n}" for n in range(cursor - 140, cursor, 7))
    assert "a1B2" not in reader.run(inside).out


def test_looking_into_another_workspace_asks(covey):
    reader = Shell(covey)
    elsewhere = covey.root / "elsewhere"
    elsewhere.mkdir()
    covey.json("start", cwd=elsewhere)
    other = Shell(covey, cwd=elsewhere)
    assert [pane["pane"] for pane in reader.run("covey panes --json").json["panes"]] == [reader.id]
    finish = reader.begin(f"covey read {other.id}")
    card = only_card(covey)
    assert (card["sentence"], card["pane"]) == ("shell-1 wants to read shell-2.", other.id)
    covey.json("approve", card["id"])
    assert finish().code == 0
    (guest,) = under_agent(covey, f"covey wait {other.id} --text x --timeout 0 --json")
    assert guest["status"] == "pending"
    covey.json("policy", "set", "read", "allow")
    assert reader.run(f"covey read {other.id}").code == 0


@pytest.mark.parametrize("shell", ["bash", "dash"])
def test_the_way_that_run_types_a_command_does_not_hide_its_secrets(covey, shell):
    reader, pane = Shell(covey), covey.json("new", "--", shell)["pane"]
    covey.json("run", pane, f"export DB_PASSWORD='hunter2secret'\n: {'filler ' * 22}{SECRET}\n{SECRET}=1")
    screen = covey.json("read", pane)["text"]
    # A continuation prompt could land in the middle of a secret.
    assert "hunter2secret" in screen and ">" not in screen
    assert covey.json("run", pane, 'echo "$PS2"')["output"].startswith("> ")
    seen = reader.run(f"covey read {pane}").out
    assert ("hunter2" in seen, "a1B2" in seen) == (False, False)


def test_a_listing_does_not_show_a_line_of_a_private_key(host):
    row, begin = "QUJD" * 16, "-----BEGIN OPENSSH " + "PRIVATE KEY-----"
    pane = host.json("new", "--", "sh", "-c", f"echo '{begin}'; echo {row}; cat")["pane"]
    host.json("wait", pane, "--text", row)
    assert row in host.run("panes", "--json").stdout
    assert "QUJD" not in Shell(host).run("covey panes --json; covey panes").out
