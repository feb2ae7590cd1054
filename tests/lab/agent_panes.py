"""What the person does in an agent's pane, for the tests that run real agents."""

import json
import os

import pytest

from covey.agents import transcripts
from covey.agents.transcripts.spending import spending_of
from tests.lab.waiting import eventually

each_agent = pytest.mark.parametrize("agent", ["claude", "codex"])
PINNED = ["claude", "codex", "gemini", "opencode", "qwen", "pi"]


def with_agents(*usual):
    """Run a test with the agents that it matters most for, or with EVERY_AGENT=1 with all six."""
    return pytest.mark.parametrize("agent", PINNED if os.environ.get("EVERY_AGENT") else usual)


def answer_dialog(covey, pane, *keys):
    """Agents ignore keys for a dialog's first moment."""
    covey.json("wait", pane, "--state", "blocked")
    covey.run("wait", pane, "--quiet", 0.5, "--timeout", 2)
    covey.json("key", pane, *keys)
    eventually(lambda: covey.json("explain", pane)["state"] != "blocked")


def review_hooks(covey, pane, trust=True):
    covey.json("wait", pane, "--text", "Hooks need review")
    answer_dialog(covey, pane, *["Down"] * (1 if trust else 2), "Enter")
    # The dialog's card goes a moment after the dialog.
    eventually(lambda: all(card["pane"] != pane for card in covey.json("approvals")["approvals"]))


def until_ready(covey, pane):
    eventually(lambda: covey.json("explain", pane)["can_type"], 90)


def start(lab, agent, *args, hooks=True):
    """Open an agent's pane, get past what a first start asks, and return its id."""
    pane = lab.covey.json("new", "--agent", agent, *args)["pane"]
    if agent == "codex":
        review_hooks(lab.covey, pane, hooks)
    until_ready(lab.covey, pane)
    return pane


def prompts_seen(lab):
    return [request.prompt for request in lab.model.requests if request.prompt is not None]


def check_spending(lab, agent):
    """The agent's only conversation has spent what the model reported: 10 tokens in and 5 out for each request."""

    def agrees():
        found = transcripts.load(agent).in_folder({"HOME": str(lab.covey.user_home)}, str(lab.covey.folder))
        totals = [(one.input, one.output, one.tokens) for one in map(spending_of, found) if one]
        requests = len(lab.model.requests)
        rows = lab.covey.json("usage", "--by", "agent", "--workspace", lab.covey.folder.name)["rows"]
        reported = [(row["name"], row["input"], row["output"]) for row in rows]
        expected = 10 * requests, 5 * requests
        return totals == [(*expected, 15 * requests)] and reported == [(agent, *expected)]

    eventually(agrees)


def set_for_claude(lab, **settings):
    file = lab.covey.user_home / ".claude/settings.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))
    return file


def add_claude_hook(lab, event, command):
    return set_for_claude(lab, hooks={event: [{"hooks": [{"type": "command", "command": command}]}]})


def subscribe(lab):
    """Give Claude a made-up subscription, without which it takes any 429 for a rate limit."""
    set_for_claude(lab, env={"ANTHROPIC_API_KEY": ""})
    login = {"accessToken": "made-up", "expiresAt": 4e12, "scopes": ["user:inference"], "subscriptionType": "max"}
    (lab.covey.user_home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": login}))
    state = lab.covey.user_home / ".claude.json"
    account = {"accountUuid": "made-up", "emailAddress": "person@example.com"}
    state.write_text(json.dumps(json.loads(state.read_text()) | {"oauthAccount": account}))
