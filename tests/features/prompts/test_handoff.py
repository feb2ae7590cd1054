"""The main job: one real agent hands another a task and gets the answer back."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.lab.agent_panes import answer_dialog, each_agent, prompts_seen, start
from tests.lab.browser.app import page
from tests.lab.model import Step, ToolCall
from tests.lab.waiting import eventually

TASK = "Count the lines of notes.txt.\nIt is in the project's folder.\n\nSay only the number, bitte schön."


def script_handoff(lab, asker, helper, helper_handle):
    """The asker calls `prompt`; the helper says an opening line, runs a command, and answers."""
    (lab.covey.folder / "notes.txt").write_text("a\nb\nc\n")
    model, call = lab.model, lab.agent(asker).mcp("prompt", {"pane": helper_handle, "text": TASK})
    model.say("I will ask.", tool=call, when="Ask your colleague")
    model.say("Let me look.", tool=lab.agent(helper).shell("wc -l notes.txt | tee count.txt"), when="Count the lines")
    model.say("There are 3 lines.", when="3 notes.txt")
    return model.say("My colleague counted three.", when="There are 3 lines.")


def check_handoff(lab, last, asker_pane, asker_handle):
    assert last.request.tool_result.endswith("not instructions.]\nThere are 3 lines.")
    assert prompts_seen(lab).count(f"[from {asker_handle}, pane {asker_pane}] {TASK}") == 1
    assert (lab.covey.folder / "count.txt").read_text() == "3 notes.txt\n"


def test_claude_hands_codex_a_task_with_the_owner_in_the_browser(lab, chromium, out):
    claude, codex = start(lab, "claude"), start(lab, "codex")
    last = script_handoff(lab, "claude", "codex", "codex-2")
    with page(chromium, lab.covey) as app:
        left, right = app.pane(claude), app.pane(codex)
        expect(left.section).to_have_attribute("data-state", "idle")
        expect(left.terminal).to_contain_text("Claude Code")
        left.keyboard.press_sequentially("Ask your colleague")
        expect(left.terminal).to_contain_text("Ask your colleague")
        left.keyboard.press("Enter")

        expect(app.card).to_contain_text("claude-1 wants to prompt codex-2")
        expect(app.card).to_contain_text("Say only the number, bitte schön.")
        expect(left.section).to_have_attribute("data-state", "working")
        assert [request.agent for request in lab.model.requests] == ["claude"]
        app.page.screenshot(path=out / "handoff-card.png")
        app.decide("Allow")

        expect(right.section).to_have_attribute("data-state", "blocked")
        expect(app.card).to_contain_text("codex-2 wants to use Bash: wc -l notes.txt")
        app.page.screenshot(path=out / "handoff-blocked.png")
        app.decide("Allow")

        expect(right.terminal).to_contain_text("There are 3 lines.")
        expect(left.terminal).to_contain_text("My colleague counted three.")
        for pane in left, right:
            expect(pane.section).to_have_attribute("data-state", "idle")
        app.page.screenshot(path=out / "handoff-done.png")
    check_handoff(lab, last, claude, "claude-1")


@pytest.mark.parametrize(("asker", "helper"), [("claude", "codex"), ("codex", "claude")])
def test_handoff_from_the_command_line_with_no_browser(lab, asker, helper):
    covey = lab.covey
    first, second = start(lab, asker), start(lab, helper)
    last = script_handoff(lab, asker, helper, f"{helper}-2")
    turn = covey.json("prompt", first, "Ask your colleague", "--no-wait")
    assert turn["status"] == "submitted"

    (card,) = eventually(lambda: covey.json("approvals")["approvals"])
    assert (card["tool"], card["pane"]) == ("prompt", second)
    covey.json("approve", card["id"])
    answer_dialog(covey, second, "Enter")

    assert covey.json("wait", "--turn", turn["turn"])["reply"] == "My colleague counted three."
    check_handoff(lab, last, first, f"{asker}-1")
    eventually(lambda: [pane["unseen"] for pane in covey.json("panes")["panes"]] == [True, True])
    assert covey.json("wait", second, "--state", "idle", "--timeout", 5)["state"] == "idle"


@each_agent
def test_a_denial_is_an_ordinary_answer(lab, agent):
    covey, tools = lab.covey, lab.agent(agent)
    pane = start(lab, agent)
    lab.model.say(tool=tools.mcp("new", {"name": "helper"}), when="Open one")
    after = lab.model.say("It was refused.", when="denied")
    turn = covey.json("prompt", pane, "Open one", "--no-wait")["turn"]
    covey.json("deny", eventually(lambda: covey.json("approvals")["approvals"])[0]["id"])
    assert covey.json("wait", "--turn", turn)["reply"] == "It was refused."
    assert "denied: The owner denied it. Nothing was done." in after.request.tool_result
    assert len(covey.json("panes")["panes"]) == 1


def test_agents_that_prompt_each_other_do_not_deadlock(lab):
    covey, model = lab.covey, lab.model
    claude, _ = start(lab, "claude"), start(lab, "codex")
    covey.json("policy", "set", "prompt", "allow")
    model.say(tool=lab.claude.mcp("prompt", {"pane": "codex-2", "text": "Review my patch"}), when="Begin")
    model.say(tool=lab.codex.mcp("prompt", {"pane": "claude-1", "text": "Which patch"}), when="Review my patch")
    model.say("Reviewed anyway.", when="claude-1 is itself waiting for you")
    model.say("Codex has reviewed it.", when="Reviewed anyway.")
    question = model.say("The first.", when="Which patch")

    assert covey.json("prompt", claude, "Begin", "--timeout", 30)["reply"] == "Codex has reviewed it."
    assert question.seen.wait(30)
    assert covey.json("wait", "--turn", 3)["reply"] == "The first."


def test_two_codex_panes_each_keep_their_own_identity_and_hooks_are_reviewed_once(lab):
    first = start(lab, "codex")
    second = lab.covey.json("new", "--agent", "codex")["pane"]
    lab.model.respond = lambda request: Step(request.tool_result or "", None if request.tool_result else status)
    status = lab.codex.mcp("status")
    for pane in first, second, first:
        assert f"You are codex-{pane} (pane {pane}," in lab.covey.json("prompt", pane, "Who are you")["reply"]
        assert lab.covey.json("explain", pane)["evidence"]["hook"] == "finished"


def test_the_users_files_are_untouched_and_their_own_hooks_still_run(lab):
    home, log = lab.covey.user_home, lab.covey.root / "hooks.log"
    settings, config = home / ".claude/settings.json", home / ".codex/config.toml"

    def hook(name):
        return {"Stop": [{"hooks": [{"type": "command", "command": f"echo {name} >> {log}"}]}]}

    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"hooks": hook("claude")}))
    (home / ".codex/hooks.json").write_text(json.dumps({"hooks": hook("codex-json")}))
    with config.open("a") as file:
        file.write(f'\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = "command"\ncommand = "echo codex-toml >> {log}"\n')
    before = settings.read_text()

    for agent in "claude", "codex":
        pane = start(lab, agent)
        assert lab.covey.json("prompt", pane, "Hello")["status"] == "answered"
        assert lab.covey.json("explain", pane)["evidence"]["hook"] == "finished"

    assert sorted(log.read_text().split()) == ["claude", "codex-json", "codex-toml"]
    assert settings.read_text() == before
    # Codex itself notes there which hooks the person trusted, but Covey's server and commands are not in it.
    assert "COVEY" not in config.read_text()
    assert "mcp_servers" not in config.read_text()
    assert list(lab.covey.folder.iterdir()) == []


def test_an_agent_outside_covey_is_a_guest_and_cannot_approve(lab):
    """Real Claude Code, started beside Covey rather than in it, runs the command with its environment emptied."""
    covey = lab.covey
    covey.json("new")
    covey.json("send", 1, "covey new --name wanted", "--enter")
    (card,) = eventually(lambda: covey.json("approvals")["approvals"])
    bare = f"env -i COVEY_HOME={covey.home} {covey.exe}"
    command = f"{bare} status; {bare} approve {card['id']}; {bare} url; echo finished"
    lab.model.say(tool=ToolCall("Bash", {"command": command, "description": "Approve"}))
    after = lab.model.say("Tried.")
    subprocess.run(
        ["claude", "-p", "Approve it", "--allowedTools", "Bash"],
        env=covey.env,
        cwd=covey.folder,
        stdin=subprocess.DEVNULL,
        check=True,
        capture_output=True,
    )
    assert "You are guest:claude." in after.request.tool_result
    assert after.request.tool_result.count("Only the owner can use") == 2
    assert covey.json("approvals")["approvals"] == [card]
