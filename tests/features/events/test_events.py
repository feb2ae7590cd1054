"""What `events` prints, and to whom."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from covey.base.errors import StorageError
from covey.features.events import log as event_log
from covey.features.events.event import Event
from covey.features.events.log import EventLog
from covey.features.notifications.events import Notice
from covey.features.registry import FEATURES
from covey.store.database import Database
from tests.lab.coders import Coder, install_coder, prompted_coder
from tests.lab.events import events, fields_of, parsed
from tests.lab.panes import Shell, only_card

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def host(stopped_host):
    install_coder(stopped_host)
    stopped_host.json("start")
    return stopped_host


def record_notices(host, count):
    async def record():
        for number in range(count):
            host.services[EventLog].record(Notice(title="test", text=str(number)))

    host.wait_for(record())


def test_a_turn_is_told_from_its_pane_opening_to_its_closing(host):
    coder = prompted_coder(host)
    host.json("prompt", coder.id, f"Use {SECRET} " + "x" * 600, "--timeout", 0, code=4)
    coder.take()
    coder.end(answer="Used\u2028it")
    host.settled()
    host.json("close", coder.id)
    found = events(host)
    assert [event["id"] for event in found] == list(range(1, len(found) + 1))
    assert {event["pane"] for event in found} == {coder.id}
    assert (found[0]["kind"], found[-1]["kind"]) == ("pane.opened", "pane.closed")
    states = fields_of(events(host, "--kind", "pane.state"), "before", "state")
    assert states[-2:] == [("idle", "working"), ("working", "idle")]
    added, ended = events(host, "--kind", "turn")
    assert re.fullmatch(r"Use \[redacted\] x{400,500}…", added["text"])
    assert fields_of([ended], "kind", "turn", "status", "reply") == [("turn.ended", 1, "answered", "Used\u2028it")]
    assert (
        events(host, "--after", found[-2]["id"]) == events(host, f"--after={found[-2]['id']}", "--json") == found[-1:]
    )


def test_cards_mail_tasks_and_notices_have_their_events(host):
    shell = Shell(host)
    finish = shell.begin("covey new")
    host.json("deny", card := only_card(host)["id"])
    finish()
    host.json("task", "add", "Build")
    shell.run("covey task claim 1; covey task done 1; covey message owner Hello; covey notify Built")
    host.json("task", "remove", 1)
    found = events(host, "--kind", "card,task,mail,notice")
    assert fields_of(found, "kind", "pane", "approval", "task", "status") == [
        ("card.raised", shell.id, card, None, None),
        ("card.ended", shell.id, card, None, "denied"),
        ("task.added", None, None, 1, "open"),
        ("task.changed", shell.id, None, 1, "claimed"),
        ("task.changed", shell.id, None, 1, "done"),
        ("mail.sent", shell.id, None, None, None),
        ("notice", shell.id, None, None, None),
        ("task.removed", None, None, 1, None),
    ]
    assert "the kinds are card.ended, " in host.json("events", "--kind", "nonsense", code=2)["error"]


def test_the_next_host_repeats_nothing_and_says_what_became_of_what_stood(host):
    coder, shell = Coder(host), Shell(host)
    coder.begin()
    shell.begin("covey new")
    card = only_card(host)["id"]
    host.settled()
    before = events(host)
    host.crash()
    host.settled()
    after = events(host)
    assert after[: len(before)] == before
    news = [event for event in after[len(before) :] if event["kind"] != "notification"]
    assert fields_of(news, "kind", "approval", "status") == [("card.ended", card, "withdrawn")]


def test_an_agent_sees_its_workspace_its_rooms_tasks_and_its_own_mail_and_cards(host):
    (other := host.root / "other").mkdir()
    host.json("start", cwd=other)
    outsider, sender, reader, bystander = Shell(host, cwd=other), Shell(host), Shell(host), Shell(host)
    sender.run(f"covey message {reader.id} Private; covey task add Build; covey notify Built")
    sender.begin("covey new")

    def seen(shell, words=""):
        found = parsed(shell.run(f"covey events {words}").out)
        return {event["kind"] for event in found if not event["kind"].startswith("pane.")}, {
            event["pane"] for event in found if event["kind"] == "pane.opened"
        }

    here = {sender.id, reader.id, bystander.id}
    assert seen(sender) == ({"mail.sent", "task.added", "card.raised"}, here)
    assert seen(reader) == ({"mail.sent", "task.added"}, here)
    assert seen(bystander) == ({"task.added"}, here)
    assert seen(outsider) == (set(), {outsider.id})

    host.json("deny", "--all")
    record_notices(host, 500)
    finish = outsider.begin("covey events --all")
    host.json("approve", only_card(host)["id"])
    found = parsed(finish().out)
    assert {event["pane"] for event in found} == {*here, outsider.id}
    assert "Private" not in str(found)

    host.json("policy", "set", "inbox", "off")
    assert seen(reader) == ({"task.added"}, here)


def test_a_follower_that_loses_its_right_is_told_so_and_shown_no_more(host):
    shell = Shell(host)
    finish = shell.begin("covey events --follow")
    host.advance(200)
    first = Shell(host).id
    host.json("policy", "set", "events", "off")
    Shell(host)
    *lines, error = finish().out.splitlines()
    assert {event["pane"] for event in parsed("\n".join(lines))} == {first}
    assert error == "covey: The owner has turned `events` off."


def test_only_the_latest_are_kept_and_a_place_before_those_is_an_error(host, monkeypatch):
    monkeypatch.setattr(event_log, "KEPT", 300)
    record_notices(host, 1000)
    assert [event["id"] for event in events(host)] == list(range(701, 1001))
    assert events(host, "--after", 700) == events(host)
    assert "from 700 to 700 are no longer kept" in host.json("events", "--after", 699, code=1)["error"]
    assert "the latest on this machine is 1000" in host.json("events", "--after", 1001, code=1)["error"]


def test_an_id_that_was_shown_is_not_used_again_when_the_database_has_lost_it(host):
    record_notices(host, 10)
    assert len(events(host)) == 10
    host.services[Database].execute("DELETE FROM events WHERE id > 5")
    host.crash()
    record_notices(host, 1)
    assert [event["id"] for event in events(host, "--after", 10)] == [11]
    assert "no longer kept" in host.json("events", "--after", 5, code=1)["error"]


def test_what_is_rolled_back_has_no_event_and_a_full_disk_loses_none(host, monkeypatch):
    database = host.services[Database]

    async def roll_back():
        with pytest.raises(StorageError), database.transaction():
            host.services[EventLog].record(Notice(title="test", text="Never"))
            raise StorageError

    host.wait_for(roll_back())
    with monkeypatch.context() as full:
        full.setattr(database, "abandoned", True)
        record_notices(host, 2)
    host.advance(5)
    assert fields_of(events(host), "id", "text") == [(1, "0"), (2, "1")]


def test_a_kill_cannot_come_between_a_change_and_its_event(host, monkeypatch):
    coder, shell = prompted_coder(host), Shell(host)
    with monkeypatch.context() as dying:
        # Whatever is left for the loop's next turn is lost.
        dying.setattr(EventLog, "_store", lambda _: None)
        shell.run("covey task add Build; covey task claim 1; covey message owner Hello")
        host.json("prompt", coder.id, "Work", "--timeout", 0, code=4)
        coder.take()
        coder.end()
        host.crash()
    kinds = [event["kind"] for event in events(host, "--kind", "task,mail,turn")]
    assert kinds == ["task.added", "task.changed", "mail.sent", "turn.added", "turn.ended"]


def test_every_kind_names_a_tool_with_a_rule_and_is_in_the_docs_with_its_fields():
    rows = (Path(__file__).parents[3] / "docs/events.md").read_text().partition("## Events")[2].splitlines()
    for name, kind in Event.kinds.items():
        assert kind.tool in FEATURES.governed
        (row,) = (row for row in rows if row.startswith(f"| `{name}` |"))
        assert all(f"`{field.name}`" in row for field in fields(kind) if field.name != "pane"), name
