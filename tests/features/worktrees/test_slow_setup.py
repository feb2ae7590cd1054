"""A first prompt waits for a set-up that is slow, or that needs the owner's approval."""

import os

from covey.agents.delivery.turns import Turns
from covey.features.worktrees import setup_runner
from tests.lab.panes import install_stand_in, only_card
from tests.lab.repos import project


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


def test_a_headless_agent_starts_only_once_the_set_up_has_run(stopped_covey):
    covey = stopped_covey
    install_stand_in(covey, "reader", "print(open('ready').read())", '[launch]\nonce = ["{prompt}"]')
    project(covey, {".covey.toml": "[worktree]\nsetup = 'echo installed > ready'"})
    covey.start()
    opened = covey.json("new", "--agent", "reader", "--worktree", "--once", "--prompt", "Read it")
    covey.json("wait", opened["pane"], "--text", "Waiting for the set-up of this worktree.")
    covey.json("approve", only_card(covey)["id"])
    assert covey.json("wait", "--turn", opened["turn"])["reply"] == "installed"
