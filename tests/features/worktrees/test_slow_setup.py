"""A first prompt waits for a set-up that is slow, or that needs the owner's approval."""

import os

from covey.agents.delivery.turns import Turns
from covey.features.worktrees import setup_runner
from tests.lab.panes import install_stand_in, only_card
from tests.lab.repos import project, worktree_named


def test_the_prompt_waits_with_its_reason_also_past_a_restart_and_tells_of_a_failure(host, monkeypatch):
    monkeypatch.setattr(setup_runner, "WAIT_SECONDS", 0)
    project(host, {"a.txt": "a"})
    os.mkfifo(gate := host.root / "gate")
    holding_open = os.open(gate, os.O_RDWR)
    host.json("isolate", "--setup", f"read code < {gate}; exit $code")
    host.install("claude")
    opened = host.json("new", "--agent", "claude", "--worktree", "--name", "slow", "--prompt", "Build it")
    assert "Build it" not in host.program(opened["pane"]).process.argv
    for _ in range(2):
        turn = host.services[Turns].get(opened["turn"])
        assert (turn.reason, turn.typed) == ("the set-up command of slow is still running", None)
        host.crash()
    os.write(holding_open, b"3\n" * 3)
    monkeypatch.setattr(setup_runner, "WAIT_SECONDS", 20)
    assert host.json("worktree", "setup", "slow")["setup"] == "failed"
    os.close(holding_open)
    turn = host.services[Turns].get(opened["turn"])
    assert turn.text.startswith("Build it\n\n[Covey: this is a new worktree. Its set-up command did not succeed.")
    assert "set-up" not in (turn.reason or "")


def test_headless_agents_start_only_once_the_set_up_has_run_also_past_a_restart(stopped_covey):
    covey = stopped_covey
    install_stand_in(covey, "reader", "print(open('ready').read())", '[launch]\nonce = ["{prompt}"]')
    project(covey, {".covey.toml": "[worktree]\nsetup = 'echo installed > ready'"})
    covey.start()
    opened = covey.json("new", "--agent", "reader", "--worktree", "--name", "one", "--once", "--prompt", "Read it")
    folder = worktree_named(covey, "one").path
    joined = covey.json("new", "--agent", "reader", "--cwd", folder, "--once", "--prompt", "Read it too")
    covey.json("wait", opened["pane"], "--text", "Waiting for the set-up of this worktree.")
    covey.json("restart")
    covey.json("approve", only_card(covey)["id"])
    for one in opened, joined:
        assert covey.json("wait", "--turn", one["turn"])["reply"] == "installed"


def test_a_headless_agent_is_told_of_a_failure(stopped_covey):
    covey = stopped_covey
    install_stand_in(covey, "parrot", "import sys; print(sys.argv[1:])", '[launch]\nonce = ["--say={prompt}", "-q"]')
    project(covey, {".covey.toml": "[worktree]\nsetup = 'exit 3'"})
    covey.start()
    opened = covey.json("new", "--agent", "parrot", "--worktree", "--name", "one", "--once", "--prompt", "Say $HOME *")
    covey.json("approve", only_card(covey)["id"])
    told = (
        "--say=Say $HOME * \n\n[Covey: this is a new worktree. Its set-up command did not succeed. It exited with 3. "
        "`worktree setup one` runs it again.] "
    )
    assert covey.json("wait", "--turn", opened["turn"])["reply"] == str([told, "-q"])
