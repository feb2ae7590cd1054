"""Several callers, and changing circumstances, around one worktree's entry."""

import os
import shutil
import signal

import pytest

from tests.features.landing.finishing import Gate, answer_of, hook, queue, statuses, with_one_file_each
from tests.lab.panes import Shell, only_card
from tests.lab.repos import POEM, project, worktree
from tests.lab.waiting import eventually


@pytest.fixture
def repo(covey):
    return project(covey, {"poem.txt": POEM})


def test_an_entry_keeps_its_check_when_the_file_that_named_it_is_gone(covey, repo):
    with_one_file_each(covey, "a")
    repo.write({".covey.toml": "[worktree]\ncheck = 'false'\n"})
    covey.json("finish", "a", code=4)
    covey.json("approve", only_card(covey)["id"])
    eventually(lambda: queue(covey)[0]["needs_you"])
    (repo.path / ".covey.toml").unlink()
    covey.json("decide", only_card(covey)["id"], "retry")
    assert covey.json("finish", "a", "--follow", code=1)["status"] == "check failed"


def test_the_check_of_a_workspace_that_was_opened_again_holds_for_its_earlier_worktrees(covey, repo):
    with_one_file_each(covey, "a")
    covey.json("workspace", "remove", "project")
    covey.start()
    covey.json("isolate", "--check", "false")
    assert covey.json("finish", "a", code=1)["status"] == "check failed"


def test_a_request_is_never_answered_by_an_entry_with_another_check(stopped_covey):
    covey = stopped_covey
    looking = Gate(covey)
    (git := covey.root / "bin/git").parent.mkdir()
    git.write_text(
        f'#!/bin/sh\ncase "$*" in */slow*--batch-check*) {looking.command};; esac\nexec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o755)
    covey.env["PATH"] = f"{git.parent}{os.pathsep}{covey.env['PATH']}"
    repo = project(covey, {"poem.txt": POEM})
    covey.start()
    with_one_file_each(covey, "a", "slow")
    strict = covey.popen("finish", "a", "slow", "--json", "--check", "false")
    looking.arrivals()
    covey.json("finish", "a", "--no-wait", "--check", "sleep 600")
    looking.open()
    assert (set(statuses(answer_of(strict)).values()), repo.git("ls-files")) == ({"check failed"}, "poem.txt")


def test_newer_files_take_the_place_of_those_that_are_being_committed(covey, repo):
    [tree] = with_one_file_each(covey, "a")
    gate = Gate(covey)
    hook(covey, repo, "pre-commit", gate.command)
    covey.json("finish", "a", "--no-wait")
    gate.arrivals()
    tree.write({"a": "newer\n"})
    finishing = covey.popen("finish", "a", "--json")
    gate.arrivals(2)
    gate.open()
    assert (answer_of(finishing)["status"], repo.read("a")) == ("merged", "newer\n")


def test_ctrl_c_cancels_in_the_command_that_asked_and_in_no_other(covey, repo):
    with_one_file_each(covey, "a")
    gate = Gate(covey)
    asking = covey.popen("finish", "a", "--check", gate.command)
    gate.arrivals()
    leaving, staying = (covey.popen("finish", "a", "--follow") for _ in range(2))
    assert [one.stderr.readline()[:10] for one in (leaving, staying)] == ["Checking a"] * 2
    leaving.send_signal(signal.SIGINT)
    leaving.wait()
    assert statuses(covey.json("finish", "--list")) == {"a": "checking"}
    asking.send_signal(signal.SIGINT)
    assert "its finish was interrupted" in staying.communicate()[0]


def test_a_lead_neither_displaces_the_owners_entry_nor_clears_what_needs_the_owner(covey, repo):
    with_one_file_each(covey, "a", "b")
    covey.json("isolate", "--check", "test ! -e b")
    lead = Shell(covey)
    covey.json("policy", "lead", lead.id)
    covey.json("finish", "a", "--no-wait", "--check", "sleep 600")
    asked = lead.begin("covey finish a")
    card = only_card(covey)
    assert "takes the place of the finish of a by the owner" in card["detail"]
    covey.json("deny", card["id"])
    assert (asked().code, statuses(covey.json("finish", "--cancel", "a"))) == (1, {"a": "cancelled"})
    assert lead.run("covey finish b --no-wait; covey finish b --follow").code == 1
    assert "b was not merged" in only_card(covey)["sentence"]


@pytest.mark.parametrize(("strategy", "together"), [("--squash", False), ("--rebase", True)])
def test_a_worktree_that_builds_on_another_keeps_what_it_took_back(covey, repo, strategy, together):
    worktree(covey, "first").commit({"debug": "x", "feature": "1"})
    second = worktree(covey, "second")
    second.git("merge", "-q", "covey/first")
    (second.path / "debug").unlink()
    repo.commit({"moved on": ""})
    if not together:
        covey.json("finish", "first", strategy, "--remove")
    covey.json("finish", *(["first"] if together else []), "second", strategy, "--remove")
    assert (repo.git("ls-files").split("\n"), repo.branches()) == (["feature", "moved on", "poem.txt"], ["main"])


def test_a_dry_run_builds_the_stack_even_with_no_check(covey, repo):
    for tree in with_one_file_each(covey, "a", "b"):
        tree.edit("poem.txt", "line 3\n", f"{tree.path.name}\n")
    assert statuses(covey.json("finish", "a", "b", "--dry-run", code=1)) == {"a": "ready", "b": "conflict"}
