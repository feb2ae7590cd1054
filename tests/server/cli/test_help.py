"""What `covey help` says, and how it fits a terminal."""

import pytest

from covey.api.purposes import Purpose
from covey.server.cli.arguments import CommandLine
from covey.server.cli.commands import LISTED, OTHERS
from covey.server.cli.help import help_text

TITLES = ["", *OTHERS, *LISTED, *(tool.title() for one in LISTED.values() for tool in one.tools.values())]


def help_of(title, columns=None):
    return help_text(CommandLine.split(["help", *title.split()]), columns)


def test_it_begins_with_examples_and_lists_each_command_once_under_its_purpose():
    _, examples, *sections, _ = help_of("").split("\n\n")
    assert all(line.startswith("  covey") for line in examples.splitlines())
    listed = {lines[0]: [line.split()[0] for line in lines[1:]] for lines in map(str.splitlines, sections)}
    assert list(listed) == [purpose.value for purpose in Purpose]
    assert sorted(name for names in listed.values() for name in names) == sorted([*LISTED, *OTHERS])
    assert "finish" in listed[Purpose.LANDING.value]


def test_a_command_and_each_of_its_actions_show_their_examples():
    for command in LISTED.values():
        for tool in command.tools.values():
            example = f"  covey {tool.examples[0].partition('  #')[0]}"
            assert example in help_of(tool.title())
            assert example in help_of(command.name)


@pytest.mark.parametrize("columns", [60, 80])
def test_all_but_the_examples_fits_the_terminal_and_no_word_is_lost(columns):
    for title in dict.fromkeys(TITLES):
        fitted = help_of(title, columns)
        too_long = [line for line in fitted.splitlines() if len(line) > columns]
        # A list of choices is one word, and an example that was wrapped could not be pasted.
        assert [line for line in too_long if not line.startswith("  covey ") and line.count("|") < 4] == []
        assert set(help_of(title).split()) - set(fitted.split()) == set(), title


def test_a_terminal_of_any_width_gets_help():
    for columns in 1, 2, 7, 20:
        assert "--hand-over" in help_of("finish", columns)
