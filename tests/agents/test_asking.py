"""Agents that run everything unasked by default start in an asking mode, or else their pane says that they skip."""

import json

import pytest

from tests.agents.test_dialogs import Story
from tests.lab.model import ToolCall
from tests.lab.panes import Shell, listed, only_card
from tests.lab.waiting import eventually


@pytest.fixture
def programs(stopped_covey):
    """Scripts in the place of the agents, which print how they were started and then wait."""
    folder = stopped_covey.root / "agents"
    folder.mkdir()
    for name in "amp", "cline", "goose", "omp", "pi":
        (folder / name).write_text('#!/bin/sh\necho "started $* mode=$GOOSE_MODE."\nread line\n')
        (folder / name).chmod(0o755)
    stopped_covey.env["PATH"] = f"{folder}:{stopped_covey.env['PATH']}"
    stopped_covey.start()
    return folder


def started(covey, pane):
    """The words that the agent was given, and whether its pane shows that it skips approvals."""
    words = covey.json("wait", pane, "--regex", "started .*mode=[a-z_]*[.]")["match"]
    view = eventually(lambda: (found := listed(covey, pane))["agent"] and found)
    return words, view["skips_approvals"]


def test_each_asks_unless_the_person_chose_otherwise_or_it_cannot(stopped_covey, programs):
    covey = stopped_covey
    cases = [
        (["cline"], "started --auto-approve false mode=.", False),
        (["cline", "--skip-approvals"], "started --auto-approve true mode=.", True),
        (["cline", "--", "-y"], "started -y mode=.", True),
        (["cline", "--", "--auto-approve=false"], "started --auto-approve=false mode=.", False),
        (["goose"], "started session mode=approve.", False),
        (["goose", "--skip-approvals"], "started session mode=auto.", True),
        (["amp"], "started  mode=.", True),
    ]
    for args, words, skips in cases:
        assert started(covey, covey.json("new", "--agent", *args)["pane"]) == (words, skips), args
    assert "--approval-mode always-ask" in covey.json("new", "--agent", "omp")["command"]
    assert "skips approvals" in next(row for row in covey.run("panes").stdout.splitlines() if " amp " in row)


@pytest.mark.parametrize(
    ("typed", "words", "skips"),
    [
        ("cline", "started --auto-approve false mode=.", False),
        ("{programs}/cline", "started  mode=.", True),
        ("GOOSE_MODE=auto goose", "started session mode=auto.", True),
        ("GOOSE_MODE=smart_approve goose session", "started session mode=smart_approve.", False),
        ("goose -dir migrations up", "started -dir migrations up mode=.", True),
        ("{programs}/pi", "started  mode=.", True),
    ],
)
def test_typed_at_a_shell(stopped_covey, programs, typed, words, skips):
    pane = Shell(stopped_covey).id
    stopped_covey.json("send", pane, typed.format(programs=programs), "--enter")
    assert started(stopped_covey, pane) == (words, skips)


def test_the_pane_of_a_gated_agent_follows_the_setting_also_after_a_restart(host):
    host.install("pi")
    pane = host.json("new", "--agent", "pi")["pane"]
    host.json("restart")
    assert not listed(host, pane)["skips_approvals"]
    host.json("settings", "gate", "false")
    assert listed(host, pane)["skips_approvals"]


def test_an_agent_that_cannot_ask_is_started_by_another_only_on_a_card_with_a_warning(host):
    host.install("amp")
    host.json("policy", "set", "new", "allow")
    Shell(host).begin("covey new --agent amp")
    assert "without asking" in only_card(host)["warning"]


def test_restarting_it_to_ask_says_that_this_cannot_be_done(host):
    host.install("amp")
    pane = host.json("new", "--agent", "amp")["pane"]
    assert "no way to make Amp ask" in host.json("switch", pane, "--skip-approvals=false", code=1)["error"]


@pytest.mark.timeout(400)
def test_pi_reads_the_project_unasked_and_asks_for_all_else_unless_it_skips_approvals(stopped_lab):
    covey = stopped_lab.covey
    covey.start()
    (covey.folder / "notes.txt").write_text("in the project")
    story = Story(stopped_lab, "pi")
    story.begin(ToolCall("read", {"path": "notes.txt"}))
    assert "in the project" in story.end()
    for call in ToolCall("read", {"path": "../home/.bashrc"}), story.agent.shell("touch asked"):
        story.begin(call)
        covey.json("deny", story.card()["id"])
        story.end()
    covey.json("switch", story.pane, "--skip-approvals")
    story.touch("unasked")
    story.end()
    assert (story.made("asked"), story.made("unasked")) == (False, True)
    assert listed(covey, story.pane)["skips_approvals"]


def set_permissions(lab, permission):
    path = lab.covey.user_home / ".config/opencode/opencode.json"
    settings = json.loads(path.read_text())
    del settings["permission"]
    path.write_text(json.dumps(settings | permission))


@pytest.mark.timeout(400)
def test_opencode_asks_where_its_settings_say_nothing(lab):
    set_permissions(lab, {})
    story = Story(lab, "opencode")
    for call in story.agent.shell("touch made"), story.write("made", "text"):
        story.begin(call)
        lab.covey.json("deny", story.card()["id"])
        story.end()
    assert (story.made("made"), listed(lab.covey, story.pane)["skips_approvals"]) == (False, False)


@pytest.mark.timeout(400)
def test_opencode_shows_that_it_skips_where_its_settings_allow_every_command(lab):
    set_permissions(lab, {"permission": "allow"})
    story = Story(lab, "opencode")
    story.touch("made")
    story.end()
    assert (story.made("made"), listed(lab.covey, story.pane)["skips_approvals"]) == (True, True)
