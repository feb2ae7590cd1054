"""Harm to a Covey whose keeper is of version 1, which cannot mend its files and does not mark its programs."""

import psutil
import pytest

from tests.lab.clients import Web
from tests.lab.harm import delete, detached, doctor_says, end_host, kill_keeper, notices, panes_of
from tests.lab.host import EXE, end, running
from tests.lab.panes import Shell, listed
from tests.lab.release import start_released, upgrade
from tests.lab.waiting import eventually

WITH_FIRST_KEEPER = "edfe2f6"


@pytest.fixture
def old_covey(stopped_covey):
    # A shell sets this, and it is the only trace in that keeper of a workspace's folder.
    stopped_covey.env["PWD"] = str(stopped_covey.folder)
    start_released(stopped_covey, WITH_FIRST_KEEPER)
    return stopped_covey


def test_panes_are_pieced_together_from_their_processes_if_the_upgrade_finds_no_database(old_covey):
    covey = old_covey
    (covey.folder / "inner").mkdir()
    shell = Shell(covey, cwd=covey.folder / "inner")
    token, before = shell.token, panes_of(covey, "handle", "workspace", "cwd")
    delete(covey, "covey.db*")
    upgrade(covey)
    assert panes_of(covey, "handle", "workspace", "cwd") == before
    assert Web(covey).mcp_session(token)["Mcp-Session-Id"]
    assert "adopted the 1 pane" in doctor_says(covey, "database")


def test_an_upgrade_ends_a_pane_that_was_being_closed_and_gives_no_notice(old_covey):
    covey = old_covey
    kept, closing = Shell(covey), Shell(covey)
    program = psutil.Process(listed(covey, closing.id)["pid"])
    covey.json("close", closing.id, "--grace", 60)
    upgrade(covey)
    assert ([pane for pane, _ in panes_of(covey)], notices(covey)) == ([kept.id], [])
    eventually(lambda: not running(program))


def test_a_restart_that_would_strand_the_panes_is_refused_and_stop_still_works(old_covey):
    covey = old_covey
    Shell(covey)
    upgrade(covey)
    delete(covey, "keeper.sock")
    assert "keeper.sock has been deleted" in covey.json("restart", code=1)["error"]
    started = covey.processes()
    end_host(covey)
    assert "`covey stop` ends them" in covey.json("start", code=1)["error"]
    covey.stop()
    assert end(started, grace=0) == []


def test_stop_ends_an_old_host_whose_socket_has_gone(old_covey):
    covey = old_covey
    Shell(covey)
    started = covey.processes()
    delete(covey, "host.sock")
    covey.exe = EXE
    covey.stop()
    assert end(started, grace=0) == []


def test_what_outlived_an_old_keeper_is_known_by_its_environment(old_covey):
    covey = old_covey
    stray = detached(Shell(covey))
    kill_keeper(covey)
    covey.exe = EXE
    assert "was killed or crashed" in covey.json("stop")["done"]
    assert not running(stray)
