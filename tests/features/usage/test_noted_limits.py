"""The limits that Claude Code tells to Covey's mod."""

import json
import os
import time

import pytest

from covey.agents.catalog import Catalog
from covey.agents.launch.launcher import Launcher
from tests.lab.agent_panes import set_for_claude, start, subscribe
from tests.lab.refusals import unified_headers
from tests.lab.spending import converse, request, stamp
from tests.lab.waiting import eventually


def shown(covey, *fields):
    return [tuple(one[field] for field in fields) for one in covey.json("usage")["limits"]]


def test_real_claude_tells_its_limits_and_keeps_the_persons_status_line(lab):
    subscribe(lab)
    set_for_claude(lab, statusLine={"type": "command", "command": "grep -o 'five_hour[^,]*'"})
    soon, later = int(time.time()) + 7200, int(time.time()) + 300000
    pane = start(lab, "claude")
    for percent in 42, 57:
        used = {"5h-utilization": percent / 100, "5h-reset": soon, "7d-utilization": 0.17, "7d-reset": later}
        lab.model.headers = unified_headers({"status": "allowed", **used})
        lab.covey.json("prompt", pane, f"Use {percent} percent")
        expected = [("claude", "5 hours", percent, soon), ("claude", "7 days", 17, later)]
        eventually(lambda expected=expected: shown(lab.covey, "agent", "name", "percent", "resets") == expected)
    lab.covey.json("wait", pane, "--text", 'five_hour":{"used_percentage":5')


@pytest.mark.parametrize(
    ("state", "loaded"),
    [('{"oauthAccount": {"a": 1}}', True), ('{"oauthAccount": null}', False), ("{", False), (None, False)],
)
async def test_the_mod_is_loaded_only_where_claude_is_signed_in(clock, tmp_path, state, loaded):
    if state:
        (tmp_path / ".claude.json").write_text(state)
    launcher = Launcher(str(tmp_path / "state"), "http://127.0.0.1:1/mcp")
    for env in {"HOME": str(tmp_path)}, {"HOME": str(tmp_path / "other"), "CLAUDE_CONFIG_DIR": str(tmp_path)}:
        wiring = await launcher.wiring(Catalog().named("claude"), env)
        assert (str(tmp_path / "state/agents/claude/limits") in wiring.args) is loaded


def test_the_later_of_a_note_and_a_transcript_counts_for_each_account_and_bad_notes_are_left_out(host):
    (notes := host.home / "agents/claude/limit-notes").mkdir(parents=True)
    resets = int(time.time()) + 600

    def note(name, percent, age, **env):
        limit = {"kind": "five_hour", "percentUsed": percent, "resetsAt": stamp(-600)}
        (path := notes / f"{name}.json").write_text(json.dumps(limit | {"env": {"HOME": str(host.user_home), **env}}))
        os.utime(path, (time.time() - age,) * 2)

    quota = {"rateLimitType": "five_hour", "resetsAt": resets}
    refusal = {"error": "rate_limit", "quotaLimits": quota, "timestamp": stamp(30)}
    converse(host, request(0, "<synthetic>") | refusal)
    note("own", 90, 60)
    note("text", "many", 0)
    note("nan", float("nan"), 0)
    (notes / "torn.json").write_text('{"kind": "five')
    assert shown(host, "account", "percent") == [(None, 100)]
    note("own", 3, 0)
    note("work", 8, 0, CLAUDE_CONFIG_DIR="/work")
    assert set(shown(host, "account", "percent")) == {(f"{host.user_home}/.claude/projects", 3), ("/work/projects", 8)}
    host.advance(601)
    assert shown(host, "name") == []
