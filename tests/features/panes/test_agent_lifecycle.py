"""How real agents come and go in a pane: typed at a shell, suspended, killed, switched, and resumed."""

import json
import os
import signal

import psutil
import pytest

from tests.lab.agent_panes import check_spending, each_agent, prompts_seen, review_hooks, start, until_ready
from tests.lab.host import running
from tests.lab.model import Step, ToolCall
from tests.lab.panes import listed, only_card
from tests.lab.waiting import eventually


def type_at_shell(covey, pane, line):
    covey.json("run", pane, line, "--no-wait")
    until_ready(covey, pane)


def agent_process(covey, pane):
    return next(one for one in psutil.Process(listed(covey, pane)["pid"]).children() if "claude" in one.name())


def remembers(lab, pane, word):
    step = lab.model.say("Recalled.", when="Recall")
    assert lab.covey.json("prompt", pane, "Recall")["reply"] == "Recalled."
    return word in json.dumps(step.request.body)


def reboot(covey):
    covey.stop()
    covey.start()


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_an_agent_typed_at_a_shell_is_wired_and_leaves_a_shell_behind(lab, shell):
    covey, model = lab.covey, lab.model
    (covey.user_home / ".zshrc").touch()
    pane = covey.json("new", "--", shell)["pane"]
    assert "Claude Code" in covey.json("run", pane, "claude --version")["output"]
    type_at_shell(covey, pane, "claude --model 'my model'")
    model.say(tool=lab.agent("claude").mcp("status"))
    told = model.say("Wired.")
    assert covey.json("prompt", pane, "Who are you")["reply"] == "Wired."
    assert f"You are shell-{pane}" in told.request.tool_result
    assert (told.request.body["model"], covey.json("explain", pane)["evidence"]["hook"]) == ("my model", "finished")

    asking = model.say(tool=lab.agent("claude").mcp("new"))
    turns = [covey.json("prompt", pane, text, "--no-wait")["turn"] for text in ("Open one", "Never typed")]
    assert asking.seen.wait(30)
    only_card(covey)
    agent_process(covey, pane).kill()
    assert [covey.json("wait", "--turn", turn, code=1)["status"] for turn in turns] == ["failed", "cancelled"]
    covey.json("wait", pane, "--state", "idle")
    assert listed(covey, pane)["agent"] is None
    eventually(lambda: not covey.json("approvals")["approvals"])
    # `run` would refuse a shell that was left on the agent's alternate screen.
    assert covey.json("run", pane, "echo back")["output"] == "back\n"


def test_ctrl_z_is_no_exit_and_a_nested_agent_is_not_the_panes(lab):
    covey, model = lab.covey, lab.model
    pane = covey.json("new")["pane"]
    type_at_shell(covey, pane, "claude --allowedTools Bash")
    conversation = eventually(lambda: listed(covey, pane)["conversation"])

    covey.json("key", pane, "C-z")
    eventually(lambda: listed(covey, pane)["reason"] == "suspended")
    turn = covey.json("prompt", pane, "Nest", "--no-wait")["turn"]
    assert (listed(covey, pane)["agent"], listed(covey, pane)["prompts"][0]["status"]) == ("claude", "queued")

    plugin = covey.home / "agents/claude/plugin"
    nested = ToolCall("Bash", {"command": f"claude --plugin-dir {plugin} -p Inner", "description": "Nest"})
    model.say(tool=nested, when="Nest")
    model.say("From within.", when="Inner")
    model.say("From without.", when="From within")
    covey.json("send", pane, "fg", "--enter")
    assert covey.json("wait", "--turn", turn)["reply"] == "From without."
    assert listed(covey, pane)["conversation"] == conversation
    # Claude reports an answer before it has written it down.
    eventually(lambda: "From without" in covey.json("transcript", pane)["text"])

    reboot(covey)
    until_ready(covey, pane)
    assert remembers(lab, pane, "From without")
    assert (listed(covey, pane)["handle"], agent_process(covey, pane).cmdline().count("Bash")) == (f"shell-{pane}", 1)


@each_agent
def test_after_a_reboot_an_agent_is_in_the_right_conversation(lab, agent):
    covey = lab.covey
    opened = covey.json("new", "--agent", agent, "--prompt", "Remember the aardvark", "--", "--model", "mine")
    pane = opened["pane"]
    if agent == "codex":
        review_hooks(covey, pane)
    covey.json("wait", "--turn", opened["turn"])
    first = listed(covey, pane)["conversation"]
    assert eventually(lambda: (listed(covey, pane)["usage"] or {}).get("context")) > 0
    check_spending(lab, agent)
    reboot(covey)
    assert remembers(lab, pane, "aardvark")
    assert (prompts_seen(lab), lab.model.requests[-1].body["model"]) == (["Remember the aardvark", "Recall"], "mine")

    covey.json("prompt", pane, "--raw", "/clear")
    eventually(lambda: listed(covey, pane)["conversation"] != first)
    reboot(covey)
    assert not remembers(lab, pane, "aardvark")

    assert remembers(lab, covey.json("new", "--agent", agent, "--resume", first)["pane"], "aardvark")


def test_skip_approval_mode_is_chosen_shown_and_switched(lab):
    covey, model = lab.covey, lab.model
    state = json.loads((file := covey.user_home / ".claude.json").read_text())
    file.write_text(json.dumps(state | {"bypassPermissionsModeAccepted": True}))
    pane = start(lab, "claude")
    assert (covey.json("mode")["mode"], listed(covey, pane)["skips_approvals"]) == ("ask", False)
    covey.json("prompt", pane, "Remember the aardvark")

    old = psutil.Process(listed(covey, pane)["pid"])
    covey.json("switch", pane, "--skip-approvals")
    assert not running(old)
    assert "skips approvals" in covey.run("panes").stdout
    model.say(tool=lab.agent("claude").shell("touch unasked.txt"))
    covey.json("prompt", pane, "Make it")
    assert (covey.folder / "unasked.txt").exists()
    assert remembers(lab, pane, "aardvark")
    covey.json("key", pane, "S-Tab")
    eventually(lambda: not listed(covey, pane)["skips_approvals"])

    covey.json("mode", "skip")
    covey.json("switch", pane, "codex")
    assert (listed(covey, pane)["handle"], listed(covey, pane)["skips_approvals"]) == (f"codex-{pane}", True)
    assert "--dangerously" not in covey.json("new", "--agent", "claude", "--skip-approvals=false")["command"]


@each_agent
def test_a_headless_task_keeps_its_answer_and_closes(lab, agent):
    covey, model = lab.covey, lab.model
    step = model.say("Two lines\n\nof answer, " + "long " * 60 + "end", hold="before")
    opened = covey.json("new", "--agent", agent, "--once", "--prompt", "Count")
    assert step.seen.wait(30)
    assert listed(covey, opened["pane"])["state"] == "working"
    assert "takes no prompts" in covey.json("prompt", opened["pane"], "More", code=1)["error"]
    os.kill(covey.json("status")["host_pid"], signal.SIGKILL)
    step.release.set()
    eventually(lambda: covey.run("status").returncode == 0)
    assert covey.json("wait", "--turn", opened["turn"])["reply"] == step.text
    eventually(lambda: not covey.json("panes")["panes"])

    model.say(error=400)
    kept = covey.json("new", "--agent", agent, "--once", "--keep", "--prompt", "Break")
    assert "scripted failure" in covey.json("wait", "--turn", kept["turn"], code=1)["reason"]
    assert listed(covey, kept["pane"])["state"] == "exited"
    assert not list((covey.home / "answers").iterdir())


def test_a_starter_drives_its_own_helper_on_one_card(lab):
    covey, model, claude = lab.covey, lab.model, lab.agent("claude")
    pane = start(lab, "claude")
    calls = iter(
        [
            claude.mcp("new", {"agent": "claude", "prompt": "Child: count"}),
            claude.mcp("prompt", {"pane": "2", "text": "Child: again"}),
            claude.mcp("close", {"pane": "2"}),
        ]
    )
    model.respond = lambda request: (
        Step("Counted.") if "Child:" in (request.prompt or "") else Step("All done.", next(calls, None))
    )
    turn = covey.json("prompt", pane, "Delegate", "--no-wait")["turn"]
    card = only_card(covey)
    assert "may then prompt, interrupt and close without asking" in card["sentence"]
    covey.json("approve", card["id"])
    assert covey.json("wait", "--turn", turn)["reply"] == "All done."
    first, second = (prompt for prompt in prompts_seen(lab) if "Child:" in prompt)
    assert ("you are claude-2, a helper of claude-1" in first, "again" in second) == (True, True)
    assert [one["pane"] for one in covey.json("panes")["panes"]] == [pane]


@each_agent
def test_an_agent_is_not_done_while_its_subagent_works(lab, agent):
    covey, model, pane = lab.covey, lab.model, start(lab, agent)
    spawn = {
        "claude": ToolCall("Agent", {"prompt": "Count them", "description": "Count", "subagent_type": "Explore"}),
        "codex": ToolCall("spawn_agent", {"message": "Count them"}, "multi_agent_v1"),
    }
    look = {
        "claude": ToolCall("Bash", {"command": "echo geese:42"}),
        "codex": ToolCall("exec_command", {"cmd": "echo geese:42"}),
    }
    model.say(tool=spawn[agent], when="Delegate")
    model.say(tool=look[agent], when="Count them")
    child = model.say("Forty-two.", hold="before", when="geese:42")

    def answer_once_it_works(request):
        """Codex tells of a subagent only when that begins, and a scripted turn could be over by then."""
        child.seen.wait(30)
        return Step("I have asked.")

    model.respond = answer_once_it_works
    covey.json("prompt", pane, "Delegate", "--no-wait")
    eventually(
        lambda: listed(covey, pane)["reason"] and [one["tool"] for one in listed(covey, pane)["subagents"]] == ["Bash"]
    )
    assert not listed(covey, pane)["unseen"]
    child.release.set()
    eventually(lambda: listed(covey, pane)["unseen"])
    assert listed(covey, pane)["subagents"] == []


def test_an_agent_that_runs_on_in_the_background_has_not_exited(covey):
    (covey.folder / "codex").write_text("echo started; sleep 600")
    pane = covey.json("new")["pane"]
    covey.json("run", pane, "sh codex", "--no-wait")
    covey.json("wait", pane, "--text", "started")
    eventually(lambda: listed(covey, pane)["agent"] == "codex")
    turn = covey.json("prompt", pane, "Held", "--no-wait")["turn"]
    covey.json("key", pane, "C-z")
    eventually(lambda: listed(covey, pane)["reason"] == "suspended")
    covey.json("send", pane, "bg; echo on$?", "--enter")
    covey.json("wait", pane, "--text", "on0")
    eventually(lambda: listed(covey, pane)["reason"] != "suspended")
    assert covey.json("wait", "--turn", turn, "--timeout", 0, code=4)["status"] == "queued"
    covey.json("send", pane, "kill %1; wait", "--enter")
    assert covey.json("wait", "--turn", turn, code=1)["status"] == "cancelled"
