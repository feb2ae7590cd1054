"""`usage`, on transcripts that the tests write."""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from covey.features.usage import ledger
from tests.lab.panes import Shell, only_card
from tests.lab.repos import project
from tests.lab.spending import OPUS, append, codex_limits, converse, request, stamp
from tests.lab.transcript_samples import IDS, install, path_of

RECORDINGS = Path(__file__).parents[2] / "agents/recordings"


def costs(host, by="agent", *options):
    return {row["name"]: row["cost"] for row in host.json("usage", "--by", by, *options)["rows"]}


def total(host, *options):
    return host.json("usage", *options)["total"]["cost"]


def test_every_agent_that_records_tokens_is_counted_in_its_folder(host):
    for name in IDS:
        install(name, host.user_home, host.folder)
    for name, path in [
        ("copilot", ".copilot/session-state/one/events.jsonl"),
        ("grok", ".grok/sessions/%2Fproject/one/updates.jsonl"),
        ("omp", ".omp/agent/sessions/project/1_one.jsonl"),
    ]:
        append(host.user_home / path).write_bytes(
            gzip.decompress((RECORDINGS / name / "transcript.jsonl.gz").read_bytes())
        )
    report = host.json("usage", "--by", "agent")
    requests = dict.fromkeys(IDS, 2) | {"claude": 3, "copilot": 8, "grok": 6, "omp": 9}
    assert {row["name"]: (row["input"], row["output"]) for row in report["rows"]} == {
        name: (10 * count, 5 * count) for name, count in requests.items()
    }
    assert costs(host, "agent", "--workspace", "project").keys() == IDS.keys()
    assert host.json("usage", "--by", "agent") == report


def test_repeats_forks_and_subagents_count_once_and_stay_counted(host):
    first = request(1, ago=100, key="first")
    original = converse(host, request(0.5, ago=101, key="first"), first, first)
    append(original.with_suffix("") / "subagents/agent-1.jsonl", request(2) | {"cwd": str(host.folder)})
    assert total(host) == 3
    converse(host, first, request(4), folder=Path("/elsewhere"))
    assert costs(host, "workspace") == {"/elsewhere": 4, "project": 3}
    original.unlink()
    host.crash()
    assert costs(host, "workspace") == {"/elsewhere": 4, "project": 3}


def test_a_file_is_followed_as_it_grows_is_half_written_and_is_rewritten(host):
    path = converse(host, request(1, key="streamed", ago=3600))
    assert total(host) == 1
    whole = json.dumps(request(2, key="streamed")) + "\n"
    for part, expected in (whole[:-30], 1), (whole[-30:], 2):
        with path.open("a") as file:
            file.write(part)
        assert total(host) == expected
    before = path.read_text()
    path.write_text(json.dumps(request(8)) + "\n" + before)
    assert total(host) == 10


def test_odd_files_and_rows_hide_nothing_else(host):
    huge = request(1) | {"timestamp": "9999-01-01T00:00:00Z"}
    path = converse(
        host, huge, {"input_tokens": []}, request(2) | {"text": "\ud83d"}, request(4) | {"timestamp": "now"}
    )
    with path.open("ab") as file:
        file.write(b'\xff{"input_tokens"\n' + json.dumps(request(8)).encode() + b"\n")
    os.mkfifo(path.with_name("pipe.jsonl"))
    path.with_name("loop").symlink_to(path.parent)
    append(Path(os.fsdecode(bytes(path.parent) + b"/\xff.jsonl")), request(16))
    assert total(host) == 31


def test_codex_conversations_with_equal_counts_are_apart_and_a_fork_is_not(host):
    def rollout(name, *ancestors, ago):
        metas = [{"type": "session_meta", "payload": {"id": one, "cwd": f"/{one}"}} for one in (name, *ancestors)]
        info = {"last_token_usage": {"input_tokens": 200_000}, "total_token_usage": {"total_tokens": 200_000}}
        count = {"type": "event_msg", "timestamp": stamp(ago), "payload": {"type": "token_count", "info": info}}
        context = {"type": "turn_context", "payload": {"model": OPUS}}
        append(path_of("codex", host.user_home, "", name), *metas, context, count, count)

    rollout("fork", "one", ago=0)
    assert total(host) == 1
    rollout("one", ago=5000)
    rollout("two", ago=5000)
    assert costs(host, "workspace") == {"/one": 1, "/two": 1}


def test_a_fork_in_opencode_adds_only_its_own_messages(host):
    with closing(sqlite3.connect(install("opencode", host.user_home, host.folder), isolation_level=None)) as database:
        database.execute("INSERT INTO session (id) VALUES ('fork')")
        database.execute("INSERT INTO message SELECT 'copy' || id, 'fork', time_created, data FROM message")
        assert host.json("usage")["total"]["input"] == 20
        message = {"role": "assistant", "time": {"created": 1e12}, "tokens": {"input": 7}}
        database.execute("INSERT INTO message VALUES ('new', 'fork', 2e12, ?)", (json.dumps(message),))
    assert host.json("usage")["total"]["input"] == 27


def test_a_price_that_is_unknown_is_never_zero(host):
    converse(host, request(1), request(1, "homemade"))
    report = host.json("usage", "--by", "model")
    assert [(one["cost"], one["known_cost"]) for one in [*report["rows"], report["total"]]] == [
        (1, 1),
        (None, 0),
        (None, 1),
    ]
    lines = [" ".join(line.split()) for line in host.run("usage", "--by", "model").stdout.splitlines()]
    assert lines[2:] == [
        "homemade 200,000 0 0 0 unknown",
        "Total 400,000 0 0 0 $1.00 + unknown",
        "Costs are estimates at API list prices. A subscription is not billed by them.",
        "No price is known for homemade.",
    ]


def test_requests_that_are_summed_keep_their_own_tiers(host):
    converse(host, *(request(size, "claude-sonnet-4-5") for size in (0.5, 1, 1.5)))
    assert total(host) == pytest.approx(0.1 * 3 + 0.2 * 3 + 0.3 * 6)


def test_since_is_exact_and_days_are_local(host):
    converse(host, request(1, ago=3 * 86400), request(2, ago=7205), request(4, ago=7195))
    day = time.strftime("%Y-%m-%d", time.localtime(time.time() - 3 * 86400))
    assert (total(host, "--since", "2h"), total(host, "--since", day), costs(host, "day")[day]) == (4, 7, 1)
    assert host.json("usage", "--by", "agent", "--daily")["rows"][0]["days"][day]["cost"] == 1
    assert "No agent has recorded any tokens since 2999" in host.run("usage", "--since", "2999-01-01").stdout
    assert "give a length such as 2h" in host.json("usage", "--since", "lately", code=2)["error"]


def test_a_worktree_keeps_its_usage_after_it_is_removed(stopped_host):
    host = stopped_host
    project(host, {"a": "a"})
    host.start()
    path = Path(host.json("worktree", "new", "fix")["path"])
    converse(host, request(1), folder=path / "deeper")
    converse(host, request(2))
    assert costs(host, "worktree") == {None: 2, "fix": 1}
    host.json("worktree", "remove", "fix")
    assert (costs(host, "worktree"), costs(host, "workspace")) == ({None: 2, "fix": 1}, {"project": 3})


def test_limits_are_shown_until_they_reset(host):
    codex_limits(host, primary=(300, 20, 600), secondary=(10080, 5, 9000))
    codex_limits(host, primary=(299, 42, 600), secondary=(10080, 7, 9000))
    quota = {"rateLimitType": "five_hour", "resetsAt": int(time.time()) + 600}
    converse(host, request(0, "<synthetic>") | {"error": "rate_limit", "quotaLimits": quota})
    report = host.json("usage")
    shown = [(one["agent"], one["name"], one["percent"]) for one in report["limits"]]
    assert shown == [("claude", "5 hours", 100), ("codex", "5 hours", 42), ("codex", "7 days", 7)]
    assert "such as codex's plus plan" in report["estimate"]
    host.advance(601)
    assert [one["name"] for one in host.json("usage")["limits"]] == ["7 days"]


def test_an_agent_sees_its_own_workspace_and_asks_for_another(host, tmp_path):
    shell = Shell(host)
    (other := tmp_path / "other").mkdir()
    host.json("workspace", "new", other)
    converse(host, request(1))
    converse(host, request(2, "secret-model"), folder=other)
    converse(host, request(4), folder=Path("/private"))
    report = shell.run("covey usage --by workspace --json").json
    assert ([row["name"] for row in report["rows"]], report["total"]["cost"], report["unpriced"]) == (
        ["project"],
        1,
        [],
    )
    finish = shell.begin("covey usage --workspace other --json")
    host.json("deny", only_card(host)["id"])
    assert finish().json["status"] == "denied"


def test_a_folder_that_the_owner_has_named_once_is_remembered(host, tmp_path):
    append(tmp_path / "work/projects/one/talk.jsonl", request(1))
    assert host.json("usage", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "work")})["total"]["cost"] == 1
    append(tmp_path / "work/projects/one/talk.jsonl", request(2))
    assert total(host) == 3


def test_a_damaged_index_is_set_aside(host):
    converse(host, request(1))
    (host.home / ledger.INDEX).write_bytes(b"no database" * 100)
    assert "was damaged" in host.json("usage", code=1)["error"]
    assert total(host) == 1


def test_workers_read_a_large_backlog(covey):
    padding = {"type": "user", "text": "x" * ledger.READ_IN_HOST}
    shared = request(1)
    for _ in range(3):
        converse(covey, shared, padding, request(2))
    assert not (covey.home / ledger.INDEX).exists()
    assert costs(covey, "workspace") == {"project": 7}


def test_a_host_loads_no_parser_or_price_until_it_is_asked():
    program = "import sys, covey.features.registry; sys.exit(bool({'msgspec', 'genai_prices'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", program], check=True)
