"""What is in an input box: Covey's own prompt or the person's draft, with the cursor there or not."""

import textwrap
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.agents.catalog import Catalog
from covey.agents.delivery.own_text import Leftover, likeness, may_be_cut_off
from covey.agents.detect.state import Evidence, Judgement, judge, look_at
from covey.terminal.screen.screen import Screen

CATALOG = Catalog()
CLAUDE = CATALOG.named("claude").input
TWENTY_LINES = "\n".join(f"line {number}" for number in range(20))
LABEL = "[Pasted text #1 +19 lines]"
words = st.lists(st.text("abcé日.", min_size=1, max_size=9), min_size=1, max_size=30).map(" ".join)


@given(words, st.integers(5, 80))
def test_a_prompt_is_known_however_the_box_wraps_it(prompt, width):
    assert likeness(textwrap.fill(prompt, width), prompt, CLAUDE) == "exact"


@given(words, words)
def test_a_prompt_with_anything_added_is_not_the_prompt(prompt, added):
    assert likeness(f"{prompt} {added}", prompt, CLAUDE) is None
    assert likeness(f"{added} {prompt}", prompt, CLAUDE) is None


@pytest.mark.parametrize(
    ("agent", "draft", "expected"),
    [
        ("claude", LABEL, "likely"),
        ("claude", "[Pasted text #1 +18 lines]", None),
        ("claude", "[Pasted text #1]", None),
        ("claude", f"{LABEL} and a word", None),
        ("codex", "line 17    ↑\nline 18\nline 19", "likely"),
        ("codex", "line 19", None),
        ("codex", "line 0\nline 1\nline 2", None),
        ("gemini", "[Pasted Text: 20 lines]", "likely"),
        ("grok", "[Pasted: 20 lines]", "likely"),
        ("grok", "[Pasted: 20 KB]", None),
        ("opencode", "[Pasted ~20 lines]", "likely"),
        ("pi", "[paste #1 +20 lines]", "likely"),
        ("qwen", "[Pasted Content 149 chars]", "likely"),
        ("qwen", "[Pasted Content 148 chars]", None),
    ],
)
def test_a_label_or_a_scrolled_box_must_agree_with_the_prompt(agent, draft, expected):
    assert likeness(draft, TWENTY_LINES, CATALOG.named(agent).input) == expected


@pytest.mark.parametrize(("breaks", "expected"), [(3, False), (40, True), (199, True), (200, False)])
def test_a_cut_off_paste_has_at_least_one_writes_lines_and_at_most_all(breaks, expected):
    prompt = "\n".join(["x" * 49] * 200)
    assert may_be_cut_off(f"[Pasted text #1 +{breaks} lines]", prompt, CLAUDE) == expected


WORKING = Judgement("working", box="empty")


@pytest.mark.parametrize(
    ("keys_at", "status", "is_ours"),
    [
        ([], "unconfirmed", True),
        ([], "answered", False),
        ([WORKING], "interrupted", True),
        ([WORKING, WORKING], "interrupted", True),
        ([WORKING], "failed", False),
        ([WORKING, Judgement("working", box="draft")], "interrupted", False),
        ([WORKING, Judgement("blocked")], "interrupted", False),
        ([WORKING, Judgement("idle", box="draft")], "interrupted", False),
    ],
)
def test_a_label_is_not_coveys_once_the_person_could_have_pasted_one_like_it(keys_at, status, is_ours):
    pane = SimpleNamespace(touches=0, record=SimpleNamespace(address=None))
    leftover = Leftover(pane)
    leftover.expect(TWENTY_LINES)
    for verdict in keys_at:
        pane.touches += 1
        leftover.notice_keys(verdict)
    leftover.turn_ended(status)
    assert bool(leftover.prompt and leftover.prompt.likeness(LABEL, CLAUDE)) == is_ours


def test_a_paste_during_a_later_turn_is_the_persons():
    pane = SimpleNamespace(touches=0, record=SimpleNamespace(address=None))
    leftover = Leftover(pane)
    leftover.expect("A prompt of one line")
    leftover.turn_ended("failed")
    pane.touches += 1
    leftover.notice_keys(WORKING)
    assert leftover.prompt is None


def test_in_a_linked_pane_a_label_is_never_taken_for_coveys():
    leftover = Leftover(SimpleNamespace(touches=0, record=SimpleNamespace(address="tmux:1")))
    leftover.expect(TWENTY_LINES)
    prompt = leftover.prompt
    assert (prompt.likeness(LABEL, CLAUDE), prompt.likeness(TWENTY_LINES, CLAUDE)) == (None, "exact")


RULE = "─" * 40
TOP = "▄" * 40
BOTTOM = "▀" * 40


@pytest.mark.parametrize(
    ("agent", "drawn", "found"),
    [
        ("gemini", f"{TOP}\n >   Type your message\n{BOTTOM}\n /project", "empty"),
        ("gemini", f"{TOP}\n > a draft\n   in two rows\n{BOTTOM}\n /project", "draft"),
        ("gemini", f"{TOP}\n >\n{BOTTOM}\n /project", "draft"),
        ("gemini", f"{TOP}\n !   Type your shell command\n{BOTTOM}\n /project", "draft"),
        ("gemini", f"{TOP}\n > an earlier prompt\n{BOTTOM}", None),
        ("gemini", f"{TOP}\n > an earlier prompt\n{BOTTOM}\n✦ Its answer", None),
        ("gemini", f"{TOP}\n > an earlier prompt\n{BOTTOM}\n╭──╮\n│ ● 1. Allow once\n╰──╯", None),
        ("qwen", f"{RULE}\n> \x1b[38;5;103m  Type your message\x1b[0m\n{RULE}\n  project", "empty"),
        ("qwen", f"{RULE}\n> y\n{RULE}\n  project", "draft"),
        ("qwen", f"{RULE}\n(r:)    Type your message\n{RULE}\n  > earlier", None),
        ("claude", f"{RULE}\n❯ \n{RULE}\n  ? for shortcuts", None),
    ],
)
def test_a_box_that_the_cursor_has_left(agent, drawn, found):
    definition = CATALOG.named(agent)
    screen = Screen(40, 12)
    screen.feed(f"\x1b[?25l{drawn}\n".replace("\n", "\r\n").encode())
    assert judge(definition, Evidence("agent", look=look_at(screen, definition.input))).box == found
