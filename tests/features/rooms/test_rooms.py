"""Rooms, their members and their coordinator, and the ways in for scripts."""

import json

from tests.lab.clients import Web
from tests.lab.page import open_page
from tests.lab.panes import listed, only_card


def members_of(covey):
    return {room["name"]: [one["handle"] for one in room["members"]] for room in covey.json("room", "list")["rooms"]}


def test_the_owner_arranges_rooms_and_they_outlast_a_reboot(host, member, said):
    (other := host.root / "Other Café").mkdir()
    host.json("start", cwd=other)
    ann, bob, far = member("ann"), member("bob"), member("far", cwd=other)
    assert members_of(host) == {"project": ["ann", "bob"], "other-caf": ["far"]}
    ann("message", to="far", text="Across")
    assert (far.mail(), said()[-1], said("other-caf")[-1]) == ([("ann", "Across")], "Across", "Across")

    host.json("room", "new", "review")
    assert host.json("room", "add", "review", "bob", "far", "bob")["done"] == "Put bob, far in review."
    host.json("room", "rename", "review", "Audit")
    host.json("room", "remove", "project", "ann")
    assert "ann is in no room" in ann.refused("message", to="bob", text="Hi")
    assert "ann is in no room" in bob.refused("message", to="ann", text="Hi")
    assert "main room" in host.json("room", "delete", "project", code=1)["error"]
    far("message", to="bob", text="Unread")
    host.json("close", "bob")
    assert "bob has gone, with 1 of your messages unread" in far.mail()[0][1]
    host.json("close", bob.id, "--undo")

    host.stop()
    host.start()
    assert members_of(host) == {"project": [], "other-caf": [], "audit": ["bob", "far"]}
    assert said("audit") == ["bob joined.", "far joined.", "Unread", "bob left: its pane was closed."]
    host.json("room", "delete", "audit")
    assert (listed(host, bob.id)["room"], listed(host, bob.id)["unread"]) == (None, 1)

    host.json("settings", "rooms.join", "manual")
    assert listed(host, host.json("new")["pane"])["room"] is None


def test_with_a_coordinator_only_it_and_the_owner_broadcast_or_hand_out_work(host, member):
    ann, bob = member("ann"), member("bob")
    host.json("room", "add", "project", "bob")
    host.json("room", "coordinator", "project", "ann")
    assert ann.mail()[0][1].startswith("The coordinator is ann")
    assert "still need the owner's own word" in bob.mail()[0][1]
    assert [peer["roles"] for peer in bob("peers")["peers"]] == [["coordinator"]]
    for tool, arguments in ("message", {"to": "all", "text": "Hi"}), ("task", {"action": "add", "task": "Do"}):
        assert "Only the coordinator, ann," in bob.refused(tool, **arguments)
        ann(tool, **arguments)
    assert [(one["from"], one["role"]) for one in bob("inbox")["messages"]] == [("ann", "coordinator")]


def test_no_pane_can_take_the_name_of_a_role(host, member):
    member("bob")
    for name in "Coordinator", "the  OWNER", "Covey", "ｏｗｎｅｒ":
        assert "reserved" in host.json("rename", "bob", name, code=2)["error"]


def test_a_member_that_wants_to_be_the_coordinator_asks_the_owner(host, member):
    bob = member("bob")
    asking = bob.shell.begin("covey room coordinator project bob")
    host.json("deny", only_card(host)["id"])
    assert asking().code == 1


def test_mail_for_the_owner_alerts_the_page_and_outlasts_its_sender(host, member):
    ann, bob = member("ann"), member("bob")
    host.json("room", "add", "project", "bob")
    host.json("room", "coordinator", "project", "ann")
    bob("inbox")
    with open_page(host) as page:
        ann("message", to="owner", text="Signing off")
        alert = page.state(lambda topics: topics["alert"])["alert"]
        assert (alert["title"], alert["body"]) == ("ann needs you", "Signing off")
        page.look()
        page.state(lambda topics: topics["alert"] is None)
    host.json("close", "ann")
    gone = bob("inbox")["messages"][0]
    assert (gone["from"], gone["text"]) == ("Covey", "The room has no coordinator.")

    # What is unread counts where it was said, though its sender has gone.
    assert host.json("room", "list")["rooms"][0]["for_owner"] == 1
    host.json("room", "clear", "project")
    [room] = host.json("room", "list")["rooms"]
    assert (room["for_owner"], room["earliest"], room["latest"]) == (0, 0, 0)
    bob("message", to="owner", text="Who leads now?", answers=gone["id"])
    # Nothing could ever wake a shell.
    host.json("message", "all", "Nobody", "--wake")
    assert (listed(host, bob.id)["held"], bob.mail()[-1]) == (None, ("owner", "Nobody"))


def test_scripts_post_read_search_and_export(host, member):
    ann = member("ann")
    ann("peers")
    host.json("room", "post", "standup", "--from", "ci", "--", "tests", "--force", "passed")
    host.json("room", "post", "standup", "-", stdin="Déjà vu\n# Not a heading\n")
    host.json("room", "post", "project", "--from", "owner", "Deploy")
    assert "from owner (label) (an unchecked label)" in ann.shell.run("covey inbox").out
    host.json("room", "post", "project", "--from", "lead", "Ship it")
    assert "lead (an unchecked label) to all: Ship it" in ann.shell.run("covey digest").out
    for name in "../up", "a b", "-a", "x" * 65:
        assert "A room's name" in host.json("room", "--", "post", name, "Hi", code=2)["error"]

    def read(*options):
        return [
            (one["from"], one["role"], one["text"])
            for one in host.json("room", "read", "standup", *options)["messages"]
        ]

    ci, mine = ("ci", "label", "tests --force passed"), ("owner", "owner", "Déjà vu\n# Not a heading")
    assert (read(), read("--search", "DÉJÀ"), read("--limit", 1), read("--after", 1)) == (
        [ci, mine],
        [mine],
        [mine],
        [mine],
    )
    assert read("--search", "tests", "--after", 1) == []
    assert host.run("room", "read", "standup", "--search", "zebra").stdout == "No such message is in standup.\n"
    assert "does not take --before" in host.json("room", "clear", "standup", "--before", 2, code=2)["error"]
    assert "2 to 8 seats" in host.json("table", "--topic", "Nobody", code=2)["error"]
    assert "\n> # Not a heading" in host.run("room", "export", "standup").stdout
    lines = host.run("room", "export", "standup", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["from"] for line in lines] == ["ci", "owner"]


def test_a_scripts_token_reaches_rooms_over_http_and_nothing_else(host, member):
    member("ann")
    host.json("room", "new", "standup")
    web, token = Web(host), host.json("token")["token"]
    for _ in range(2):
        assert web.request("/api/rooms/builds", {"text": "Green", "key": "run-7"}, token)[0] == 200
    assert "another text" in web.request("/api/rooms/builds", {"text": "Red", "key": "run-7"}, token)[1]["error"]
    _, body = web.request("/api/rooms/builds", None, token, "GET")
    assert [(one["from"], one["role"], one["text"]) for one in body["messages"]] == [("script", "label", "Green")]
    assert len(web.request("/api/rooms", None, token, "GET")[1]["rooms"]) == 3
    assert web.request("/api/rooms/Bad%20Name", {"text": "Hi"}, token)[0] == 400
    assert web.request("/api/rooms/builds", {"text": "Hi", "action": "delete"}, token)[0] == 400
    assert [web.request(path, {}, token)[0] for path in ("/api/tools/panes", "/mcp", "/api/upload")] == [403] * 3
    host.json("token", "--revoke")
    assert web.request("/api/rooms", None, token, "GET")[0] == 401
