"""A conversation is taken up in the folder where it ran, and by one agent at a time."""

import json

import psutil
import pytest

from tests.lab.agent_panes import start, until_ready
from tests.lab.host import running
from tests.lab.panes import Shell, listed
from tests.lab.repos import Repo
from tests.lab.waiting import eventually

REFUSAL = "That conversation is open in pane {0} (claude-{0})"


def repository(lab):
    return Repo.make(lab.covey.folder, lab.covey.user_home, {"sub/notes.txt": "notes"})


def worktrees(repo):
    lines = repo.git("worktree", "list", "--porcelain").splitlines()
    return [line.removeprefix("worktree ") for line in lines if line.startswith("worktree ")][1:]


def converse(lab, pane):
    """Have something said and written down in a pane, and return the id of its conversation."""
    lab.covey.json("prompt", pane, "Remember the aardvark")
    assert "aardvark" in lab.covey.json("transcript", pane)["text"]
    return eventually(lambda: listed(lab.covey, pane)["conversation"])


def remembers(lab, pane):
    until_ready(lab.covey, pane)
    lab.covey.json("prompt", pane, "Recall")
    return "aardvark" in json.dumps(lab.model.requests[-1].body)


def folders_of_processes(lab, pane):
    leader = psutil.Process(listed(lab.covey, pane)["pid"])
    return {process.cwd() for process in [leader, *leader.children(recursive=True)] if running(process)}


@pytest.mark.parametrize(
    ("agent", "flag"), [("claude", "-w"), ("codex", "--worktree"), ("gemini", "-w"), ("qwen", "--worktree")]
)
def test_an_agent_that_made_its_own_worktree_resumes_there(lab, agent, flag):
    covey, repo = lab.covey, repository(lab)
    settings = covey.user_home / ".gemini/settings.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"experimental": {"worktrees": True}}))
    pane = start(lab, agent, "--", flag)
    converse(lab, pane)
    [worktree] = worktrees(repo)
    covey.json("switch", pane)
    assert remembers(lab, pane)
    assert worktrees(repo) == [worktree]
    assert listed(covey, pane)["cwd"] == worktree
    assert psutil.Process(listed(covey, pane)["pid"]).cwd() == worktree


def test_a_pane_follows_its_agent_into_a_worktree_and_comes_back_there_after_a_reboot(lab):
    covey, repo = lab.covey, repository(lab)
    (covey.folder / "untracked.json").write_text('{"model": "mine"}')
    pane = start(lab, "claude", "--", "--worktree", "side", "--settings", "untracked.json")
    [worktree] = worktrees(repo)
    eventually(lambda: listed(covey, pane)["cwd"] == worktree)
    assert listed(covey, pane)["branch"] == "worktree-side"
    converse(lab, pane)
    covey.cut_power()
    covey.start()
    assert remembers(lab, pane)
    assert lab.model.requests[-1].body["model"] == "mine"
    assert (worktrees(repo), listed(covey, pane)["cwd"]) == ([worktree], worktree)


def test_a_pane_stays_where_it_is_when_its_agent_runs_cd(lab):
    covey = lab.covey
    repository(lab)
    pane = start(lab, "claude")
    lab.model.say(tool=lab.claude.shell("cd sub"))
    converse(lab, pane)
    eventually(lambda: listed(covey, pane)["usage"])
    covey.json("prompt", pane, "Go on")
    assert listed(covey, pane)["cwd"] == str(covey.folder)


def test_codex_resumes_in_the_folder_that_a_relative_path_named(lab):
    covey = lab.covey
    repository(lab)
    pane = start(lab, "codex", "--", "-C", "sub")
    converse(lab, pane)
    eventually(lambda: listed(covey, pane)["cwd"] == str(covey.folder / "sub"))
    covey.json("switch", pane)
    assert remembers(lab, pane)


@pytest.mark.parametrize("how", ["launch", "switch", "new"])
def test_a_conversation_that_was_begun_at_a_shell_resumes_in_its_worktree(lab, how):
    covey, repo = lab.covey, repository(lab)
    pane = Shell(covey).id
    covey.json("send", pane, "claude -w", "--enter")
    until_ready(covey, pane)
    conversation = converse(lab, pane)
    [worktree] = worktrees(repo)
    if how == "switch":
        covey.json("switch", pane)
    elif how == "launch":
        covey.cut_power()
        covey.start()
    else:
        covey.json("close", pane)
        pane = covey.json("new", "--agent", "claude", "--resume", conversation)["pane"]
    assert remembers(lab, pane)
    assert worktrees(repo) == [worktree]
    assert f"Primary working directory: {worktree}" in json.dumps(lab.model.requests[-1].body)
    assert worktree in folders_of_processes(lab, pane)


def test_a_conversation_that_is_open_is_not_opened_again(lab):
    covey, pane = lab.covey, start(lab, "claude")
    conversation = converse(lab, pane)
    shell = Shell(covey)
    for words in (
        ["--resume", conversation],
        ["--", "-r", conversation],
        ["--", f"--resume={conversation}"],
        ["--", "-c"],
    ):
        assert REFUSAL.format(pane) in covey.json("new", "--agent", "claude", *words, code=1)["error"]
    for line in f"claude --resume {conversation}", "claude --continue":
        assert REFUSAL.format(pane) in json.loads(covey.run("run", "--json", shell.id, line).stdout)["output"]
    assert len(covey.json("panes")["panes"]) == 2


def test_a_conversation_that_is_open_can_be_forked(lab):
    pane = start(lab, "claude")
    conversation = converse(lab, pane)
    fork = start(lab, "claude", "--", "--resume", conversation, "--fork-session")
    assert remembers(lab, fork)
    assert listed(lab.covey, fork)["conversation"] != conversation


def test_of_several_requests_at_once_for_a_conversation_one_opens_it(lab):
    covey, pane = lab.covey, start(lab, "claude")
    conversation = converse(lab, pane)
    covey.json("close", pane)
    commands = [covey.popen("new", "--agent", "claude", "--resume", conversation) for _ in range(3)]
    commands.append(covey.popen("close", pane, "--undo"))
    assert sorted(command.wait(60) for command in commands) == [0, 1, 1, 1]
    assert len(covey.json("panes")["panes"]) == 1


def test_resuming_ends_a_closed_agent_that_still_runs_and_its_close_cannot_be_undone(lab):
    covey, pane = lab.covey, start(lab, "claude")
    conversation = converse(lab, pane)
    first = psutil.Process(listed(covey, pane)["pid"])
    covey.json("close", pane, "--grace", 60)
    second = covey.json("new", "--agent", "claude", "--resume", conversation)["pane"]
    assert not running(first)
    assert REFUSAL.format(second) in covey.json("close", pane, "--undo", code=1)["error"]
    covey.json("close", second)
    covey.json("close", pane, "--undo")
    assert remembers(lab, pane)


def test_two_agents_that_were_put_in_one_conversation_do_not_both_come_back_in_it(lab):
    covey, first = lab.covey, start(lab, "claude")
    conversation = converse(lab, first)
    second = start(lab, "claude")
    covey.json("prompt", second, "--raw", f"/resume {conversation}")
    eventually(lambda: listed(covey, second)["conversation"] == conversation)
    assert REFUSAL.format(first) in covey.json("switch", second, code=1)["error"]
    covey.cut_power()
    covey.start()
    covey.json("wait", second, "--text", REFUSAL.format(first))
    assert remembers(lab, first)
