"""Pairing, and a device's rights."""

import json
import struct
import time
from contextlib import closing

import pytest
import segno
from pydantic import TypeAdapter, ValidationError
from websockets.exceptions import ConnectionClosed, InvalidStatus

from covey.access.identity import device_rights
from covey.features.registry import FEATURES
from covey.store.public_url import PublicUrl
from tests.lab.callers import HOST, PROXIED, URL, Device
from tests.lab.clients import Web
from tests.lab.page import open_page
from tests.lab.panes import Shell, busy_agent, listed, only_card

# Written out apart from the product's table, so that giving a right takes two edits. All else is refused to all.
EXPECTED = {
    "": "status",
    "watch": "workspaces, panes, read, chat, chat_changes",
    "rooms": "room list, room read, room export, room post, message, note, table, task list, task show, task add, "
    "task claim, task release, task done, task remove",
    "manage-rooms": "room new, room rename, room clear, room delete, room add, room remove, room coordinator",
    "board": "task list, task show, task add, task edit, task move, task release, task done, task remove, task diff, "
    "task transcript, task pause, task resume, task land, task retry, task cancel, race show, race pick",
    "approve": "approvals, decide, answer, approve, deny",
    "type": "chat_compose send, chat_compose model, chat_compose stop, chat_sent, prompt, send, key, wake, deliver, "
    "interrupt, wait, limits",
}
INCLUDED = {"manage-rooms": "rooms", "type": "watch"}


def forms():
    """Every tool, once for each of its actions."""
    for tool in FEATURES.tools:
        yield tool.title(), tool.name, {"action": tool.action} if tool.action else {}


def test_a_device_reaches_only_the_topics_routes_and_messages_that_declare_a_right():
    declared = {f"topic {topic.name}": topic.device for topic in FEATURES.topics}
    declared |= {f"{route.method} {route.path}": route.device for route in FEATURES.routes}
    declared |= {f"message {message.kind()}": message.device for message in FEATURES.message_types}
    by_right = {}
    for name, needs in sorted(declared.items()):
        if needs is not None:
            by_right.setdefault(" ".join(needs), []).append(name)
    assert {right: ", ".join(names) for right, names in by_right.items()} == {
        "": "message drawn, message looking, topic device, topic settings",
        "watch": "GET /api/upload, message seen, message watch, topic agents, topic home, topic light_until, "
        "topic machines, topic panes, topic workspaces",
        "rooms": "topic board, topic rooms, topic tables",
        "board": "topic boards, topic tasks",
        "approve": "topic approvals",
        "type": "POST /api/upload",
    }


def test_each_right_reaches_its_tools_and_nothing_else_in_the_registry(host):
    web = Web(host)
    for given in *device_rights.RIGHTS, "all":
        device = Device(web, f"with-{given}", given)
        held = EXPECTED if given == "all" else ["", given, INCLUDED.get(given, "")]
        reached = {form for form, tool, arguments in forms() if not device.refused(tool, **arguments)}
        assert reached == {form for right in held for form in EXPECTED[right].split(", ")}, given
        assert device.refused("table", panes=["a", "b"]) == (given != "all")
        assert device.refused("table", stop=1) == ("manage-rooms" not in held)
        assert (device.request("/api/upload?name=a.txt", b"a")[0] == 200) == ("type" in held)
    # An argument is refused like a tool, unless it is named.
    for tool, arguments in [
        ("approve", {"id": 1, "always": True}),
        ("prompt", {"pane": 1, "text": "x", "raw": True}),
        ("chat", {"id": "past", "cwd": "/"}),
        ("room", {"action": "post", "name": "a", "words": "x", "from": "someone"}),
        ("room", {"action": ["list"]}),
        ("status", {"new": 1}),
    ]:
        assert device.refused(tool, **arguments), (tool, arguments)
    for path in "/mcp", "/api/rooms", "/api/later", "/api/tools/a/b":
        assert device.request(path)[0] == 403
    # Straight at the host's own port, it is still only a device.
    assert "A paired device cannot" in web.request("/api/tools/url", {}, device.token)[1]["error"]
    refusals = host.json("activity", "--caller", "device:with-all", "--only", "refused")["activity"]
    assert {"pair", "devices", "policy", "settings", "url", "token"} <= {entry["tool"] for entry in refusals}


def test_a_link_works_once_and_briefly_and_only_at_the_public_address(host):
    web = Web(host)
    owner = web.sign_in()
    assert web.request("/", method="GET", Host=HOST)[0] == 403
    assert f"tailscale serve --bg http://{web.address}" in host.json("pair", code=1)["error"]
    assert "https://" in host.json("pair", "--url", f"http://{HOST}", code=2)["error"]
    assert "no right 'root'" in host.json("pair", "--rights", "root", code=2)["error"]

    # An edit by hand waits for the owner.
    (host.home / "config.toml").write_text(f'public_url = "{URL.upper()}:443/"\n')
    card = only_card(host)
    assert f'+public_url = "{URL}"' in card["detail"]
    assert web.request("/", method="GET", Host=HOST)[0] == 403
    assert "waits for you" in host.json("pair", code=1)["error"]
    host.json("approve", card["id"])
    assert web.request("/", method="GET", Host=HOST)[0] == 200

    printed = host.run("pair").stdout.splitlines()
    (link,) = (line for line in printed if line.startswith(URL))
    picture = [line.partition("m")[2].removesuffix("\x1b[0m") for line in printed if line.startswith("\x1b")]
    rows = [[int(cell in dark) for cell in line] for line in picture for dark in ("▀█", "▄█")]
    assert rows[:-1] == list(map(list, segno.make_qr(link).matrix_iter(border=4)))

    code = {"code": link.partition("#code=")[2]}
    assert web.request("/api/tools/status", {}, code["code"], **PROXIED)[0] == 401
    assert web.request("/api/sign-in", code)[0] == 401
    assert web.request("/api/sign-in", {"code": web.code()}, **PROXIED)[0] == 401
    assert web.request("/api/tools/status", {}, owner, **PROXIED)[0] == 401
    host.json("restart")
    token = web.request("/api/sign-in", code, **PROXIED)[1]["token"]
    assert web.request("/api/sign-in", code, **PROXIED)[0] == 401
    assert web.request("/api/sign-in", {"code": token}, **PROXIED)[0] == 401
    assert [(one["name"], one["rights"]) for one in host.json("devices")["devices"]] == [("phone", ["watch"])]
    assert not any(token.encode() in file.read_bytes() for file in host.home.glob("covey.db*"))
    assert "already named" in host.json("pair", "Phone", code=1)["error"]

    def status(**headers):
        return web.request("/api/tools/status", {}, token, **headers)

    assert status(**PROXIED)[1]["name"] == status(Origin=URL)[1]["name"] == "device:phone"
    for origin in f"http://{HOST}", f"{URL}:8443", f"http://{web.address}":
        assert status(Host=HOST, Origin=origin)[0] == 403
    assert status(Host="other.example.test", Origin=URL)[0] == 403

    late = host.json("pair")
    host.advance(late["expires"] - time.time() + 1)
    assert len(host.json("devices")["devices"]) == 1
    assert web.request("/api/sign-in", {"code": late["url"].partition("#code=")[2]}, **PROXIED)[0] == 401
    host.json("settings", "public_url", "")
    assert (status(**PROXIED)[0], status()[0]) == (403, 401)


def test_a_page_gets_only_what_its_rights_cover(host):
    shell, web = Shell(host), Web(host)
    approver = Device(web, "approve", "approve")
    asked = shell.begin("covey new --json")
    card = only_card(host)
    samples = {"pane": shell.id, "on": True, "cols": 30, "rows": 10, "attentive": True, "tab": None, "panes": []}
    samples["event"] = {"text": "a"}
    kinds = [message.kind() for message in FEATURES.message_types]

    with approver.page() as page:
        topics = page.state()
        assert set(topics) == {"approvals", "settings", "device"}
        assert [choice["id"] for choice in topics["approvals"][0]["choices"]] == ["deny", "allow"]
        assert topics["settings"]["public_url"] is None
        assert set(kinds) >= {"watch", "seen", "fit", "input", "follow-activity"}
        for kind in set(kinds) - {"looking", "drawn"}:
            page.socket.send(json.dumps({"type": kind, **samples}))
            assert f"cannot send `{kind}`" in page.next("notice")["text"]

    assert approver.refused("decide", id=card["id"], choice="always")
    assert approver.call("decide", id=card["id"], choice="allow")["done"].startswith("Allowed")
    assert asked().code == 0
    assert host.json("activity", "--only", "asked")["activity"][-1]["reason"] == "by device:approve"
    with (host.home / "config.toml").open("a") as file:
        file.write('\n[policy.tools]\nsend = "allow"\n')
    assert approver.refused("approve", id=(edit := only_card(host))["id"])
    approver.call("approve", all=True)
    assert only_card(host) == edit


def test_only_a_device_that_may_type_types_and_its_page_and_calls_end_with_its_rights(host):
    shell, web = Shell(host), Web(host)
    Shell(host)
    size = listed(host, shell.id)["cols"]
    watcher, approver, typist = (Device(web, right, right) for right in ("watch", "approve", "type"))
    shell.begin("covey new")
    keys = struct.pack(">I", shell.id) + b"echo allowed\r"
    with watcher.page() as watching, typist.page() as typing, open_page(host) as desk:
        assert desk.state(lambda now: sum(one["connected"] for one in now["devices"]) == 2)
        topics = watching.state()
        assert (len(topics["panes"]), "approvals" in topics, "devices" in topics) == (2, False, False)
        watching.socket.send(keys.replace(b"allowed", b"refused"))
        assert "without `type`" in watching.next("notice")["text"]
        typing.socket.send(json.dumps({"type": "fit", "pane": shell.id, "cols": 30, "rows": 10}))
        typing.socket.send(keys)
        host.json("wait", shell.id, "--regex", r"(?m)^allowed$")
        assert "refused" not in host.json("read", shell.id)["text"]
        assert listed(host, shell.id)["cols"] == size
        record = host.json("activity", "--caller", "device:type")["activity"]
        assert (record[-1]["sentence"], record[-1]["outcome"]) == ("device:type wants to type into shell-1.", "ran")

        # Revoking ends its socket and its waiting call, and takes back its queued prompt.
        agent = busy_agent(host)
        with closing(web.open("/api/tools/prompt", {"pane": agent, "text": "Later"}, typist.token, **PROXIED)) as call:
            host.settled()
            assert listed(host, agent)["prompts"]
            host.json("devices", "revoke", "type")
            assert call.getresponse().status == 409
        assert listed(host, agent)["prompts"] == []
        with pytest.raises(ConnectionClosed):
            typing.next("never")
        assert typist.request("/api/tools/status")[0] == 401
        with pytest.raises(InvalidStatus), typist.page():
            pass

        assert watching.state(lambda now: len(now["panes"]) == 3)
        host.json("devices", "rename", "watch", "tablet")
        host.json("devices", "withhold", "Tablet", "watch")
        with pytest.raises(ConnectionClosed):
            watching.next("never")
        assert watcher.refused("read", pane=shell.id)

    with approver.page() as page:
        host.json("settings", "public_url", "")
        with pytest.raises(ConnectionClosed):
            page.next("never")
    assert host.json("devices", "revoke", "--all")["devices"] == []


@pytest.mark.parametrize(
    ("written", "origin"),
    [
        (" HTTPS://Desk.Example.test:443/ ", URL),
        ("https://bücher.test:8443", "https://xn--bcher-kva.test:8443"),
        ("https://[::1]:8443", "https://[::1]:8443"),
        ("", None),
    ],
)
def test_the_public_address_is_spelled_as_a_browser_does(written, origin):
    assert TypeAdapter(PublicUrl).validate_python(written) == origin


@pytest.mark.parametrize(
    "written", [HOST, "https://", f"{URL}/covey", f"{URL}:99999", f"{URL}?a", f"https://me@{HOST}", "https://*.test"]
)
def test_an_address_that_is_no_https_origin_is_refused(written):
    with pytest.raises(ValidationError):
        TypeAdapter(PublicUrl).validate_python(written)
