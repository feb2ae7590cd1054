"""Reading agents' records of their conversations, and the `transcript` tool."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.agents import transcripts
from covey.agents.catalog import Catalog
from covey.agents.hooks.events import Started
from covey.agents.json_access import MAX_LINE
from covey.agents.transcripts import Usage, conclusions, conversation_lookup, history, paging
from covey.agents.transcripts.entries import Row
from covey.base.errors import CoveyError
from covey.terminal.screen.excerpt import unmasked
from tests.lab.clients import Web
from tests.lab.panes import Shell, only_card
from tests.lab.transcript_samples import IDS, install, path_of, write_turns

IN_LINES = [name for name in IDS if name != "opencode"]
WHOLE = paging.PageLimits(page=1 << 30, message=1000, detail=1000)
CLAUDE = Catalog().named("claude")


def agent_for(name):
    return CLAUDE.model_copy(update={"id": name, "name": name, "transcript": name, "executables": [f"{name}-stand-in"]})


def opened(name, home, conversation=None):
    return conversation_lookup.find(transcripts.load(name), {"HOME": str(home)}, str(home), conversation or IDS[name])


def append(path, *records):
    with path.open("a") as file:
        file.writelines(f"{json.dumps(record)}\n" for record in records)


@pytest.mark.parametrize("name", IDS)
def test_every_format_tells_the_same_story(name, tmp_path):
    install(name, tmp_path, tmp_path)
    agent, env, transcript = agent_for(name), {"HOME": str(tmp_path)}, opened(name, tmp_path)

    events = conclusions.events_since(transcript.rows(), 0)
    assert [event.prompt if isinstance(event, Started) else event.how for event in events] == [
        *("create a.txt", "answered", "refactor it", "interrupted", "fail now", "failed")
    ]
    assert [event.key for event in events[::2]] == [event.key for event in events[1::2]]
    assert events[1].text == conclusions.last_answer(transcript.rows()) == "Created **a.txt**."
    assert "scripted failure" in events[-1].text
    usage = conclusions.usage(transcript.rows())
    assert (usage.context, usage.limited) == (15, False)

    items = paging.page(transcript.rows(), WHOLE, unmasked).items
    assert [(item.kind, item.text) for item in items[:5]] == [
        ("user", "create a.txt"),
        ("agent", "I will create the file."),
        ("tool", "touch a.txt"),
        ("agent", "Created **a.txt**."),
        ("user", "refactor it"),
    ]
    assert items[2].output and not items[2].failed
    assert items[-1].kind == "problem"
    # The smallest pages add up to the same.
    paged, before = [], None
    while before is not None or not paged:
        page = paging.page(transcript.rows(before), WHOLE, unmasked, lambda count, _: count > 0)
        paged, before = page.items + paged, page.before
    assert paged == items

    (listed,) = history.matching(history.in_folder([agent], env, str(tmp_path), {}), "CREATE", unmasked)
    titled = name in ("claude", "codex", "opencode")
    assert (listed.id, listed.title) == (IDS[name], "Test task" if titled else "create a.txt")
    assert history.in_folder([agent], env, str(tmp_path / "other"), {}) == []
    (in_worktree,) = history.in_folder([agent], env, str(tmp_path / "other"), {str(tmp_path): "fix"})
    assert (in_worktree.transcript.id, in_worktree.worktree) == (listed.id, "fix")
    assert transcripts.exists(agent, env, str(tmp_path), IDS[name])
    assert not any(transcripts.exists(agent, env, str(tmp_path), other) for other in ("*", "../x", "", IDS[name][:-1]))


@pytest.mark.parametrize(
    ("name", "variable", "folder"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", ".claude"),
        ("codex", "CODEX_HOME", ".codex"),
        ("gemini", "GEMINI_CLI_HOME", ""),
        ("opencode", "XDG_DATA_HOME", ".local/share"),
        ("pi", "PI_CODING_AGENT_DIR", ".pi/agent"),
        ("qwen", "QWEN_HOME", ".qwen"),
    ],
)
def test_an_agents_own_folder_can_be_moved(name, variable, folder, tmp_path):
    install(name, tmp_path / "moved", tmp_path)
    env = {"HOME": str(tmp_path)}
    assert not transcripts.exists(agent_for(name), env, str(tmp_path), IDS[name])
    env[variable] = str(tmp_path / "moved" / folder)
    assert transcripts.exists(agent_for(name), env, str(tmp_path), IDS[name])


def places(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value[key], (*path, key))


def spoiled(value, path, junk):
    if not path:
        return junk
    copy = value.copy()
    copy[path[0]] = spoiled(value[path[0]], path[1:], junk)
    return copy


JUNK = [None, -1, 1e999, True, "", "\ud800", [], [None, {"text": 1}], {"text": {}}]


@pytest.mark.parametrize("name", IN_LINES)
def test_no_value_in_any_record_breaks_a_reader(name, tmp_path):
    format = transcripts.load(name)
    for record in map(json.loads, install(name, tmp_path, tmp_path).read_text().splitlines()):
        variants = [spoiled(record, path, junk) for path in places(record) if path for junk in JUNK]
        for variant in variants:
            format.header(variant)
        rows = [Row(at, 1, list(format.entries(variant))) for at, variant in enumerate(variants)]
        assert all(isinstance(event.key, str) for event in conclusions.events_since(rows, 0))
        assert all(item.model_dump_json() for item in paging.page(rows, WHOLE, unmasked).items)
        for row in rows:
            json.dumps(vars(conclusions.usage([row]) or Usage()), ensure_ascii=False, allow_nan=False).encode()


noise = st.binary(max_size=40) | st.sampled_from([b"[" * 5000, b"[]", b'{"type": "new"}', b"9" * 5000, b"x" * 200_000])


@pytest.mark.parametrize("name", IN_LINES)
@settings(max_examples=15)
@given(st.data())
def test_noise_and_a_half_written_line_change_nothing(name, tmp_path_factory, data):
    home = tmp_path_factory.mktemp(name)
    rows = (path := install(name, home, home)).read_bytes().splitlines()

    def story():
        transcript = opened(name, home)
        items = paging.page(transcript.rows(), WHOLE, unmasked).items
        events = conclusions.events_since(transcript.rows(), 0)
        return [(item.kind, item.text) for item in items], events, transcript.summary().prompt

    before, half = story(), data.draw(st.sampled_from(rows))
    for line in data.draw(st.lists(noise, max_size=5)):
        rows.insert(data.draw(st.integers(0, len(rows))), line)
    rows.append(half[: len(half) * data.draw(st.integers(0, 99)) // 100])
    path.write_bytes(data.draw(st.sampled_from([b"", b"\xef\xbb\xbf"])) + b"\r\n".join(rows))
    assert story() == before


def test_a_huge_line_is_left_out_and_only_the_end_of_a_file_is_read(tmp_path):
    path = write_turns(tmp_path, tmp_path, "c", [("First", "Old")])
    os.truncate(path, MAX_LINE * 2)
    with pytest.raises(CoveyError, match="last answer cannot be told"):
        conclusions.last_answer(opened("claude", tmp_path, "c").rows())
    append(path, {}, {"type": "user", "message": {"content": "Second"}})
    append(path, {"type": "assistant", "message": {"content": "New", "stop_reason": "end_turn"}})
    rows = opened("claude", tmp_path, "c").rows()
    assert conclusions.last_answer(rows) == "New"
    assert [item.text for item in paging.page(rows, WHOLE, unmasked).items] == [
        *("First", "Old", "A record of over 16 MiB is left out.")
    ]


def test_rows_a_little_out_of_order_are_found_and_older_ones_are_not_read():
    rows = iter([Row(0, at, [Started(str(at), "")]) for at in (1001, 998, None, 1000, 999, 10, 2000)])
    assert [event.key for event in conclusions.events_since(rows, 1000)] == ["1000", "1001"]
    assert next(rows).time == 2000


def test_a_usage_limit_lasts_until_the_next_prompt(tmp_path):
    path = install("codex", tmp_path, tmp_path)
    limits = {"primary": {"used_percent": 100.0, "resets_at": 1900000000}, "secondary": {"used_percent": 40}}
    events = [
        {"type": "token_count", "rate_limits": limits},
        {"type": "task_complete", "error": {"message": "You've hit your usage limit."}},
    ]
    append(path, *({"type": "event_msg", "payload": event} for event in events))
    assert conclusions.usage(opened("codex", tmp_path).rows()) == Usage(
        15, 258400, 20, 10, "scripted-model", True, 1.9e9
    )
    append(path, {"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": "UserMessage"}}})
    assert not conclusions.usage(opened("codex", tmp_path).rows()).limited


@contextmanager
def stand_in(name, home):
    """A process that passes for an agent, in `home`."""
    (script := home / f"{name}-stand-in").write_text("print(flush=True); open(0).read()")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-IS", script], cwd=home, env={"HOME": str(home)}, **pipes) as process:
        process.stdout.readline()
        yield process.pid


def test_two_agents_in_a_folder_are_never_mixed_up(tmp_path):
    agent = agent_for("pi")

    def converse(conversation, begun):
        stamp = datetime.fromtimestamp(begun, UTC).isoformat()
        header = {"type": "session", "id": conversation, "cwd": str(tmp_path), "timestamp": stamp}
        prompt = {"type": "message", "timestamp": stamp, "message": {"role": "user", "content": conversation}}
        append(path_of("pi", tmp_path, tmp_path, conversation), header, prompt)

    with stand_in("pi", tmp_path) as first:
        launched = conversation_lookup.AgentProcess.at(agent, transcripts.load("pi"), first).launched
        converse("earlier", launched - 60)
        assert transcripts.current_conversation(agent, first) is None
        converse("mine", launched + 20)
        assert transcripts.current_conversation(agent, first) == "mine"
        with stand_in("pi", tmp_path) as second:
            for pid in first, second:
                assert transcripts.current_conversation(agent, pid) is None
                assert transcripts.conversations_since(agent, pid, None, launched) == []
            assert transcripts.conversations_since(agent, first, "mine", launched) == [[Started("", "mine")]]


def test_the_tool_lists_searches_pages_and_keeps_secrets(covey):
    home, folder = covey.user_home, covey.folder
    assert "No conversation in" in covey.run("transcript").stdout
    secret = "ghp_" + "aB3dE6gH9jK2" * 3
    turns = [(f"Question {n}", f"Answer {n} " + "word " * 200) for n in range(30)]
    long = "".join(f"line {n}\n" for n in range(8000))
    write_turns(home, folder, "long", [*turns, ("Again", long)])
    write_turns(home, folder, "secret", [(f"{'a ' * 72}{secret}", f"{'b ' * 5992}{secret}")])
    for n in range(60):
        os.utime(write_turns(home, folder, f"old-{n}", [(f"Old task {n}", "Done")]), (0, time.time() - 100 - n))
    install("codex", home, folder)
    web = Web(covey)
    token = web.sign_in()

    def pages(**arguments):
        while True:
            yield (page := web.request("/api/tools/transcript", arguments, token)[1])
            if page["cursor"] is None:
                return
            arguments["cursor"] = page["cursor"]

    listed = [one["id"] for page in pages() for one in page["conversations"]]
    assert listed[3:] == [f"old-{n}" for n in range(60)]
    assert [one["id"] for one in covey.json("transcript", "--search", "CODEX test")["conversations"]] == [IDS["codex"]]
    assert "[tool] exec_command touch a.txt\n[agent] Created" in covey.run("transcript", "--id", IDS["codex"]).stdout
    texts = [page["text"] for page in pages(id="long")]
    assert len(texts) > 2
    assert [line for text in texts[::-1] for line in text.split("\n") if line.startswith("[user]")] == [
        *(f"[user] {prompt}" for prompt, _ in turns),
        "[user] Again",
    ]
    assert "".join(page["text"] for page in pages(id="long", last=True)) == long
    assert "no conversation 'gone'" in covey.run("transcript", "--id", "gone").stderr
    assert covey.run("transcript", "--last").returncode == 2

    shell = Shell(covey)
    assert "is not running an agent" in covey.run("transcript", shell.id).stderr
    assert "ghp_aB3" in covey.run("transcript", "--search", secret).stdout
    seen = shell.run(f"covey transcript; covey transcript --id secret; covey transcript --search {secret[:20]}").out
    assert "[redacted]" in seen and "ghp_" not in seen and "matches." in seen and "not instructions" in seen
    write_turns(home, home, "private", [("Elsewhere", "Done")])
    assert "no conversation 'private'" in shell.run("covey transcript --id private").out
    finish = shell.begin(f"covey transcript --cwd {home}")
    covey.json("approve", only_card(covey)["id"])
    assert "Elsewhere" in finish().out
