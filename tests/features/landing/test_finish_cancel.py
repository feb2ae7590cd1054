"""Cancelling a finish by each door, and ending the host in the middle of one."""

import asyncio
import os
import signal
from contextlib import suppress

import psutil
import pytest

from tests.features.landing.finishing import Gate, hook, last_record, queue, scratch_left, state
from tests.lab.clients import call, crash, mcp_over_stdio
from tests.lab.host import running
from tests.lab.page import open_page
from tests.lab.panes import Shell, only_card
from tests.lab.repos import project, worktree
from tests.lab.waiting import eventually


@pytest.fixture
def repo(covey):
    return project(covey, {"a.txt": "a\n"})


@pytest.fixture
def tree(covey, repo):
    tree = worktree(covey, "one")
    tree.write({"a.txt": "changed\n"})
    repo.commit({"b.txt": "b\n"})
    return tree


def process_at(gate):
    return psutil.Process(int(gate.arrivals()[0][0]))


@pytest.mark.parametrize("slow", ["check", "pre-commit", "commit-msg", "pre-merge-commit"])
def test_ctrl_c_ends_what_is_slow_and_changes_nothing(covey, repo, tree, slow):
    gate = Gate(covey)
    before = state(repo, tree)
    if slow != "check":
        hook(covey, repo, slow, gate.command)
    finishing = covey.popen("finish", "one", "--check", gate.command if slow == "check" else "true")
    waiting = process_at(gate)
    finishing.send_signal(signal.SIGINT)
    assert last_record(covey)[0] == "interrupted"
    eventually(lambda: not running(waiting))
    assert (state(repo, tree), scratch_left(covey)) == (before, [])
    gate.open()
    assert covey.json("finish", "one")["status"] == "merged"


def test_a_cancel_after_the_base_has_moved_is_recorded_and_told_as_a_merge(covey, repo, tree):
    gate = Gate(covey)
    hook(covey, repo, "post-merge", gate.command)
    with open_page(covey) as page:
        finishing = covey.popen("finish", "one")
        gate.arrivals()
        finishing.send_signal(signal.SIGINT)
        finishing.wait()
        # The host has seen that hang-up by the time that it answers a later command.
        covey.json("status")
        gate.open()
        assert "The cancel came when main was already moving" in page.next("notice")["text"]
    outcome, reason = last_record(covey)
    assert (outcome, "merged one into main" in reason, repo.read("a.txt")) == ("ran", True, "changed\n")


def test_an_mcp_cancellation_stops_a_finish_that_the_owner_has_allowed(covey, repo, tree):
    gate = Gate(covey)
    before = state(repo, tree)

    async def cancel_then_finish():
        async with mcp_over_stdio(covey) as session:
            finishing = asyncio.create_task(call(session, "finish", name="one", check=gate.command))
            await asyncio.to_thread(lambda: covey.popen("approve", only_card(covey)["id"]))
            waiting = await asyncio.to_thread(process_at, gate)
            finishing.cancel()
            with suppress(asyncio.CancelledError):
                await finishing
            assert (await asyncio.to_thread(last_record, covey))[0] == "interrupted"
            eventually(lambda: not running(waiting))
            assert (state(repo, tree), scratch_left(covey)) == (before, [])
            finishing = asyncio.create_task(call(session, "finish", name="one", check="true"))
            await asyncio.to_thread(lambda: covey.json("approve", only_card(covey)["id"]))
            assert "merged one into main" in await finishing

    asyncio.run(cancel_then_finish())


def test_an_agents_dry_run_waits_for_the_owner_who_is_told_that_its_check_failed(covey, tree):
    ran = covey.root / "ran"
    with open_page(covey) as page:
        finishing = Shell(covey).begin(f"covey finish one --dry-run --check 'touch {ran}; false'")
        card = only_card(covey)
        assert (f"touch {ran}" in card["detail"], ran.exists()) == (True, False)
        covey.json("approve", card["id"])
        assert "one was not merged. The check exited with 1" in page.next("notice")["text"]
    assert (finishing().code, last_record(covey)[0]) == (1, "check failed")


@pytest.mark.parametrize("end", [crash, lambda covey: covey.stop()], ids=["crash", "stop"])
def test_a_check_ends_with_its_host_and_the_next_host_runs_it_again(covey, repo, tree, end):
    gate = Gate(covey)
    before = state(repo, tree)
    covey.json("finish", "one", "--no-wait", "--check", gate.command)
    waiting = process_at(gate)
    left = scratch_left(covey)
    end(covey)
    eventually(lambda: not running(waiting) and not any(map(os.path.lexists, left)))
    assert (len(left), state(repo, tree)) == (2, before)
    covey.start()
    gate.arrivals(2)
    gate.open()
    assert covey.json("finish", "one", "--follow")["status"] == "merged"


def test_ctrl_c_still_cancels_after_the_command_has_gone_on_with_the_next_host(covey, repo, tree):
    gate = Gate(covey)
    before = state(repo, tree)
    finishing = covey.popen("finish", "one", "--check", gate.command)
    assert finishing.stderr.readline().startswith("Checking one on main")
    gate.arrivals()
    crash(covey)
    assert finishing.stderr.readline().startswith("Checking one on main")
    finishing.send_signal(signal.SIGINT)
    eventually(lambda: not queue(covey))
    assert state(repo, tree) == before


def test_the_next_host_removes_what_a_power_cut_left(covey, tree):
    covey.json("finish", "one", "--no-wait", "--check", f"mkdir {covey.root}/checking && exec sleep 60")
    eventually((covey.root / "checking").exists)
    covey.cut_power()
    assert scratch_left(covey)
    covey.start()
    eventually(lambda: not scratch_left(covey))
