"""What an agent's own arguments mean."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from covey.agents.catalog import Catalog
from covey.agents.launch import arguments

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
        ("pi", "--thinking low @a.md @b.md 'compare them'", "--thinking low"),
        ("claude", "--bg --tmux=classic --file abc:doc.txt --verbose", "--verbose"),
        ("codex", "-i /etc/hosts /etc/passwd -m o3 --image=/etc/hosts", "-m o3"),
        ("grok", "--prompt-file task.md -m fast", "-m fast"),
    ],
)
def test_a_later_start_keeps_the_flags_and_not_the_opening(agent, given_at_first, kept, tmp_path):
    assert arguments.for_later_starts(CATALOG.get(agent), shlex.split(given_at_first), str(tmp_path)) == shlex.split(
        kept
    )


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
    assert arguments.skips_approvals(claude, arguments.for_later_starts(claude, args, "/nowhere")) == (SKIP in options)
    assert not arguments.skips_approvals(claude, arguments.without_skipping(claude, args))


@pytest.mark.parametrize(
    ("line", "after"),
    [
        ("-w --model opus", "--model opus"),
        ("--worktree fix-it --worktree-ref main -m sub2", "-m sub2"),
        ("--worktree=fix-it -- -w", "-- -w"),
        ("--mcp-config tools.json --settings=./tools.json", "--mcp-config {0}/tools.json --settings={0}/tools.json"),
        ("-C sub", "-C {0}/sub"),
    ],
)
def test_arguments_in_the_folder_that_an_agent_moved_to_make_no_further_move(line, after, tmp_path):
    for name in "sub", "sub2":
        (tmp_path / name).mkdir()
    (tmp_path / "tools.json").touch()
    moved = arguments.for_new_folder(shlex.split(line), str(tmp_path), str(tmp_path / "sub"))
    assert moved == shlex.split(after.format(tmp_path))


@pytest.mark.parametrize(
    ("agent", "line", "continues"),
    [
        ("claude", "--model opus -c", True),
        ("claude", "-- --continue", False),
        ("codex", "resume --last", True),
        ("codex", "-c a=1", False),
        ("gemini", "-r latest", True),
        ("gemini", "--resume=latest", True),
        ("gemini", "-m latest", False),
    ],
)
def test_each_spelling_of_continuing_is_known(agent, line, continues):
    assert arguments.continues_latest(CATALOG.get(agent), shlex.split(line)) == continues
