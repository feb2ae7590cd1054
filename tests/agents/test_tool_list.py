"""A change of policy reaches an agent that is already running."""

import json

import pytest

from tests.lab.agent_panes import start
from tests.lab.cells import SHIPPED_MODEL, cell
from tests.lab.waiting import eventually


@pytest.mark.parametrize("agent", ["codex", "pi"])
def test_an_agent_that_keeps_its_first_list_can_use_a_tool_once_it_is_turned_on(lab, agent):
    covey, model = lab.covey, lab.model
    covey.json("policy", "preset", "read-only")
    call = lab.agent(agent).mcp("note", {"key": "colour", "value": "red"})
    if agent == "codex":
        pane = start(lab, agent, "--", "--model", SHIPPED_MODEL)
        call = cell(call)
    else:
        pane = start(lab, agent)

    model.say(tool=call)
    covey.json("prompt", pane, "Note it")
    assert "The owner has turned `note` off" in model.requests[-1].tool_result
    assert "red" not in covey.run("note", "colour").stdout

    covey.json("policy", "preset", "default")
    model.say(tool=call)
    covey.json("prompt", pane, "Note it now")
    assert "red" in covey.run("note", "colour").stdout


def test_an_agent_that_follows_the_list_is_shown_only_what_is_on(lab):
    covey, model = lab.covey, lab.model
    covey.json("policy", "preset", "read-only")
    pane = start(lab, "claude")

    def knows(tool):
        covey.json("prompt", pane, "Look")
        return f"mcp__covey__{tool}" in json.dumps(model.requests[-1].body)

    eventually(lambda: knows("panes"))
    assert not knows("prompt")
    covey.json("policy", "preset", "default")
    eventually(lambda: knows("prompt"))
