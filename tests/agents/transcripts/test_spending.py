"""What a conversation has spent, by each agent's record."""

import gzip
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import astuple
from datetime import UTC, datetime
from pathlib import Path

import pytest
from genai_prices import Usage, calc_price

from covey.agents import transcripts
from covey.agents.metering.readings import Request
from covey.agents.transcripts.lines import JsonLinesTranscript
from covey.agents.transcripts.prices import cost_of
from covey.agents.transcripts.spending import Spending, spending_of
from tests.lab.transcript_samples import IDS, install, path_of

RECORDINGS = Path(__file__).parents[1] / "recordings"
# A million tokens cost $5 in, $25 out, $0.50 from the cache, and $6.25 into it, or $10 for an hour.
OPUS = "claude-opus-4-5"
HEADERS = {
    "claude": {"cwd": "/project"},
    "codex": {"type": "session_meta", "payload": {"id": "main", "session_id": "main"}},
    "copilot": {"type": "session.start"},
    "gemini": {"sessionId": "main"},
    "grok": {"params": {"sessionId": "main"}},
    "omp": {"type": "session"},
    "pi": {"type": "session"},
    "qwen": {"cwd": "/project"},
}


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))


def read(name, path):
    return spending_of(JsonLinesTranscript(transcripts.load(name), path))


def counts(spending):
    return astuple(spending)[:4]


@pytest.fixture
def day(tmp_path):
    """The folder of the conversation's file, which lies as deep as Codex's."""
    return tmp_path / "sessions/2027/01/02"


@pytest.fixture
def spent(day):
    def spent(name, *records):
        write(day / "main.jsonl", HEADERS[name], *records)
        return read(name, day / "main.jsonl")

    return spent


def test_spendings_add_up_and_an_unknown_cost_stays_unknown():
    assert Spending(1, 2, 3, 4, 0.5) + Spending(10, 20, 30, 40, 1.0) == Spending(11, 22, 33, 44, 1.5)
    assert (Spending(cost=None) + Spending()).cost is (Spending() + Spending(cost=None)).cost is None
    assert Spending(1, 2, 3, 4).tokens == 10


@pytest.mark.parametrize(
    ("name", "requests", "cost"),
    [
        # Only Claude counts the request that was interrupted.
        ("claude", 3, (30 * 4 + 15 * 20) / 1e6),
        ("codex", 2, None),
        ("gemini", 2, (20 * 0.3 + 10 * 2.5) / 1e6),
        ("opencode", 2, None),
        ("pi", 2, None),
        ("qwen", 2, None),
    ],
)
def test_a_sample_has_spent_what_the_scripted_model_reported(name, requests, cost, tmp_path):
    install(name, tmp_path, tmp_path)
    transcript = transcripts.load(name).find({"HOME": str(tmp_path)}, str(tmp_path), IDS[name])
    assert spending_of(transcript) == Spending(10 * requests, 5 * requests, cost=pytest.approx(cost))


@pytest.mark.parametrize(("name", "requests"), [("copilot", 8), ("grok", 6), ("omp", 9)])
def test_a_recording_has_spent_what_the_scripted_model_reported(name, requests, tmp_path):
    path = tmp_path / "main.jsonl"
    path.write_bytes(gzip.decompress((RECORDINGS / name / "transcript.jsonl.gz").read_bytes()))
    assert read(name, path) == Spending(10 * requests, 5 * requests, cost=None)


def test_crush_keeps_only_its_last_count_and_so_does_not_say(tmp_path):
    (tmp_path / ".crush").mkdir()
    with closing(sqlite3.connect(tmp_path / ".crush/crush.db")) as database:
        script = gzip.decompress((RECORDINGS / "crush/transcript.sql.gz").read_bytes()).decode()
        database.executescript(f"PRAGMA synchronous = OFF; {script}")
    (transcript,) = transcripts.load("crush").in_folder({"HOME": str(tmp_path)}, str(tmp_path))
    assert spending_of(transcript) is None


def claude(key, model=OPUS, **usage):
    return {"type": "assistant", "message": {"id": key, "model": model, "usage": usage}}


def test_claude_counts_a_message_once_by_its_last_row(spent):
    cached = {"cache_read_input_tokens": 2000, "cache_creation_input_tokens": 400}
    usage = {"input_tokens": 100, **cached, "cache_creation": {"ephemeral_1h_input_tokens": 300}}
    cost = (100 * 5 + 40 * 25 + 2000 * 0.5 + 100 * 6.25 + 300 * 10) / 1e6
    rows = [claude("a", output_tokens=output, **usage) for output in (1, 1, 40)]
    assert spent("claude", *rows) == Spending(100, 40, 2000, 400, pytest.approx(cost))


def test_claude_counts_its_subagents_wherever_they_are_written(spent, day):
    sidechain = claude("b", input_tokens=20) | {"isSidechain": True}
    write(day / "main/subagents/agent-1.jsonl", sidechain, claude("c", input_tokens=300))
    write(day / "main/subagents/workflows/one/agent-2.jsonl", claude("d", input_tokens=4000))
    write(day / "other/subagents/agent-3.jsonl", claude("e", input_tokens=50_000))
    os.mkfifo(day / "main/subagents/pipe.jsonl")
    result = {"type": "user", "toolUseResult": {"usage": {"input_tokens": 300}}}
    assert spent("claude", claude("a", input_tokens=1), sidechain, result).input == 4321


def test_claudes_fast_mode_costs_more(spent):
    fast, standard = (
        spent("claude", claude("a", "claude-opus-5-6", input_tokens=100, speed=speed)) for speed in ("fast", "standard")
    )
    assert fast.cost > standard.cost


def test_only_a_request_with_tokens_can_make_the_cost_unknown(spent):
    known = claude("a", input_tokens=1_000_000)
    assert spent("claude", known, claude("b", "<synthetic>", input_tokens=0)).cost == 5
    assert spent("claude", known, claude("b", "homemade", input_tokens=1)) == Spending(1_000_001, cost=None)


def test_a_record_without_counts_does_not_say(spent):
    assert spent("claude", claude("a", input_tokens=0), claude("b", input_tokens="many")) is None


CODEX_USAGE = {"input_tokens": 1000, "cached_input_tokens": 600, "output_tokens": 50, "reasoning_output_tokens": 20}


def token_count(total):
    info = {"last_token_usage": CODEX_USAGE, "total_token_usage": {"total_tokens": total}}
    return {"type": "event_msg", "payload": {"type": "token_count", "info": info}}


def usage_record(key):
    return {"type": "token_usage_record", "payload": {"response_id": key, "model": OPUS, "usage": CODEX_USAGE}}


def test_codex_skips_repeated_counts_and_prices_each_by_its_turns_model(spent):
    first, second = ({"type": "turn_context", "payload": {"model": model}} for model in (OPUS, "gpt-5"))
    cost = (400 * 5 + 600 * 0.5 + 50 * 25 + 400 * 1.25 + 600 * 0.125 + 50 * 10) / 1e6
    rows = [first, token_count(1050), token_count(1050), second, token_count(1050), token_count(2100)]
    assert spent("codex", *rows) == Spending(800, 100, 1200, 0, pytest.approx(cost))


def test_codex_counts_its_own_subagents_but_not_what_they_inherit(spent, day):
    for owner in "main", "other":
        meta = {"type": "session_meta", "payload": {"id": "child", "session_id": owner, "source": {"subagent": {}}}}
        inherited = [usage_record("a"), token_count(1050)]
        write(day.with_name("03") / f"rollout-{owner}.jsonl", meta, *inherited, usage_record(owner))
    assert counts(spent("codex", usage_record("a"), token_count(1050))) == (800, 100, 1200, 0)


def test_gemini_counts_a_rewritten_message_once_with_its_thoughts_and_subagents(spent, day):
    tokens = {"input": 1000, "cached": 600, "output": 30, "thoughts": 20, "tool": 7}
    message = {"id": "a", "type": "gemini", "model": OPUS, "tokens": tokens}
    write(day / "main/child.jsonl", message | {"id": "b"})
    write(day / "session-resumed.jsonl", HEADERS["gemini"], message, message | {"id": "c"})
    write(day / "session-other.jsonl", {"sessionId": "other"}, message | {"id": "d"})
    rows = [message | {"tokens": None}, message, message, {"$set": {"messages": [message]}}]
    assert counts(spent("gemini", *rows)) == (3 * 407, 3 * 50, 3 * 600, 0)


@pytest.mark.parametrize("output", [30, 50], ids=["thoughts apart", "thoughts within"])
def test_qwen_counts_thoughts_once_and_its_subagents(spent, output):
    event = {"event.name": "qwen-code.api_response", "input_token_count": 1000, "cached_content_token_count": 600}
    event |= {"output_token_count": output, "thoughts_token_count": 20, "total_token_count": 1050}
    rows = [{"systemPayload": {"uiEvent": event | more}} for more in ({}, {"subagent_name": "general"})]
    assert counts(spent("qwen", *rows)) == (800, 100, 1200, 0)


def test_opencode_counts_the_sessions_beneath_its_own(tmp_path):
    install("opencode", tmp_path, tmp_path)
    tokens = {"input": 100, "output": 30, "reasoning": 20, "cache": {"read": 600, "write": 7}}
    message = json.dumps({"role": "assistant", "summary": True, "tokens": tokens})
    with closing(sqlite3.connect(path_of("opencode", tmp_path, tmp_path, ""))) as database, database:
        for session, parent in ("child", IDS["opencode"]), ("grandchild", "child"), ("other", None):
            database.execute("INSERT INTO session (id, parent_id) VALUES (?, ?)", (session, parent))
            database.execute("INSERT INTO message VALUES (?, ?, 1, ?)", (f"of {session}", session, message))
    transcript = transcripts.load("opencode").find({"HOME": str(tmp_path)}, str(tmp_path), IDS["opencode"])
    assert counts(spending_of(transcript)) == (220, 110, 1200, 14)


PI_USAGE = {"input": 100, "output": 50, "reasoning": 20, "cacheRead": 600, "cacheWrite": 8}
PI_MESSAGE = {"type": "message", "id": "a", "message": {"role": "assistant", "model": OPUS, "usage": PI_USAGE}}


def test_pi_counts_summaries_and_requests_outside_the_conversation(spent):
    rows = [{"type": "compaction", "usage": PI_USAGE}, {"type": "usage", "model": OPUS, "usage": PI_USAGE}]
    cost = 3 * (100 * 5 + 50 * 25 + 600 * 0.5 + 8 * 6.25) / 1e6
    assert spent("pi", PI_MESSAGE, *rows) == Spending(300, 150, 1800, 24, pytest.approx(cost))


def test_omp_counts_its_subagents(spent, day):
    write(day / "main/0-Explore.jsonl", PI_MESSAGE | {"timestamp": "2027-01-02T00:00:00Z"})
    assert counts(spent("omp", PI_MESSAGE)) == (200, 100, 1200, 16)


def test_copilot_takes_cached_tokens_out_of_its_input_and_counts_subagents(spent):
    usage = {"inputTokens": 1000, "outputTokens": 50, "cacheReadTokens": 600, "cacheWriteTokens": 100}
    row = {"type": "session.usage_record", "id": "a", "data": {"usage": usage}}
    assert counts(spent("copilot", row, row | {"id": "b", "agentId": "child"})) == (600, 100, 1200, 200)


def test_groks_sum_for_a_turn_is_not_priced_as_one_large_request(spent):
    usage = {"inputTokens": 300_000, "cachedReadTokens": 100_000, "modelCalls": 3}
    update = {"sessionUpdate": "turn_completed", "usage": usage | {"modelUsage": {"claude-sonnet-4-5": usage}}}
    assert spent("grok", {"params": {"update": update}}) == Spending(200_000, 0, 100_000, 0, pytest.approx(0.63))


def test_the_tier_of_a_price_goes_by_each_requests_size(spent):
    rows = [claude(str(n), "claude-sonnet-4-5", input_tokens=n) for n in (100_000, 200_000, 300_000)]
    assert spent("claude", *rows).cost == pytest.approx(0.1 * 3 + 0.2 * 3 + 0.3 * 6)


@pytest.mark.parametrize("size", [1000, 400_000])
@pytest.mark.parametrize("year", [2025, 2027])
@pytest.mark.parametrize(
    ("model", "seller"),
    [
        *((model, None) for model in ("claude-sonnet-4-5", "gpt-5.4", "o3", "gemini-2.5-pro", "grok-4", "kimi-k2")),
        ("anthropic/claude-sonnet-4.5", "openrouter"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "aws"),
    ],
)
def test_a_cost_is_what_the_package_itself_works_out(model, seller, year, size):
    moment = datetime(year, 1, 1, tzinfo=UTC)
    cached = {"cache_read_tokens": size, "cache_write_tokens": 30, "cache_write_1h_tokens": 20}
    usage = Usage(input_tokens=size + 130, output_tokens=50, **cached)
    expected = calc_price(usage, model, provider_id=seller, genai_request_timestamp=moment).total_price
    assert cost_of(Request("", model, moment.timestamp(), 100, 50, size, 30, 20)) == pytest.approx(float(expected))


def test_a_model_that_is_listed_without_prices_is_not_taken_for_free():
    assert cost_of(Request("", "gemma-3", None, 100, 50)) is None


def test_an_impossible_time_is_priced_as_now():
    assert cost_of(Request("", OPUS, 1e15, 1_000_000, 0)) == 5


def test_the_prices_are_not_loaded_until_they_are_needed():
    program = "import sys, covey.agents.transcripts.spending; sys.exit('genai_prices' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
