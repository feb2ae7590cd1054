"""What an agent's own arguments mean."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.agents import arguments
from covey.agents.catalog import Catalog

CATALOG = Catalog()
SKIP = "--dangerously-skip-permissions"


@pytest.mark.parametrize(
    ("agent", "given_at_first", "kept"),
    [
        ("claude", "'fix the bug' --model opus", "--model opus"),
        ("claude", "--model opus 'fix the bug'", "--model opus"),
        ("claude", "--model=opus fix", "--model=opus"),
        ("claude", f"{SKIP} 'fix the bug'", SKIP),
        ("claude", "--model opus -- --not-a-flag", "--model opus"),
        ("claude", "--append-system-prompt 'be terse'", "--append-system-prompt 'be terse'"),
        ("claude", "--add-dir /usr /tmp", "--add-dir /usr /tmp"),
        ("claude", "--resume abc --verbose", "--verbose"),
        ("claude", "--resume=abc", ""),
        ("codex", "resume abc -c a=1", "-c a=1"),
        ("claude", "--model opus -c 'fix the bug' --verbose", "--model opus --verbose"),
        ("claude", "-r abc --fork-session --session-id=def --verbose", "--verbose"),
        ("claude", "--continue --permission-mode bypassPermissions", "--permission-mode bypassPermissions"),
        ("codex", "-c a=1 --search resume --last", "-c a=1 --search"),
        ("codex", "--yolo fork abc -m o3", "--yolo -m o3"),
        ("gemini", "-y -r latest -i 'fix it' -m pro", "-y -m pro"),
        ("opencode", "-c /usr --fork", "/usr"),
        ("pi", "-r --fork abc --thinking low", "--thinking low"),
    ],
)
def test_a_later_start_keeps_the_flags_and_not_the_opening(agent, given_at_first, kept, tmp_path):
    assert arguments.lasting(CATALOG.get(agent), shlex.split(given_at_first), str(tmp_path)) == shlex.split(kept)


@pytest.mark.parametrize(
    ("line", "session"),
    [("", True), ("resume --last", True), ("'fix it'", True), ("-m o3", True), ("login", False), ("--version", False)],
)
def test_only_a_session_is_wired(line, session, tmp_path):
    assert arguments.opens_session(CATALOG.get("codex"), shlex.split(line), str(tmp_path)) == session


@pytest.mark.parametrize(
    ("agent", "line", "without"),
    [
        ("claude", "--permission-mode bypassPermissions -c", "-c"),
        ("claude", "--permission-mode=bypassPermissions", ""),
        ("claude", "--permission-mode plan --allow-dangerously-skip-permissions", None),
        ("codex", "--yolo -m o3", "-m o3"),
        ("codex", "-a on-request -- --yolo", None),
        ("gemini", "-y", ""),
        ("gemini", "--approval-mode yolo -m pro", "-m pro"),
        ("gemini", "--approval-mode auto_edit", None),
    ],
)
def test_each_spelling_of_skipping_is_known(agent, line, without):
    args = shlex.split(line)
    assert arguments.skips_approvals(CATALOG.get(agent), args) == (without is not None)
    assert arguments.without_skipping(CATALOG.get(agent), args) == (args if without is None else shlex.split(without))


@given(st.lists(st.sampled_from(["--", SKIP, "--model", "x", "a b", "--resume", "-c"])))
def test_skipping_is_seen_and_can_be_taken_out(args):
    claude = CATALOG.get("claude")
    options = args[: args.index("--")] if "--" in args else args
    assert arguments.skips_approvals(claude, args) == (SKIP in options)
    assert arguments.skips_approvals(claude, arguments.lasting(claude, args, "/nowhere")) == (SKIP in options)
    assert not arguments.skips_approvals(claude, arguments.without_skipping(claude, args))
