"""Which commands outside every pane are the owner's, and what a guest there may see."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest

from covey.agents.catalog import Catalog
from tests.access.test_trust import under_agent
from tests.lab.panes import Shell, only_card

MACOS_PYTHON = "/opt/homebrew/Frameworks/Python.framework/Versions/3.13/Resources/Python.app/Contents/MacOS/Python"
AS_AGENT = {"CLAUDECODE": "1"}


@pytest.mark.parametrize("command", ["covey start --json", "covey --json"])
def test_an_agent_that_starts_covey_opens_its_folder_and_stays_a_guest(stopped_covey, command):
    script = f"{command}; covey url --json; covey status --json"
    started, link, status = under_agent(stopped_covey, script)
    assert (started["folder"], "url" in started) == (str(stopped_covey.folder), False)
    assert "Only the owner" in link["error"]
    assert status["caller"] == "guest"


def test_with_the_flag_that_agent_is_the_owner_until_covey_stops_and_no_other_is(stopped_covey):
    script = """export CODEX_THREAD_ID=a
        covey start --as-owner --json; covey restart --json; covey status --json
        (CODEX_THREAD_ID=b; covey status --json)
        covey stop --json; covey start --json; covey status --json"""
    _, _, restarted, other_session, _, _, after_stop = under_agent(stopped_covey, script)
    assert [status["caller"] for status in (restarted, other_session, after_stop)] == ["owner", "guest", "guest"]


def test_the_flag_asks_the_owner_when_covey_runs_already(host):
    asking = host.begin("start", "--as-owner", env=AS_AGENT)
    card = only_card(host)
    assert "approve its own requests" in card["warning"]
    assert host.json("status", env=AS_AGENT)["caller"] == "guest"
    host.json("approve", card["id"])
    assert asking().returncode == 0
    assert host.json("status", env=AS_AGENT)["caller"] == "owner"


def test_a_pane_cannot_ask_to_be_the_owner(host):
    assert "outside every pane" in Shell(host).run("covey start --as-owner").out


def test_the_starter_that_an_earlier_version_recorded_is_a_guest_after_a_restart(stopped_covey):
    covey = stopped_covey
    covey.json("start", "--as-owner", env=AS_AGENT)
    with closing(sqlite3.connect(covey.home / "covey.db")) as database, database:
        assert database.execute("UPDATE facts SET name = 'starter' WHERE name = 'owning agent'").rowcount == 1
    covey.json("restart", env=AS_AGENT)
    assert covey.json("status", env=AS_AGENT)["caller"] == "guest"


@pytest.mark.parametrize("command", [["read", "1"], ["panes"], ["commands", "1"], ["wait", "1", "--text", "$"]])
def test_a_guest_outside_every_workspace_asks_before_it_reads(host, command):
    Shell(host)
    host.json(*command, env=AS_AGENT)
    host.folder = host.user_home
    asking = host.begin(*command, "--json", env=AS_AGENT)
    host.json("deny", only_card(host)["id"])
    assert json.loads(asking().stdout)["status"] == "denied"


def test_the_variables_of_unknown_agents_make_a_guest_and_a_persons_own_do_not(host):
    guests = [{"AI_AGENT": "newcomer@2"}, {"AGENT": "1"}, {"OR_APP_NAME": "Aider"}]
    guests += [{"AGENT": "amp", "AMP_CURRENT_THREAD_ID": "T-1"}, {"AGENT": "goose", "GOOSE_TERMINAL": "1"}]
    owners = [{"AI_AGENT": ""}, {"AI_AGENT": "0"}, {"AGENT": "claude"}, {"AGENT": "/tmp/ssh-1/agent.7"}, {"CI": "1"}]
    owners += [{"AGENT": "amp"}, {"AGENT": "goose"}]
    callers = [host.json("status", env=env)["caller"] for env in guests + owners]
    assert callers == ["guest"] * len(guests) + ["owner"] * len(owners)


def test_a_command_beneath_a_program(covey):
    for program, variables, name in [
        ("droid", "", "guest:droid"),
        ("newcomer", "AGENT=newcomer", "guest:newcomer"),
        ("newcomer", "", "the owner"),
        ("agent", "", "the owner"),
        ("cmd", "", "the owner"),
    ]:
        (status,) = under_agent(covey, f"{variables} {covey.exe} status --json", program)
        assert status["name"] == name, (program, variables)


@pytest.mark.parametrize(
    ("argv", "agent"),
    [
        ([MACOS_PYTHON, "/Users/ann/.local/bin/aider"], "aider"),
        (["python3.14t", "-X", "utf8", "-m", "aider"], "aider"),
        (["node", "--require", "/hook.js", "/usr/lib/node_modules/command-code/dist/index.mjs"], "command-code"),
        (["bun", "run", "/home/ann/.bun/bin/omp"], "omp"),
        ([MACOS_PYTHON, "/Users/ann/backup.py"], None),
        ([sys.executable, "-m", "pytest"], None),
        (["agent", "run"], None),
    ],
)
def test_an_agent_is_recognised_under_its_interpreter(argv, agent):
    found = Catalog().recognise(argv)
    assert (found and found.id) == agent


@pytest.mark.parametrize(
    ("alias", "installed", "agent"),
    [
        ("cmd", "lib/node_modules/command-code/dist/index.mjs", "command-code"),
        ("agent", "share/cursor-agent/versions/2026.1/cursor-agent", "cursor"),
    ],
)
def test_a_common_name_counts_where_it_leads_to_the_agents_installation(tmp_path, alias, installed, agent):
    program = tmp_path / installed
    program.parent.mkdir(parents=True)
    program.touch(0o755)
    link = tmp_path / alias
    link.symlink_to(program)
    catalog = Catalog()
    assert catalog.recognise(["node", str(link)]).id == catalog.recognise([str(link), "index.js"]).id == agent
    assert catalog.named(agent).find({"PATH": str(tmp_path)}) == str(link)
