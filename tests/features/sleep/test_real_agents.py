"""Real agents sleep, and go on with their conversations."""

import json

import psutil
import pytest

from tests.lab.agent_panes import prompts_seen, start, with_agents
from tests.lab.clients import attached, crash
from tests.lab.host import running
from tests.lab.waiting import eventually


def view(covey):
    return covey.json("panes")["panes"][0]


def put_to_sleep(covey, pane):
    eventually(lambda: covey.json("explain", pane)["can_type"] and not view(covey)["prompts"])
    leader = psutil.Process(view(covey)["pid"])
    family = [leader, *leader.children(recursive=True)]
    # For a moment after a turn, it may still run a hook or count as being typed in.
    eventually(lambda: covey.run("sleep", pane).returncode == 0)
    assert not any(map(running, family))


@pytest.mark.timeout(240)
@with_agents("claude", "codex", "gemini")
def test_an_agent_sleeps_through_a_crash_and_wakes_for_keys_and_for_a_prompt(lab, agent):
    covey = lab.covey
    pane = start(lab, agent)
    eventually(lambda: "no record of a conversation" in covey.run("sleep", pane).stderr)
    lab.model.say("Noted: heron.", when="The word is heron")
    assert covey.json("prompt", pane, "The word is heron.")["reply"] == "Noted: heron."
    put_to_sleep(covey, pane)
    screen = covey.json("read", pane)["text"]
    crash(covey)
    assert (view(covey)["state"], view(covey)["asleep"]) == ("idle", True)
    assert "Noted: heron." in screen == covey.json("read", pane)["text"]
    assert "Noted: heron." in covey.run("transcript", pane).stdout

    typed = lab.model.say("Still heron.", when="Which word")
    with attached(covey, pane) as outer:
        outer.until(lambda: outer.screen.text().strip())
        assert "Noted: heron." in covey.json("read", pane, "--lines", 200)["text"]
        outer.type(b"Which word?\r")
        assert typed.seen.wait(90)
        outer.until(lambda: "Still heron." in outer.screen.text())
    assert "Noted: heron." in json.dumps(typed.request.body)

    put_to_sleep(covey, pane)
    prompted = lab.model.say("Heron again.", when="Once more")
    assert covey.json("prompt", pane, "Once more?")["reply"] == "Heron again."
    assert "Still heron." in json.dumps(prompted.request.body)
    assert sum("Which word?" in prompt for prompt in prompts_seen(lab)) == 1
