"""What is chosen for a team holds for that team, and leaves its workspace as it was."""

import pytest

from tests.lab.files import write
from tests.lab.repos import project

# `cat` stands in for an agent, with one of its options as the flag that skips approvals.
AGENT = 'name = "Cat"\nexecutables = ["cat"]\n\n[launch]\nskip_approvals = ["-u"]\n'


@pytest.fixture
def covey(stopped_covey):
    write(stopped_covey.home, {"agents/cat.toml": AGENT})
    project(stopped_covey, {"a.txt": "a\n"})
    stopped_covey.start()
    return stopped_covey


def agents(covey):
    """For each pane, whether it skips approvals and whether it has a worktree."""
    return [(pane["skips_approvals"], pane["branch"] != "main") for pane in covey.json("panes")["panes"]]


def test_a_team_that_skips_approvals_in_worktrees_changes_nothing_for_later_agents(covey):
    covey.json("team", "start", "crew", "2 cat", "--skip-approvals", "--worktree")
    assert covey.json("mode")["mode"] == "ask"
    assert not covey.json("isolate")["isolates"]
    covey.json("new", "--agent", "cat")
    assert agents(covey) == [(True, True), (True, True), (False, False)]


def test_a_team_that_opts_out_leaves_the_workspaces_choices_on(covey):
    covey.json("mode", "skip")
    covey.json("isolate", "on")
    covey.json("team", "start", "crew", "cat", "--skip-approvals=false", "--worktree=false")
    covey.json("team", "start", "crew", "cat")
    assert agents(covey) == [(False, False), (True, True)]
