"""Running programs are adopted, whatever has become of the database."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import psutil

from covey.store.database import Database, migrations
from covey.workspace.workspaces import Workspace
from tests.lab.clients import Web, crash
from tests.lab.harm import delete, doctor_says, end_host, notices, panes_of
from tests.lab.host import running
from tests.lab.panes import Shell, busy_agent, listed, only_card
from tests.lab.waiting import eventually


def log_size(covey):
    return (covey.home / "covey.db-wal").stat().st_size


def await_checkpoint(covey):
    """Return when no checkpoint is due, so that none can write into the file while the test does."""
    covey.json("note", "other", "stored")
    eventually(lambda: log_size(covey) == 0)


def await_new_host(covey, old_host):
    eventually(lambda: not running(old_host))
    covey.json("status")


def test_a_database_that_is_deleted_under_the_host_is_written_again_whole(covey):
    Shell(covey, "--name", "builder")
    covey.json("note", "plan", "first")
    before = panes_of(covey, "handle", "tab")
    delete(covey, "covey.db*")
    covey.json("note", "later", "second")
    covey.json("restart")
    assert panes_of(covey, "handle", "tab") == before
    assert "first" in covey.run("note", "plan").stdout and "second" in covey.run("note", "later").stdout
    assert "written again with nothing lost" in doctor_says(covey, "database")


def test_what_is_stored_after_the_log_alone_was_deleted_outlasts_a_crash(covey):
    delete(covey, "covey.db-*")
    eventually(lambda: notices(covey))
    covey.json("note", "plan", "kept")
    crash(covey)
    assert "kept" in covey.run("note", "plan").stdout


def test_panes_keep_their_ids_names_tokens_and_workspaces_when_the_database_is_emptied(covey):
    (other := covey.root / "other").mkdir()
    covey.json("start", cwd=other, env={"ITS_OWN": "plum"})
    first = Shell(covey, "--name", "builder")
    second = Shell(covey, cwd=other)
    covey.json("close", closed := Shell(covey).id)
    token, host = first.token, covey.host()
    before = panes_of(covey, "handle", "workspace", "cwd")

    await_checkpoint(covey)
    (covey.home / "covey.db").write_bytes(b"")
    await_new_host(covey, host)

    assert panes_of(covey, "handle", "workspace", "cwd") == before
    assert Web(covey).mcp_session(token)["Mcp-Session-Id"]
    assert second.run("covey status --json").json["pane"] == second.id
    newest = Shell(covey, cwd=other)
    assert (newest.id, newest.run("echo $ITS_OWN").out) == (closed + 1, "plum\n")
    assert "adopted the 2 panes" in doctor_says(covey, "database")


def test_no_turn_or_card_gets_an_id_that_was_given_before_the_database_was_lost(covey):
    pane = busy_agent(covey)
    turn = covey.json("prompt", pane, "First", "--no-wait")["turn"]
    delete(covey, "covey.db")
    card = only_card(covey)["id"]
    end_host(covey)
    delete(covey, "covey.db*")
    assert covey.json("prompt", pane, "Second", "--no-wait")["turn"] > turn
    assert only_card(covey)["id"] == card + 1


def test_panes_and_the_port_are_kept_when_the_database_goes_while_there_is_no_host(covey):
    Shell(covey, "--name", "builder")
    before, url = panes_of(covey, "handle"), covey.json("status")["mcp_url"]
    end_host(covey)
    delete(covey, "covey.db*")
    assert (panes_of(covey, "handle"), covey.json("status")["mcp_url"]) == (before, url)


def test_an_older_backup_is_taken_up_without_ending_what_has_started_since(covey):
    Shell(covey)
    covey.json("note", "plan", "old")
    covey.stop()
    backup = shutil.copy(covey.home / "covey.db", covey.root / "backup.db")
    covey.start()
    covey.json("note", "plan", "new")
    # The backup has this pane, with the token of a program that has ended since.
    token = covey.json("run", 1, "echo $COVEY_TOKEN")["output"].strip()
    Shell(covey)
    before, host = panes_of(covey), covey.host()
    await_checkpoint(covey)
    # The record of a pane's call stays in the log for a while, and does not belong on top of the backup.
    covey.json("status", env={"COVEY_TOKEN": token})
    eventually(lambda: log_size(covey) > 0)

    shutil.copy(backup, covey.home / "covey.db")
    await_new_host(covey, host)

    assert panes_of(covey) == before
    assert Web(covey).mcp_session(token)["Mcp-Session-Id"]
    assert "old" in covey.run("note", "plan").stdout
    with closing(sqlite3.connect(covey.home / "covey.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_prompt_that_waits_in_a_backup_is_not_typed(covey):
    pane = busy_agent(covey)
    turn = covey.json("prompt", pane, "Only once", "--no-wait")["turn"]
    end_host(covey)
    backup = shutil.copy(covey.home / "covey.db", covey.root / "backup.db")
    covey.json("interrupt")
    end_host(covey)
    shutil.copy(backup, covey.home / "covey.db")
    assert listed(covey, pane)["prompts"] == []
    assert "replaced by an older copy" in covey.run("wait", "--turn", turn).stdout


def test_another_home_s_database_gives_no_folder_the_environment_of_another(stopped_covey):
    covey = stopped_covey
    with closing(Database(backup := str(covey.root / "foreign.db"), migrations())) as foreign:
        foreign.insert("workspaces", **asdict(Workspace(1, "project", str(covey.folder), 0, 0, 0, closed=False)))
    (other := covey.root / "other").mkdir()
    covey.json("start", cwd=other, env={"ITS_KEY": "plum"})
    shell = Shell(covey, cwd=other)
    end_host(covey)
    shutil.copy(backup, covey.home / "covey.db")
    assert shell.run("covey status --json").json["workspace"] == "other"
    assert Shell(covey).run("echo $ITS_KEY").out == "\n"
    assert Shell(covey, cwd=other).run("echo $ITS_KEY").out == "plum\n"


def test_a_pane_that_was_being_closed_is_still_ended_and_is_no_cause_for_a_notice(covey):
    shell = Shell(covey)
    program = psutil.Process(listed(covey, shell.id)["pid"])
    covey.json("close", shell.id, "--grace", 60)
    crash(covey)
    assert (panes_of(covey), notices(covey)) == ([], [])
    eventually(lambda: not running(program))


def test_the_owner_s_next_command_prints_a_notice_once(covey):
    token = Shell(covey).token
    delete(covey, "covey.db")
    eventually((covey.home / "covey.db").exists)
    assert "database" not in covey.run("status", env={"COVEY_TOKEN": token}).stderr
    assert "covey: The database" in covey.run("status", "--json").stderr
    assert covey.run("status").stderr == ""


def test_a_notice_stays_through_restarts_until_it_is_dismissed(covey):
    delete(covey, "covey.db")
    only_card(covey)
    covey.json("restart")
    covey.json("deny", only_card(covey)["id"])
    covey.json("restart")
    assert (notices(covey), doctor_says(covey, "database")) == ([], "")
