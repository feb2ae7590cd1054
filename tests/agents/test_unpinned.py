"""Copilot, Crush, OMP and Grok, from what they wrote when they were run with Covey."""

import gzip
import json
import os
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psutil
import pytest

from covey.agents import hooks, transcripts
from covey.agents.hooks.events import Ended, InConversation, Started
from covey.agents.hooks.requests import ToolCallNotice
from covey.agents.transcripts import conclusions
from covey.agents.transcripts.entries import ToolResult, ToolUse

RECORDINGS = Path(__file__).with_name("recordings")


def lay_out(name, path):
    path.parent.mkdir(parents=True)
    (recording,) = (RECORDINGS / name).glob("transcript.*.gz")
    content = gzip.decompress(recording.read_bytes())
    if path.suffix == ".db":
        with closing(sqlite3.connect(path)) as database:
            database.executescript(content.decode())
    else:
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("name", "place", "denied"),
    [
        ("copilot", ".copilot/session-state/id/events.jsonl", "interrupted"),
        ("crush", "project/.crush/crush.db", "interrupted"),
        ("grok", ".grok/sessions/%2Fproject/id/updates.jsonl", "interrupted"),
        ("omp", ".omp/agent/sessions/-project/time_id.jsonl", "answered"),
    ],
)
def test_a_transcript_says_how_each_turn_ended(name, place, denied, tmp_path):
    lay_out(name, tmp_path / place)
    folder = str(tmp_path / "project") if name == "crush" else "/project"
    (found,) = transcripts.load(name).in_folder({"HOME": str(tmp_path)}, folder)
    events = conclusions.events_since(found.rows(), 0)
    ends = {event.key: event for event in events if isinstance(event, Ended)}
    turns = {event.prompt: ends[event.key] for event in events if isinstance(event, Started)}
    assert [turns[prompt].how for prompt in ("This fails", "Take your time", "Zebra")] == [
        "failed",
        "interrupted",
        denied,
    ]
    assert (turns["Recall"].text, turns["Who"].text) == ("Recalled.", "Alone.")
    entries = [entry for row in found.rows() for entry in row.entries]
    results = {entry.id for entry in entries if isinstance(entry, ToolResult)}
    assert results and results <= {entry.id for entry in entries if isinstance(entry, ToolUse)}


def test_crush_says_where_a_folders_database_went(tmp_path):
    lay_out("crush", tmp_path / "elsewhere/crush.db")
    crush, env = transcripts.load("crush"), {"HOME": str(tmp_path), "CRUSH_GLOBAL_DATA": str(tmp_path)}
    assert crush.in_folder(env, "/project") == []
    projects = [{"path": "/project", "data_dir": str(tmp_path / "elsewhere")}]
    (tmp_path / "projects.json").write_text(json.dumps({"projects": projects}))
    (found,) = crush.in_folder(env, "/project")
    assert (found.summary().title, found.summary().prompt) == ("Test task", "Recall")
    newest, second, *_ = crush.find(env, "/project", found.id).rows()
    assert next(found.rows(before=newest.at)) == second
    assert conclusions.usage(found.rows()).context == 15


def test_groks_conversations_are_found_by_folder_and_by_process(tmp_path, monkeypatch):
    grok, env = transcripts.load("grok"), {"GROK_HOME": str(tmp_path)}
    for name, about in ("own", {"generated_title": "A title"}), ("child", {"session_kind": "subagent"}):
        lay_out("grok", log := tmp_path / "sessions/too-long-1a2b" / name / "updates.jsonl")
        log.with_name("summary.json").write_text(json.dumps(about))
    (tmp_path / "sessions/too-long-1a2b/.cwd").write_text("/project")
    assert [found.summary().title for found in grok.in_folder(env, "/project")] == ["A title"]
    assert not list(grok.in_folder(env, "/other"))

    now, pid = datetime.now(UTC).isoformat(), os.getpid()
    active = [("stale", pid, "2020-01-01T00:00:00Z"), ("another's", pid + 1, now), ("own", pid, now)]
    listed = [dict(zip(("session_id", "pid", "opened_at"), one, strict=True)) for one in active]
    (tmp_path / "active_sessions.json").write_text(json.dumps(listed))
    process = psutil.Process()
    monkeypatch.setattr(process, "environ", lambda: env)
    assert grok.held_by(process) == ["own"]


def test_a_call_that_fails_in_grok_is_over():
    payloads = map(json.loads, (RECORDINGS / "grok/failed-call.jsonl").read_text().splitlines())
    began, ended = (
        news for one in payloads for news in hooks.load("grok").news(one) if isinstance(news, ToolCallNotice)
    )
    assert (began.over, ended.over, ended.use) == (False, True, began.use)


@pytest.mark.parametrize(
    ("payload", "event"),
    [
        ({"hook_event_name": "UserPromptSubmit", "prompt": "Hello"}, Started("p", "Hello")),
        ({"hook_event_name": "Stop", "lastAssistantMessage": "Hi."}, Ended("p", "answered", "Hi.")),
        ({"hook_event_name": "StopFailure", "errorDetails": "400"}, Ended("p", "failed", "400")),
        ({"hook_event_name": "StopCancelled"}, Ended("p", "interrupted")),
    ],
)
def test_groks_hooks(payload, event):
    assert list(hooks.load("grok").news(payload | {"sessionId": "s", "promptId": "p"})) == [InConversation("s"), event]
