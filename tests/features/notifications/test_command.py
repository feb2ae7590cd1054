"""`notifications.command`: who can set it, and what its program is given."""

import asyncio
import json
import sys

import pytest

from covey.base.subprocesses import Captured
from covey.features.notifications import command
from covey.store.database import Database
from tests.lab.events import events
from tests.lab.panes import Shell, agent_without_a_box, only_card, report
from tests.lab.waiting import eventually

WRITER = """
import json, os, sys
variables = {name: value for name, value in os.environ.items() if name.startswith("COVEY_EVENT_")}
with open(sys.argv[1], "a") as file:
    print(json.dumps({"event": json.load(sys.stdin), "argv": sys.argv[2:], **variables}), file=file)
"""
HOSTILE = "$(touch hacked) `touch hacked`; touch hacked"


@pytest.fixture
def runs(monkeypatch):
    """The events that the program has been run for in an in-process host. It takes ten seconds."""
    found = []

    async def capture(argv, env, seconds, stderr, *, stdin, tail):
        found.append(json.loads(stdin))
        await asyncio.sleep(10)
        return None if argv == ["hangs"] else Captured(0, b"", b"")

    monkeypatch.setattr(command, "capture", capture)
    return found


def complaints(covey):
    return [need["detail"] for need in covey.json("needs")["needs"] if need["title"] == "notifications.command"]


def test_the_program_gets_each_event_as_data_and_its_failure_is_a_notice(covey):
    told = covey.root / "told"

    def given(count):
        lines = told.read_text().splitlines() if told.exists() else []
        return len(lines) == count and json.loads(lines[-1])

    covey.json("settings", "notifications.command", json.dumps([sys.executable, "-c", WRITER, str(told), "$HOME"]))
    covey.json("notify", HOSTILE)
    assert eventually(lambda: given(1)) == {
        "event": events(covey)[-1],
        "argv": ["$HOME"],
        "COVEY_EVENT_KIND": "notice",
        "COVEY_EVENT_PANE": "",
        "COVEY_EVENT_TITLE": "the owner",
        "COVEY_EVENT_TEXT": HOSTILE,
    }
    pane = covey.json("new", "--", "cat")["pane"]
    report(covey, pane, "state=blocked")
    event = eventually(lambda: given(2))["event"]
    assert (event["kind"], event["reason"], event["pane"]) == ("notification", "needs_input", pane)

    for argv in ["no-such-pager"], ["sh", "-c", "echo No route >&2; exit 7"]:
        before = complaints(covey)
        covey.json("settings", "notifications.command", json.dumps(argv))
        covey.json("notify", "Again")
        eventually(lambda before=before: complaints(covey) != before)
    assert complaints(covey) == [
        "no-such-pager cannot be run: No such file or directory.",
        "sh exited with code 7: No route",
    ]


def test_few_run_at_once_and_one_that_hangs_or_falls_behind_is_told_of_once(host, runs, monkeypatch):
    monkeypatch.setattr(command, "MAX_WAITING", 2)
    host.json("settings", "notifications.command", '["hangs"]')
    for number in range(8):
        host.json("notify", number)
    assert len(runs) == command.MAX_RUNNING
    host.advance(60)
    assert [event["text"] for event in runs] == list("012345")
    slow, hung = complaints(host)
    assert ("too slow" in slow, hung) == (True, "hangs was ended, as it had not finished after 30 s.")


def test_a_prompt_that_expires_is_a_notification(host, runs):
    host.json("settings", "notifications.command", '["pager"]')
    pane = agent_without_a_box(host)
    host.json("prompt", pane, "Later", "--no-wait")
    host.advance(3605)
    assert [(event["pane"], "expired" in event["text"]) for event in runs] == [(pane, True)]


def test_only_the_owner_can_set_it(host, runs):
    assert "Only the owner" in Shell(host).run("""covey settings notifications.command '["pager"]'""").out
    assert "as a list" in host.json("settings", "notifications.command", "pager --loud", code=2)["error"]
    config = host.home / "config.toml"
    config.write_text('[notifications]\nchime = true\ncommand = ["pager"]\n')
    assert '+notifications.command = ["pager"]' in only_card(host)["detail"]
    # Nor does an edit count as confirmed because it was made before the upgrade that brought the setting.
    confirmed = host.services[Database].fact("confirmed settings")
    del confirmed["guarded"]["notifications.command"]
    host.services[Database].set_fact("confirmed settings", confirmed)
    host.crash()
    host.json("notify", "Held")
    host.settled()
    in_force = host.json("settings")["settings"]["notifications"]
    assert (runs, in_force["command"], in_force["chime"]) == ([], [], True)
    host.json("deny", only_card(host)["id"])
    assert "pager" not in config.read_text()
    config.write_text('notifications.command = ["pager"]\n')
    host.json("approve", only_card(host)["id"])
    host.json("notify", "Told")
    assert [event["text"] for event in runs] == ["Told"]
