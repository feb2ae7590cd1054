"""The activity record says what happened, and has a change before it is made."""

import psutil
import pytest

from tests.lab.callers import Member, Owner
from tests.lab.host import limited, running
from tests.lab.panes import Shell, busy_agent, only_card
from tests.lab.repos import project, trust, worktree
from tests.lab.waiting import eventually


def entries(covey, tool, *options):
    return [entry for entry in covey.json("activity", *options)["activity"] if entry["tool"] == tool]


def ended(covey, tool):
    """The one entry of a tool, once it has its outcome."""
    (entry,) = eventually(lambda: [one for one in entries(covey, tool) if one["outcome"] != "running"])
    return entry


def hold(covey):
    """A command that makes the file `begun`, and then waits for the file `go`."""
    return f"touch {covey.root}/begun; until test -e {covey.root}/go; do sleep 0.02; done"


@pytest.fixture
def repo(covey):
    """A repository whose worktree `one` has a change to a.txt."""
    repo = project(covey, {"a.txt": "old\n"})
    worktree(covey, "one").commit({"a.txt": "new\n"})
    return repo


def test_a_failed_check_and_a_conflict_are_recorded_as_that_with_or_without_a_card(covey, repo):
    covey.json("finish", "one", "--check", "false", code=1)
    repo.commit({"a.txt": "other\n"})
    asked = Shell(covey).begin("covey finish one")
    covey.json("approve", only_card(covey)["id"])
    assert asked().code == 1
    assert [entry["outcome"] for entry in entries(covey, "finish", "--only", "failed")] == ["check failed", "conflict"]


def test_a_call_that_was_cancelled_too_late_is_recorded_with_what_it_did(covey):
    repo = project(covey, {"a.txt": "old\n"})
    repo.write({".git/hooks/post-checkout": f"#!/bin/sh\n{hold(covey)}"})
    (repo.path / ".git/hooks/post-checkout").chmod(0o755)
    trust(covey, repo)
    command = covey.popen("worktree", "new", "late")
    eventually((covey.root / "begun").exists)
    command.kill()
    command.wait()
    assert [entry["outcome"] for entry in entries(covey, "worktree")] == ["running"]
    (covey.root / "go").touch()
    assert "the worktree was made" in ended(covey, "worktree")["reason"]
    assert "late" in covey.run("worktree", "list").stdout


@pytest.mark.parametrize("caller", ["owner", "pane"])
def test_a_change_is_in_the_record_although_the_host_dies_while_it_is_made(covey, repo, caller):
    host = covey.host()
    if caller == "owner":
        covey.popen("finish", "one", "--dry-run", "--check", hold(covey))
    else:
        Shell(covey).begin(f"covey finish one --dry-run --check '{hold(covey)}'")
        covey.popen("approve", only_card(covey)["id"])
    eventually((covey.root / "begun").exists)
    host.kill()
    (covey.root / "go").touch()
    eventually(lambda: not running(host) and covey.run("status").returncode == 0)
    entry = ended(covey, "finish")
    assert (entry["outcome"], "the host ended while it ran" in entry["reason"]) == ("interrupted", True)


def test_stop_is_recorded_as_having_run(host):
    host.stop()
    host.start()
    assert ended(host, "stop")["outcome"] == "ran"


def test_a_message_from_the_chat_view_is_recorded_without_its_text_and_a_draft_is_not(host):
    owner, pane = Owner(host), busy_agent(host)
    owner("chat_compose", pane=pane, action="draft", text="Half a")
    owner("chat_compose", pane=pane, action="send", text="Half a thought")
    (entry,) = entries(host, "chat_compose")
    assert entry["outcome"] == "ran"
    assert entry["sentence"].startswith("the owner wants to send a message in the chat of ")
    assert "Half a" not in host.run("activity").stdout


@pytest.mark.linux
def test_on_a_full_disk_an_agents_change_is_not_made_and_the_owners_is_recorded_later(covey):
    owner = Owner(covey)
    agent = Member(owner.web, "agent")
    target = str(owner("new", command=["cat"])["pane"])
    covey.json("policy", "set", "send", "allow")
    with limited(covey.host(), psutil.RLIMIT_FSIZE, 0):
        assert "could not be recorded" in agent.refused("send", pane=target, text="theirs")
        owner("send", pane=target, text="mine")
    owner("wait", pane=target, text="mine")
    assert "theirs" not in owner("read", pane=target)["text"]
    assert [(one["caller"], one["outcome"]) for one in entries(covey, "send")[-2:]] == [
        ("agent", "failed"),
        ("the owner", "ran"),
    ]
