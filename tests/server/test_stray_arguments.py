"""A word that was meant for something else is never run, sent to a model or passed over."""

import shlex

import pytest

from covey.base.errors import UsageError
from covey.features.registry import COMMANDS
from covey.server.cli.arguments import CommandLine, parse


def parsed(command):
    line = CommandLine.split(shlex.split(command))
    return parse(COMMANDS[line.command], line).arguments


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("new --worktree dup --agent pi", "'dup'; --worktree takes no value"),
        ("new --worktree test", "'test'; --worktree takes no value"),
        ("new --agent pi --skip-approvals false", "write --skip-approvals=false"),
        ("new --worktree --agent pi --prompt fix the form", "'the'; quote text"),
        ("new --agent pi hello -- --model small", "'hello'"),
        ("new reset", "put `--` before a command"),
        ("new --agent pi --prompt --worktree", "--prompt needs a value"),
        ("team start crew --prompt --worktree=false", "--prompt needs a value"),
        ("table a b --topic --no-wait", "--topic needs a value"),
        ("finish one --check --dry-run", "--check needs a value"),
        ("worktree remove one --named --force", "--named needs a value"),
    ],
)
def test_a_stray_word_is_a_usage_error(command, said):
    with pytest.raises(UsageError, match=said):
        parsed(command)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("new --worktree --agent pi -- dup", {"worktree": True, "agent": "pi", "command": ["dup"]}),
        ("new -- tail -f log", {"command": ["tail", "-f", "log"]}),
        ("new --agent pi --prompt=--worktree", {"agent": "pi", "prompt": "--worktree"}),
        ("new --agent pi --prompt '--worktree is broken'", {"agent": "pi", "prompt": "--worktree is broken"}),
        ("new --agent pi --prompt -", {"agent": "pi", "prompt": "-"}),
        ("launch claude", {"command": ["claude"]}),
        ("send 1 --enter true", {"enter": True, "pane": "1", "text": "true"}),
    ],
)
def test_words_in_their_place_are_taken(command, arguments):
    assert parsed(command) == arguments


def test_a_word_that_would_be_passed_over_is_refused_and_nothing_starts(host):
    host.json("team", "save", "crew", "2 shell")
    host.json("tab", "new", "my")
    for command, said in {
        "new --worktree dup --agent pi": "did not expect 'dup'",
        "team start crew --worktree shell": "is saved with its members",
        "team start shell shell": "takes a name for the team first",
        "team save other shell --skip-approvals": "does not take --skip-approvals, which is for start",
        "team remove crew other": "did not expect 'other'",
        "tab close my logs": "did not expect 'logs'",
        "workspace remove project two": "did not expect 'two'",
    }.items():
        assert said in host.json(*shlex.split(command), code=2)["error"]
    assert host.json("panes")["panes"] == []
