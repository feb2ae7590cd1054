"""State, from recordings of the real agents whose markers hold the truth."""

import gzip
import itertools
import json
from pathlib import Path

import pytest

from covey.agents.catalog import Catalog
from covey.agents.detect.recording import markers
from covey.agents.detect.state import Evidence, judge, look_at
from covey.terminal.screen.program_status import StatusReport
from covey.terminal.screen.screen import Screen

RECORDINGS = sorted(Path(__file__).with_name("recordings").glob("*/*.cast.gz"))
CATALOG = Catalog()


def unpacked(recording, folder):
    (path := folder / "recording.cast").write_bytes(gzip.decompress(recording.read_bytes()))
    return path, CATALOG.named(recording.parent.name.partition("-")[0])


def at_every_event(path, agent):
    header, *events = path.read_text().splitlines()
    path.write_text("\n".join([header, *(f'{event}\n[{json.loads(event)[0]}, "m", ""]' for event in events)]))
    return markers(path, agent)


@pytest.mark.parametrize("recording", RECORDINGS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_every_marker_is_judged_right(recording, tmp_path):
    found = markers(*unpacked(recording, tmp_path))
    assert found
    for _, truth, _, verdict in found:
        assert verdict.can_type == (truth == "idle")
        # A menu that the person opened is neither work nor a request to them, and agents differ on which it is like.
        assert verdict.state != "working" if truth == "menu" else verdict.state == truth.replace("draft", "idle")


@pytest.mark.parametrize("recording", [path for path in RECORDINGS if "trust" in path.name], ids=str)
def test_there_is_no_moment_to_type_before_a_trust_dialog(recording, tmp_path):
    path, agent = unpacked(recording, tmp_path)
    timed = at_every_event(path, agent)
    blocked = [when for when, *_, verdict in timed if verdict.state == "blocked"]
    moments = [when for when, *_, verdict in timed if verdict.can_type]
    assert not moments or moments[-1] <= blocked[0] < moments[0] + agent.input.settle


def test_a_title_that_outlasts_a_permission_dialog_is_no_question(tmp_path):
    timed = at_every_event(*unpacked(next(path for path in RECORDINGS if path.match("omp/session*")), tmp_path))
    reasons = (verdict.reason for *_, verdict in timed if verdict.state == "blocked")
    assert [reason for reason, _ in itertools.groupby(reasons)] == ["permission", "question"]


def test_explain_gives_the_evidence_at_each_marker(host):
    unpacked(next(path for path in RECORDINGS if path.match("codex/permission.*")), host.folder)
    first, *_, last = host.json("explain", "--agent", "codex", "--cast", "recording.cast")["markers"]
    assert (first["state"], first["reason"], first["can_type"]) == ("blocked", "permission", False)
    assert (last["state"], last["can_type"], last["evidence"]["input box"]) == ("idle", True, "empty")
    assert "permission" in json.dumps(first["evidence"])


@pytest.mark.parametrize(
    ("box", "found"),
    [
        ("❯ ", "empty"),
        ("❯ \x1b[2mTry this\x1b[0m", "empty"),
        ("❯ \x1b[90mTry this\x1b[0m", "empty"),
        ("❯ typed, with the cursor moved back", "draft"),
        ("❯ \r\n  on the second row", "draft"),
        ("❯ \r\n", "draft"),
        ("! ", "draft"),
        ("  a menu", None),
    ],
)
def test_what_is_in_the_input_box(box, found):
    agent, screen, rule = CATALOG.named("claude"), Screen(60, 10), "─" * 60
    screen.feed(f"{rule}\r\n{box}\r\n{rule}\x1b[2;3H".encode())
    verdict = judge(agent, Evidence("agent", {"": StatusReport("idle")}, None, look_at(screen, agent.input)))
    assert (verdict.box, verdict.can_type) == (found, found == "empty")


@pytest.mark.parametrize(
    ("report", "facts", "expected"),
    [
        ("idle", {"process_error": "Too many open files", "suspended": True}, ("unknown", None)),
        ("idle", {"suspended": True, "headless": True}, ("unknown", "suspended")),
        ("idle", {"headless": True}, ("working", None)),
        ("working", {"hook_waits": True}, ("blocked", "permission")),
        ("idle", {"hook_waits": True}, ("idle", None)),
        ("idle", {"hook_waits": True, "has_subagents": True}, ("blocked", "permission")),
        ("idle", {"has_subagents": True}, ("idle", "subagent")),
        ("idle", {"has_subagents": True, "usage_limited": True}, ("idle", "usage limit")),
        ("working", {"usage_limited": True}, ("working", None)),
        ("idle", {"turn_failed": True}, ("idle", None)),
    ],
)
def test_what_outranks_an_agents_own_report(report, facts, expected):
    judgement = judge(CATALOG.named("claude"), Evidence("agent", {"": StatusReport(report)}, **facts))
    assert (judgement.state, judgement.shown_reason) == expected


RULE = "─" * 40


@pytest.mark.parametrize(
    ("name", "drawn", "found"),
    [
        ("qwen", f"{RULE}\n> ‸r\x1b[38;5;103mun the tests\x1b[0m\n{RULE}", "empty"),
        ("qwen", f"{RULE}\n> ‸\x1b[38;5;183m[Pasted Content 449 chars]\x1b[0m\n{RULE}", "draft"),
        ("qwen", f"{RULE}\n> ‸y\n{RULE}", "draft"),
        ("pi", f"{RULE}\na table:\n──────\n‸\n{RULE}", "draft"),
        ("pi", f"{RULE}\n‸\n──────\n{RULE}", "draft"),
        ("opencode", " ┃\n ┃  ‸            sidebar\n ┃\n ┃  Build · m   more\n ╹▀▀▀▀▀▀▀▀▀▀▀▀", "empty"),
        ("opencode", " ┃\n ┃  ‸\n ┃\n ┃  a · b\n ┃\n ┃  Build · m\n ╹▀▀▀▀▀▀▀▀▀▀▀▀", "draft"),
    ],
)
def test_boxes_that_could_deceive(name, drawn, found):
    agent, screen = CATALOG.named(name), Screen(40, 10)
    screen.feed((drawn.replace("\n", "\r\n").replace("‸", "\x1b7") + "\x1b8").encode())
    assert judge(agent, Evidence("agent", look=look_at(screen, agent.input))).box == found


@pytest.mark.parametrize(
    ("argv", "agent"),
    [
        (["/usr/local/bin/claude", "-p"], "claude"),
        (["node", "--no-warnings", "/usr/lib/node_modules/@anthropic-ai/claude-code/cli.js"], "claude"),
        (["node", "/usr/bin/codex"], "codex"),
        (["pi", "", ""], "pi"),
        (["sh", "-c", "cd /home/pi"], None),
        (["bash", "-lc", "ls node_modules/@openai/codex/"], None),
        (["sshd: pi@pts/0"], None),
        (["vim", "claude"], None),
        (["node"], None),
        ([], None),
    ],
)
def test_recognising_a_process(argv, agent):
    assert CATALOG.recognise(argv) is CATALOG.get(agent)
