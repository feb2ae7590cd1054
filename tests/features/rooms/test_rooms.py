"""Rooms, their members and their coordinator, and the ways in for scripts."""

import json

from tests.lab.clients import Web
from tests.lab.page import open_page
from tests.lab.panes import listed, only_card


def members_of(covey):
    return {room["name"]: [one["handle"] for one in room["members"]] for room in covey.json("room", "list")["rooms"]}


def test_the_owner_arranges_rooms_and_they_outlast_a_reboot(covey, member, said):
    (other := covey.root / "Other Café").mkdir()
    covey.json("start", cwd=other)
    ann, bob, far = member("ann"), member("bob"), member("far", cwd=other)
    assert members_of(covey) == {"project": ["ann", "bob"], "other-caf": ["far"]}
    ann("message", to="far", text="Across")
    assert (far.mail(), said()[-1], said("other-caf")[-1]) == ([("ann", "Across")], "Across", "Across")

    covey.json("room", "new", "review")
    assert covey.json("room", "add", "review", "bob", "far", "bob")["done"] == "Put bob, far in review."
    covey.json("room", "rename", "review", "Audit")
    covey.json("room", "remove", "project", "ann")
    assert "ann is in no room" in ann.refused("message", to="bob", text="Hi")
    assert "ann is in no room" in bob.refused("message", to="ann", text="Hi")
    assert "main room" in covey.json("room", "delete", "project", code=1)["error"]
    far("message", to="bob", text="Unread")
    covey.json("close", "bob")
    assert "bob has gone, with 1 of your messages unread" in far.mail()[0][1]
    covey.json("close", bob.id, "--undo")

    covey.stop()
    covey.start()
    assert members_of(covey) == {"project": [], "other-caf": [], "audit": ["bob", "far"]}
    assert said("audit") == ["bob joined.", "far joined.", "Unread", "bob left: its pane was closed."]
    covey.json("room", "delete", "audit")
    assert (listed(covey, bob.id)["room"], listed(covey, bob.id)["unread"]) == (None, 1)

    covey.json("settings", "rooms.join", "manual")
    assert listed(covey, covey.json("new")["pane"])["room"] is None


def test_with_a_coordinator_only_it_and_the_owner_broadcast_or_hand_out_work(covey, member):
    ann, bob = member("ann"), member("bob")
    covey.json("room", "add", "project", "bob")
    covey.json("room", "coordinator", "project", "ann")
    assert ann.mail()[0][1].startswith("The coordinator is ann")
    assert "still need the owner's own word" in bob.mail()[0][1]
    assert [peer["roles"] for peer in bob("peers")["peers"]] == [["coordinator"]]
    for tool, arguments in ("message", {"to": "all", "text": "Hi"}), ("task", {"action": "add", "task": "Do"}):
        assert "Only the coordinator, ann," in bob.refused(tool, **arguments)
        ann(tool, **arguments)
    assert [(one["from"], one["role"]) for one in bob("inbox")["messages"]] == [("ann", "coordinator")]
    for name in "Coordinator", "the  OWNER", "Covey", "ｏｗｎｅｒ":
        assert "reserved" in covey.json("rename", "bob", name, code=2)["error"]

    asking = bob.shell.begin("covey room coordinator project bob")
    covey.json("deny", only_card(covey)["id"])
    assert asking().code == 1
    with open_page(covey) as page:
        ann("message", to="owner", text="Signing off")
        alert = page.state(lambda overview: overview["alert"])["alert"]
        assert (alert["title"], alert["body"]) == ("ann needs you", "Signing off")
        page.look()
        page.state(lambda overview: overview["alert"] is None)
    covey.json("close", "ann")
    gone = bob("inbox")["messages"][0]
    assert (gone["from"], gone["text"]) == ("Covey", "The room has no coordinator.")

    # What is unread counts where it was said, though its sender has gone.
    assert covey.json("room", "list")["rooms"][0]["for_owner"] == 1
    covey.json("room", "clear", "project")
    [room] = covey.json("room", "list")["rooms"]
    assert (room["for_owner"], room["earliest"], room["latest"]) == (0, 0, 0)
    bob("message", to="owner", text="Who leads now?", answers=gone["id"])
    # Nothing could ever wake a shell.
    covey.json("message", "all", "Nobody", "--wake")
    assert (listed(covey, bob.id)["held"], bob.mail()[-1]) == (None, ("owner", "Nobody"))


def test_scripts_post_read_search_and_export(covey, member):
    ann = member("ann")
    ann("peers")
    covey.json("room", "post", "standup", "--from", "ci", "--", "tests", "--force", "passed")
    covey.json("room", "post", "standup", "-", stdin="Déjà vu\n# Not a heading\n")
    covey.json("room", "post", "project", "--from", "owner", "Deploy")
    assert "from owner (label) (an unchecked label)" in ann.shell.run("covey inbox").out
    covey.json("room", "post", "project", "--from", "lead", "Ship it")
    assert "lead (an unchecked label) to all: Ship it" in ann.shell.run("covey digest").out
    for name in "../up", "a b", "-a", "x" * 65:
        assert "A room's name" in covey.json("room", "--", "post", name, "Hi", code=2)["error"]

    def read(*options):
        return [
            (one["from"], one["role"], one["text"])
            for one in covey.json("room", "read", "standup", *options)["messages"]
        ]

    ci, mine = ("ci", "label", "tests --force passed"), ("owner", "owner", "Déjà vu\n# Not a heading")
    assert (read(), read("--search", "DÉJÀ"), read("--limit", 1), read("--after", 1)) == (
        [ci, mine],
        [mine],
        [mine],
        [mine],
    )
    assert read("--search", "tests", "--after", 1) == []
    assert covey.run("room", "read", "standup", "--search", "zebra").stdout == "No such message is in standup.\n"
    assert "does not take before" in covey.json("room", "clear", "standup", "--before", 2, code=2)["error"]
    assert "2 to 8 seats" in covey.json("table", "--topic", "Nobody", code=2)["error"]
    assert "\n> # Not a heading" in covey.run("room", "export", "standup").stdout
    lines = covey.run("room", "export", "standup", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["from"] for line in lines] == ["ci", "owner"]

    web, token = Web(covey), covey.json("token")["token"]
    for _ in range(2):
        assert web.request("/api/rooms/builds", {"text": "Green", "key": "run-7"}, token)[0] == 200
    assert "another text" in web.request("/api/rooms/builds", {"text": "Red", "key": "run-7"}, token)[1]["error"]
    _, body = web.request("/api/rooms/builds", None, token, "GET")
    assert [(one["from"], one["role"], one["text"]) for one in body["messages"]] == [("script", "label", "Green")]
    assert len(web.request("/api/rooms", None, token, "GET")[1]["rooms"]) == 3
    assert web.request("/api/rooms/Bad%20Name", {"text": "Hi"}, token)[0] == 400
    assert web.request("/api/rooms/builds", {"text": "Hi", "action": "delete"}, token)[0] == 400
    assert [web.request(path, {}, token)[0] for path in ("/api/tools/panes", "/mcp", "/api/upload")] == [403] * 3
    covey.json("token", "--revoke")
    assert web.request("/api/rooms", None, token, "GET")[0] == 401
