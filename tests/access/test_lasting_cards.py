"""A card lasts as long as its dialog, and the record says how the dialog ended. `cat` stands in for the agent."""

import psutil
import pytest

from covey.access.agent_dialogs.machine import REDRAW_SECONDS
from tests.lab.callers import Member, Owner
from tests.lab.clients import crash
from tests.lab.host import limited
from tests.lab.panes import Shell, busy_agent, listed, only_card, report
from tests.lab.waiting import eventually

# Codex's, which its catalog file knows as the question whether to trust a folder.
TRUST_DIALOG = "Trust this folder?\n\n› 1. Trust and continue\n  2. Quit"
# One page of the database's log needs more than this, even just after a checkpoint has emptied it. host.log needs less.
FULL_DISK = 4096


@pytest.fixture
def agent(host):
    return busy_agent(host)


def show_dialog(host, agent):
    report(host, agent, "state=blocked:kind=permission")


def hide_dialog(host, agent):
    report(host, agent, "state=working")
    host.advance(REDRAW_SECONDS)


def dialog_entries(host):
    entries = host.json("activity")["activity"]
    return [(entry["outcome"], entry["reason"]) for entry in entries if entry["tool"] == "permission"]


def test_a_trust_dialog_has_a_card(host):
    script = host.root / "codex"
    script.write_text(f"echo '{TRUST_DIALOG}'; cat")
    pane = host.json("new", "--", "sh", script)["pane"]
    host.settled()
    card = only_card(host)
    assert (card["pane"], card["sentence"].partition(" ")[2]) == (pane, "asks for your trust.")


def test_a_card_outlasts_its_time_and_keys_until_its_dialog_is_answered_in_the_pane(host, agent):
    show_dialog(host, agent)
    card = only_card(host)
    host.json("key", agent, "Down")
    host.advance(3600)
    assert (host.json("approvals")["approvals"], card["expires"]) == ([card], None)
    hide_dialog(host, agent)
    assert not host.json("approvals")["approvals"]
    assert dialog_entries(host) == [("answered", "in the pane")]


def test_a_dialog_that_goes_by_itself_is_not_recorded_as_answered(host, agent):
    show_dialog(host, agent)
    only_card(host)
    hide_dialog(host, agent)
    assert not host.json("approvals")["approvals"]
    assert dialog_entries(host) == [("withdrawn", "its dialog has left the screen")]


def test_a_dialog_with_no_card_is_listed_and_its_answer_recorded(host, agent):
    host.json("settings", "agent_cards", "false")
    show_dialog(host, agent)
    host.json("wait", agent, "--state", "blocked")
    handle = listed(host, agent)["handle"]
    assert host.run("approvals").stdout == f"{handle} is blocked (permission); answer it in its pane.\n"
    host.json("key", agent, "Enter")
    hide_dialog(host, agent)
    assert dialog_entries(host) == [("answered", "in the pane")]
    assert host.run("approvals").stdout == "Nothing waits for the owner.\n"


def test_anyone_else_is_told_that_they_see_only_their_own(host, agent):
    show_dialog(host, agent)
    only_card(host)
    told = Shell(host).run("covey approvals").out
    assert told == "None of your requests waits. You see only your own; the owner sees all that waits.\n"


@pytest.mark.linux
def test_a_card_raised_on_a_full_disk_is_logged_and_its_id_never_used_again(covey):
    agent = busy_agent(covey)
    owner = Owner(covey)
    host = covey.host()
    host.rlimit(psutil.RLIMIT_FSIZE, (FULL_DISK, psutil.RLIM_INFINITY))
    show_dialog(covey, agent)
    (card,) = eventually(lambda: owner("approvals")["approvals"])
    assert f"Approval {card['id']} is raised" in covey.log
    crash(covey)
    Shell(covey).begin("covey new")
    assert all(later["id"] > card["id"] for later in eventually(lambda: covey.json("approvals")["approvals"]))


@pytest.mark.linux
def test_an_edit_that_loosens_the_policy_on_a_full_disk_gets_its_card_and_waits(covey):
    owner = Owner(covey)
    reader = Member(owner.web, "reader")
    with limited(covey.host(), psutil.RLIMIT_FSIZE, FULL_DISK):
        (covey.home / "config.toml").write_text('[policy.tools]\nsend = "allow"\nread = "off"\n')
        (card,) = eventually(lambda: owner("approvals")["approvals"])
        assert "policy.tools.send" in card["detail"]
        assert "turned `read` off" in reader.refused("read", pane="1")
