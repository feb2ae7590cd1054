"""Starting, saving and interrupting several agents at once."""

from tests.lab.agent_panes import prompts_seen, review_hooks, start, until_ready
from tests.lab.model import Step
from tests.lab.waiting import eventually


def test_a_team_is_started_with_its_task_and_models_then_saved_and_started_again(lab):
    covey = lab.covey
    lab.model.respond = lambda request: Step(f"I am {request.body['model']}.")
    members = ["2 claude --model claude-sonnet-4-5", "codex --model other-model", "shell"]
    assert covey.json("team", "start", "crew", "--prompt", "Who are you", "--", *members)["panes"] == [1, 2, 3, 4]
    review_hooks(covey, 3)
    replies = [covey.json("wait", "--turn", turn)["reply"] for turn in (1, 2, 3)]
    assert replies == ["I am claude-sonnet-4-5."] * 2 + ["I am other-model."]
    assert [pane["last_answer"] for pane in covey.json("panes")["panes"]] == [*replies, None]

    covey.json("team", "save", "crew")
    covey.stop()
    covey.start()
    until_ready(covey, 3)
    assert covey.json("prompt", 3, "And now")["reply"] == "I am other-model."
    assert prompts_seen(lab).count("Who are you") == 3
    assert covey.run("team", "list").stdout == f"crew  {members[0]}, 1 {members[1]}\n"
    assert covey.json("team", "start", "crew")["panes"] == [5, 6, 7]
    covey.json("team", "remove", "crew")
    assert "There is no team" in covey.json("team", "start", "crew", code=1)["error"]


def test_a_team_with_a_missing_agent_starts_nothing(host):
    assert "npm install" in host.json("team", "start", "crew", "shell", "claude", code=1)["error"]
    assert "cannot be split" in host.json("team", "save", "crew", "claude 'open", code=2)["error"]
    assert "no agents to save" in host.json("team", "save", "crew", code=1)["error"]
    assert host.json("workspaces")["workspaces"][0]["tabs"] == []


def test_one_command_interrupts_every_agent_and_empties_their_queues(lab):
    covey, panes = lab.covey, [start(lab, "claude"), start(lab, "codex")]
    lab.model.respond = lambda request: Step("Still thinking.\n\n", hold="after")
    turns = [covey.json("prompt", pane, text, "--no-wait")["turn"] for pane in panes for text in ("First", "Second")]
    for pane in panes:
        covey.json("wait", pane, "--text", "Still thinking")
    assert covey.json("interrupt")["done"] == "Agents interrupted: 2. Queued prompts cancelled: 2."
    statuses = [covey.json("wait", "--turn", turn, code=1)["status"] for turn in turns]
    assert statuses == ["interrupted", "cancelled"] * 2
    eventually(lambda: {pane["state"] for pane in covey.json("panes")["panes"]} == {"idle"})
