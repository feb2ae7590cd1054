"""Every command has a heading in the help, and examples that the real parser takes."""

import json
import shlex

import pytest

from covey.access.policy.rules import Group
from covey.features.registry import COMMANDS, FEATURES
from covey.server.cli.arguments import CommandLine, parse
from covey.server.cli.help import TOUR

TOOLS = [tool for tool in FEATURES.tools if tool.group is not Group.PAGE]


def tool_called_by(example):
    line = CommandLine.split(shlex.split(example, comments=True))
    command = COMMANDS[line.command]
    tool, arguments = command.choose(parse(command, line).arguments)
    tool.args.model_validate(arguments)
    return tool


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.title())
def test_a_tool_has_a_heading_and_examples_that_call_it(tool):
    assert FEATURES.purposes[tool.name], "Give the tool, or its feature, a `purpose`."
    assert tool.examples, "Give the tool `examples`."
    assert {tool_called_by(example) for example in tool.examples} == {tool}


def test_the_help_begins_with_examples_that_parse():
    assert all(map(tool_called_by, TOUR))


def test_no_word_from_another_program_is_a_command_here():
    assert not {word for tool in TOOLS for word in tool.known_as} & set(COMMANDS)


def test_no_example_is_sent_to_a_model():
    listed = json.dumps([[one.description, one.schema(for_mcp=True)] for one in COMMANDS.values() if one.over_mcp])
    assert not [example for tool in TOOLS for example in tool.examples if f"covey {example}" in listed]
    assert '"examples"' not in listed
