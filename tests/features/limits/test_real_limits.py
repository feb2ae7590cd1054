"""Real agents, refused by the scripted model as their vendors refuse an account that has run out."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from covey.features.limits.going_on import GO_ON
from covey.home import DATABASE
from tests.lab.agent_panes import prompts_seen, start, subscribe, until_ready
from tests.lab.script import Quota, Step
from tests.lab.waiting import eventually


def refuse(lab, kind):
    """Refuse every request from now on, and return when the limit resets."""
    quota = Quota(kind, int(time.time()) + 7200)
    lab.model.respond = lambda request: Step(quota=quota)
    return quota.resets


def answer_again(lab):
    lab.model.respond = lambda request: Step("Back at work.")


def limit(lab):
    return next(iter(lab.covey.json("limits")["limits"]), {})


def reported(lab, agent):
    """Return the agent's limits that `usage` gives as wholly used, each with its reset."""
    limits = lab.covey.json("usage")["limits"]
    return [(one["name"], one["resets"]) for one in limits if (one["agent"], one["percent"]) == (agent, 100)]


def test_claude_is_held_until_its_reset_and_hands_its_work_to_pi_which_runs_out_too(lab):
    covey = lab.covey
    subscribe(lab)
    pane = start(lab, "claude")
    lab.model.say("The parser is begun.")
    covey.json("prompt", pane, "Write a parser")
    resets = refuse(lab, "window")
    assert "hit your" in covey.json("prompt", pane, "Add errors", code=1)["reason"]
    eventually(lambda: limit(lab).get("resets") == resets)
    eventually(lambda: reported(lab, "claude") == [("5 hours", resets)])
    held = covey.json("prompt", pane, "Test it", "--no-wait")
    assert held["reason"].startswith("Claude Code is at its usage limit until")
    eventually(lambda: stops(lab)[0]["by_itself"])

    answer_again(lab)
    turn = covey.json("switch", pane, "pi", "--handoff")["turn"]
    assert [covey.json("wait", "--turn", one)["reply"] for one in (turn, held["turn"])] == ["Back at work."] * 2
    brief, last = prompts_seen(lab)[-2:]
    assert ("> Agent: The parser is begun." in brief, "Add errors" in brief, last) == (True, True, "Test it")

    refuse(lab, "credit")
    covey.json("prompt", pane, "More", code=1)
    assert [(one["agent"], one["resets"]) for one in covey.json("limits")["limits"]][1] == ("pi", None)
    assert reported(lab, "pi") == [("usage", None)]


def stops(lab):
    with closing(sqlite3.connect(lab.covey.home / DATABASE)) as database:
        return json.loads(database.execute("SELECT value FROM facts WHERE name = 'limit stops'").fetchone()[0])


def test_claudes_rate_limit_for_each_minute_holds_no_account_and_its_turn_is_retried(lab):
    pane = start(lab, "claude")
    refuse(lab, "minute")
    assert "per minute" in lab.covey.json("prompt", pane, "Write a parser", code=1)["reason"]
    answer_again(lab)
    assert limit(lab) == {}
    assert lab.covey.json("prompt", pane, "--retry")["reply"] == "Back at work."


def test_codex_is_held_across_a_restart_and_goes_on_when_it_is_released(lab):
    covey = lab.covey
    covey.json("settings", "resume_after_limit", "true")
    pane = start(lab, "codex")
    resets = refuse(lab, "window")
    covey.json("prompt", pane, "Write a parser", code=1)
    eventually(lambda: limit(lab).get("resets") == resets)
    eventually(lambda: reported(lab, "codex") == [("5 hours", resets)])
    held = covey.json("prompt", pane, "Test it", "--no-wait")["turn"]
    covey.json("restart")
    until_ready(covey, pane)
    answer_again(lab)
    covey.json("limits", "--release", "codex")
    assert covey.json("wait", "--turn", held)["reply"] == "Back at work."
    assert [prompt[:20] for prompt in prompts_seen(lab)] == ["Write a parser", GO_ON[:20], "Test it"]

    # A headless task holds its account too, although its pane has closed by then.
    resets = refuse(lab, "window")
    task = "new", "--agent", "codex", "--once", "--prompt", "Write a parser"
    lab.covey.json("wait", "--turn", lab.covey.json(*task)["turn"], code=1)
    assert eventually(lambda: limit(lab))["resets"] == pytest.approx(resets, abs=60)
    assert "Codex is at its usage limit until" in lab.covey.json(*task, code=1)["error"]


def test_gemini_waits_at_its_dialog_which_covey_answers_after_the_limit(lab):
    covey = lab.covey
    covey.json("settings", "resume_after_limit", "true")
    pane = start(lab, "gemini")
    resets = refuse(lab, "window")
    turn = covey.json("prompt", pane, "Write a parser", "--no-wait")["turn"]
    assert eventually(lambda: limit(lab))["resets"] == pytest.approx(resets, abs=90)
    covey.run("wait", pane, "--quiet", 0.5, "--timeout", 2)
    answer_again(lab)
    covey.json("limits", "--release", "gemini")
    assert covey.json("wait", "--turn", turn)["reply"] == "Back at work."
