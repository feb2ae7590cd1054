"""A real agent leads helpers from a split to main, with only what its list of tools shows."""

from tests.lab.agent_panes import start
from tests.lab.clients import Web, rpc
from tests.lab.panes import Shell, only_card
from tests.lab.repos import POEM, project

PARTS = ("left", "right")


def test_a_lead_splits_waits_reads_and_lands_with_two_cards(lab):
    covey, model = lab.covey, lab.model
    repo = project(covey, {"poem.txt": POEM})
    lead = start(lab, "claude", "--name", "lead")
    helper = {"agent": "pi", "worktree": True, "base": "main"}
    # Each call follows the answer that gives the lead what it needs for that call.
    calls = [
        ("Split it", "agents", {}),
        ("Models of claude", "new", helper | {"name": "left", "prompt": "Write the left part"}),
        ("wait(turn=[2])", "new", helper | {"name": "right", "prompt": "Write the right part"}),
        ("wait(turn=[3])", "wait", {"turn": [2, 3]}),
        ("The right part is written.", "diff", {"worktree": "left", "against": "base"}),
        ("+left", "diff", {"worktree": "right", "against": "base"}),
        ("+right", "finish", {"name": list(PARTS), "remove": True}),
    ]
    steps = [model.say(tool=lab.claude.mcp(tool, arguments), when=after) for after, tool, arguments in calls]
    model.say("Both have landed.", when="merged")
    for part, then in zip(PARTS, ("git add . && git commit -qm Left", "true"), strict=True):
        work = lab.agent("pi").shell(f"echo {part} > {part} && {then} && echo wrote-{part}")
        model.say(tool=work, when=f"Write the {part} part")
        model.say(f"The {part} part is written.", when=f"wrote-{part}")

    turn = covey.json("prompt", lead, "Split it", "--no-wait")["turn"]
    assert steps[1].seen.wait(30)
    covey.json("approve", only_card(covey)["id"], "--helpers")
    assert steps[-1].seen.wait(60)
    covey.json("approve", only_card(covey)["id"])
    assert covey.json("wait", "--turn", turn)["reply"] == "Both have landed."

    assert [repo.read(part) for part in PARTS] == ["left\n", "right\n"]
    assert [pane["handle"] for pane in covey.json("panes")["panes"]] == ["lead"]
    assert [entry["tool"] for entry in covey.json("activity", "--only", "asked")["activity"]] == ["new", "finish"]

    # Claude Code shows its model the instructions and the tools' names, and loads a schema when asked to.
    assert "To split work" in str(steps[-1].request.body)
    web, token = Web(covey), Shell(covey).token
    tools = web.request("/mcp", rpc("tools/list"), token, **web.mcp_session(token))[1]["result"]["tools"]
    shown = {tool["name"]: tool["inputSchema"]["properties"] for tool in tools}
    for _, tool, arguments in calls:
        for name, value in arguments.items():
            assert shown[tool][name]["type"] == {str: "string", bool: "boolean", list: "array"}[type(value)]
