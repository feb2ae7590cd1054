"""A page is sent each topic once, and then only what changes, in time for the commands that refer to it."""

import asyncio
import json
import os
from pathlib import Path
from types import SimpleNamespace

from covey.agents.launch import executables
from covey.api.feature import Feature, Features
from covey.api.page_commands import PageCommands, ShowNotice
from covey.api.services import Services
from covey.api.topic_values import TopicValues
from covey.api.topics import Source, Topic
from covey.base.errors import StorageError
from covey.base.signals import Signal
from covey.features.connect.topics import AGENTS
from covey.features.panes.topics import PANES
from covey.features.registry import FEATURES
from covey.features.settings.topics import SETTINGS
from covey.features.worktrees.topics import GIT
from covey.git import discovery
from covey.server.page.feed import Feed
from covey.server.page.state import StateSender, Subscription
from tests.lab.callers import Device
from tests.lab.clients import Web
from tests.lab.files import write
from tests.lab.inside import run_inside
from tests.lab.page import open_page
from tests.lab.panes import Shell


def until_marker(host, page):
    """Return the state messages that a page has still to read, up to a notice that is sent now."""

    async def send_marker():
        # Not by `notify`, which would also keep it among the needs.
        host.services[PageCommands].sent.emit(ShowNotice(type="notice", text="marker", sender=None, pane=None))

    host.settled()
    host.wait_for(send_marker())
    messages = []
    page.next("notice", lambda message: message["text"] == "marker", seen=messages)
    return [message for message in messages if message["type"] == "state"]


def changes(host, page):
    messages = until_marker(host, page)
    return {name for one in messages for name in one["topics"]}, {name for one in messages for name in one["stale"]}


def test_the_first_message_has_every_topic_and_a_later_one_only_what_changed(host):
    shell = Shell(host)
    with open_page(host) as page:
        first = page.next("state")
        assert set(first["topics"]) == {topic.name for topic in FEATURES.topics if isinstance(topic, Topic)}
        assert first["stale"] == []
        until_marker(host, page)
        assert changes(host, page) == (set(), set())

        host.json("rename", shell.id, "builder")
        assert changes(host, page)[0] == {"panes", "rooms"}
        host.json("note", "port", "8000")
        assert changes(host, page) == (set(), {"board"})
        host.json("policy", "set", "read", "ask")
        assert "policy" in changes(host, page)[1]


def test_only_a_page_that_follows_the_activity_is_told_of_it(host):
    shell = Shell(host)
    with open_page(host) as page:
        for on in False, True, False:
            page.socket.send(json.dumps({"type": "follow-activity", "on": on}))
            until_marker(host, page)
            shell.run("covey status")
            assert ("activity" in changes(host, page)[1]) == on


def test_a_device_is_told_of_a_stale_topic_only_with_its_right(host):
    device = Device(Web(host), "phone", "rooms")
    with device.page() as page:
        page.state()
        host.json("policy", "set", "read", "ask")
        host.json("note", "port", "8000")
        assert page.next("state", lambda message: message["stale"])["stale"] == ["board"]


def test_an_open_page_keeps_up_with_one_that_has_just_connected(host):
    """A topic whose declaration lacks a signal would fall behind."""
    write(host.folder, {".git/HEAD": "ref: refs/heads/main\n", "a.txt": "a", "inner/b.txt": "b"})
    host.install("claude")
    steps = [
        "new --name one",
        "new --name two --split right",
        "rename one first",
        "open a.txt",
        "tab new",
        "move two --beside first --split down",
        "room new aside",
        "room add aside two",
        "message two Hello",
        "room rename aside other",
        "room delete other",
        "workspace new inner",
        "workspace rename inner renamed",
        "settings app.font_size 17",
        "isolate off",
        "close two",
        "close two --undo",
        "new --agent claude --name writer",
        "prompt writer Hello --no-wait",
        "close writer",
        "workspace close renamed",
    ]
    with open_page(host) as page:
        for step in steps:
            host.json(*step.split())
            until_marker(host, page)
            kept = page.topics
            with open_page(host) as fresh:
                assert fresh.state() == kept, step


def test_a_topic_is_read_only_after_its_signal_and_serialised_once_for_all_pages(host, monkeypatch):
    shell = Shell(host)
    serialised = []
    to_json = Topic.to_json
    monkeypatch.setattr(Topic, "to_json", lambda topic, value: serialised.append(topic) or to_json(topic, value))
    with open_page(host) as first, open_page(host) as second:
        until_marker(host, first)
        serialised.clear()
        host.json("rename", shell.id, "builder")
        for page in first, second:
            page.state(lambda topics: topics["panes"][0]["name"] == "builder")
        assert (serialised.count(PANES), serialised.count(SETTINGS)) == (1, 0)
    serialised.clear()
    host.json("rename", shell.id, "unwatched")
    host.settled()
    assert serialised == []


async def test_a_slow_page_gets_one_state_with_the_latest_values_before_its_commands():
    sent = []

    class Socket:
        async def send_text(self, text):
            sent.append(json.loads(text))

    feed = Feed(Socket())
    feed.send_topic("home", '"old"')
    feed.send_command('{"type":"action"}')
    feed.send_stale("board")
    feed.send_topic("home", '"new"')
    feed.send_topic("panes", "[]")
    sending = asyncio.create_task(feed.run())
    await asyncio.sleep(0)
    sending.cancel()
    assert sent == [{"type": "state", "topics": {"home": "new", "panes": []}, "stale": ["board"]}, {"type": "action"}]


async def test_a_topic_that_cannot_be_read_holds_up_no_other(caplog):
    changed = Signal()
    sent = []

    def unreadable():
        raise StorageError("Its table is damaged.")

    def broken() -> Source[int]:
        return Source(unreadable, [changed])

    def sound() -> Source[int]:
        return Source(lambda: len(sent), [changed])

    linked = SimpleNamespace(topics_changed=Signal())
    features = Features(Feature(topics=[Topic("broken", broken), Topic("sound", sound)]))
    sender = StateSender(TopicValues(Services(), features, linked), linked)
    await sender.subscribe(Subscription(SimpleNamespace(send_topic=lambda *topic: sent.append(topic)), None))
    changed.emit()
    sender.flush()
    assert sent == [("sound", "0"), ("sound", "1")]
    assert "`broken`" in caplog.text
    caplog.clear()


def test_a_command_comes_after_the_state_that_has_its_pane(host):
    write(host.folder, {"a.txt": "a"})
    with open_page(host) as page:
        page.state()
        opened = host.json("open", "a.txt")["pane"]
        page.next("show", lambda command: command["pane"] == opened)
        assert [pane["pane"] for pane in page.topics["panes"]] == [opened]


def test_panes_answers_with_the_discovery_and_an_open_page_follows(host):
    Shell(host)
    with open_page(host) as page:
        for branch in "main", "other":
            write(host.folder, {".git/HEAD": f"ref: refs/heads/{branch}\n"})
            assert host.json("panes")["panes"][0]["branch"] == branch
            until_marker(host, page)
            assert (page.topics["panes"][0]["branch"], page.topics["git"][0]["places"][0]["branch"]) == (branch, branch)


async def a_mount_stalls(host):
    """Each look into one folder, and each search of the PATH, opens a FIFO that has no writer."""
    root = Path(host.folder)
    write(root, {".git/HEAD": "ref: refs/heads/main\n", "mount/a.txt": "a"})
    os.mkfifo(root / "fifo")
    for folder in root, root / "mount":
        await host.call("new", cwd=str(folder), command=["cat"])
    checkout_of = discovery.checkout_of

    def stall(*arguments):
        (root / "fifo").read_text()

    discovery.checkout_of = lambda folder: stall() if folder.endswith("mount") else checkout_of(folder)
    executables.find = stall

    values = host.services[TopicValues]
    await values.prepare()
    assert [pane.branch for pane in values.shown(PANES).value] == ["main", None]
    assert values.shown(GIT).value[0].places[0].branch == "main"
    assert values.shown(AGENTS).value
    write(root, {".git/HEAD": "ref: refs/heads/other\n"})
    assert [pane["branch"] for pane in (await host.call("panes"))["panes"]] == ["other", None]


def test_a_stalled_mount_freezes_neither_the_page_nor_the_list_of_panes(stopped_covey):
    run_inside(stopped_covey, a_mount_stalls)
