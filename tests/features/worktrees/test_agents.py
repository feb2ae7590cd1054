"""Real agents in worktrees."""

from tests.lab.agent_panes import answer_dialog, prompts_seen, start, until_ready
from tests.lab.languages import provide
from tests.lab.model import Step
from tests.lab.panes import listed, only_card
from tests.lab.repos import POEM, Repo, project
from tests.lab.waiting import eventually

SUMS = "def double(n: int) -> int:\n    return n * 2\n\n\ndouble(2)\n"


def test_an_isolated_team_gets_its_task_its_review_notes_and_its_conflict(lab):
    covey = lab.covey
    lab.model.respond = lambda request: Step("Done.")
    team = ("team", "start", "crew", "claude", "shell", "--worktree", "--prompt", "Please fix the poem")
    assert "not in a git repository" in covey.json(*team, code=1)["error"]
    assert covey.json("panes")["panes"] == []
    repo = project(covey, {"poem.txt": POEM})
    agent, shell = covey.json(*team)["panes"]
    assert [listed(covey, pane)["branch"] for pane in (agent, shell)] == ["covey/fix-poem", "main"]
    assert covey.json("wait", "--turn", 1)["reply"] == "Done."
    tree = repo.at(listed(covey, agent)["cwd"])

    tree.edit("poem.txt", "line 3\n", "three \x1b[201~!\n")
    covey.json("review", "add", "poem.txt:3", "Use digits", "--worktree", "fix-poem")
    covey.json("wait", "--turn", covey.json("review", "send", "--worktree", "fix-poem")["turn"])
    assert "poem.txt:3\n> three ⟨U+001B⟩[201~!\nUse digits" in prompts_seen(lab)[-1]
    assert covey.json("review", "--worktree", "fix-poem")["notes"] == []

    repo.commit({"poem.txt": POEM.replace("line 3\n", "drei\n")})
    covey.json("wait", "--turn", covey.json("finish", "fix-poem", "--hand-over")["turn"])
    assert "conflicts with the branch main in these files:\n- poem.txt" in prompts_seen(lab)[-1]
    assert "changed nothing" in covey.json("finish", "fix-poem", "--follow", code=1)["done"]

    until_ready(covey, agent)
    sent = len(prompts_seen(lab))
    for code in 0, 1:
        covey.json("review", "add", "poem.txt:4", "And here", cwd=tree.path)
        answer = covey.json("review", "send", "--paste", cwd=tree.path, code=code)
    assert "has unsent text in its input box" in answer["error"]
    assert (len(covey.json("review", cwd=tree.path)["notes"]), len(prompts_seen(lab))) == (1, sent)
    covey.json("key", agent, "Enter")
    eventually(lambda: "poem.txt:4\n> line 4\nAnd here" in prompts_seen(lab)[-1])

    # A switch is isolated too, and an agent whose worktree has gone does not come back in the shared folder.
    covey.json("isolate", "on")
    covey.json("switch", shell, "claude")
    assert listed(covey, shell)["branch"].startswith("covey/")
    covey.json("worktree", "remove", "fix-poem", "--force", "--close")
    covey.json("close", agent, "--undo")
    assert (listed(covey, agent)["cwd"], listed(covey, agent)["agent"]) == (str(repo.path), None)


def test_an_agent_keeps_its_task_past_the_question_of_trust_and_uses_the_tools_for_code(lab):
    covey = lab.covey
    lab.model.respond = lambda request: Step("Done.")
    repo = Repo.make(covey.root / "unknown", covey.user_home, {"poem.txt": POEM, "sums.py": SUMS})
    covey.json("start", cwd=repo.path)
    opened = covey.json("new", "--agent", "claude", "--worktree", "--prompt", "Fix the poem", cwd=repo.path)
    covey.json("wait", opened["pane"], "--state", "blocked")
    assert (listed(covey, opened["pane"])["reason"], prompts_seen(lab)) == ("trust", [])
    answer_dialog(covey, opened["pane"], "Down", "Enter")
    assert covey.json("wait", "--turn", opened["turn"])["reply"] == "Done."
    assert prompts_seen(lab) == ["Fix the poem"]
    # The card for the question of trust goes a moment after its dialog.
    eventually(lambda: not covey.json("approvals")["approvals"])

    provide(covey, "ty")
    calls = [
        ("lsp", {"operation": "references", "file": "sums.py:double"}),
        ("lsp_rename", {"file": "sums.py:double", "new_name": "twice"}),
        ("worktree", {"action": "new", "name": "spare"}),
        ("worktree", {"action": "conflicts"}),
    ]
    steps = [*(lab.model.say(tool=lab.agent("claude").mcp(*call)) for call in calls), lab.model.say("Renamed.")]
    repo.edit("sums.py", "double(2)", "double(3)")
    turn = covey.json("prompt", opened["pane"], "Rename it", "--no-wait")["turn"]
    for shown in "+twice(2)", "make a worktree named spare":
        card = only_card(covey)
        assert shown in card["sentence"] + card["detail"]
        covey.json("approve", card["id"])
    assert covey.json("wait", "--turn", turn)["reply"] == "Renamed."
    references, renamed, made, conflicts = (step.request.tool_result for step in steps[1:])
    assert "sums.py:1:5: def double(n: int) -> int:\nsums.py:5:1: double(2)" in references
    assert "Renamed double to twice at 2 places in 1 file" in renamed
    assert "on the branch covey/spare" in made
    assert "fix-poem and main: sums.py" in conflicts
    assert repo.at(opened["cwd"]).read("sums.py") == SUMS.replace("double", "twice")


def test_an_agent_finishes_its_own_worktree_in_mid_turn_once_the_owner_agrees(lab):
    covey = lab.covey
    repo = project(covey, {"poem.txt": POEM})
    pane = start(lab, "claude", "--worktree")
    tree = repo.at(listed(covey, pane)["cwd"])
    tree.edit("poem.txt", "line 3\n", "three\n")
    before = repo.git("rev-parse", "main")
    lab.model.say(tool=lab.claude.mcp("finish", {"name": tree.path.name, "check": "grep three poem.txt"}))
    last = lab.model.say("Merged.")
    turn = covey.json("prompt", pane, "Land it", "--no-wait")["turn"]

    card = only_card(covey)
    assert "grep three poem.txt" in card["detail"]
    assert repo.git("rev-parse", "main") == before
    covey.json("approve", card["id"])
    assert covey.json("wait", "--turn", turn)["reply"] == "Merged."
    assert "into main" in last.request.tool_result
    assert repo.read("poem.txt") == POEM.replace("line 3\n", "three\n")


def test_a_first_prompt_is_typed_once_the_set_up_has_run(lab):
    covey = lab.covey
    lab.model.respond = lambda request: Step("Done.")
    project(covey, {".covey.toml": "[worktree]\nsetup = 'touch ready'"})
    opened = covey.json("new", "--agent", "claude", "--worktree", "--name", "slow", "--prompt", "Build it")
    until_ready(covey, opened["pane"])
    (held,) = listed(covey, opened["pane"])["prompts"]
    assert (held["held"], prompts_seen(lab)) == ("the set-up command of slow needs the owner's approval", [])
    covey.json("approve", only_card(covey)["id"])
    assert covey.json("wait", "--turn", opened["turn"])["reply"] == "Done."
    assert prompts_seen(lab) == ["Build it"]
