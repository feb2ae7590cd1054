"""Edit the mappings in YAML, and leave every other line as it is."""

import json
import textwrap
from typing import Any

import yaml
from yaml.nodes import CollectionNode, MappingNode, Node

from covey.agents.launch.connect.changes import KeyPath


def parse(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        raise ValueError(
            f"{error.problem} at line {error.problem_mark.line + 1 if error.problem_mark else 1}"
        ) from None
    except yaml.YAMLError as error:
        raise ValueError(str(error).splitlines()[0]) from None


def has_comments(text: str) -> bool:
    return "#" in text


def _members(node: Node | None) -> dict[str | int, tuple[Node, Node]]:
    if not isinstance(node, MappingNode):
        raise ValueError("Covey edits only the mappings in YAML")
    return {label.value: (label, value) for label, value in node.value}


def _find(text: str, key: KeyPath) -> tuple[Node | None, Any]:
    """Return a key's own node, and its value's."""
    label = None
    node = yaml.compose(text, yaml.SafeLoader)
    for part in key:
        label, node = _members(node)[part]
    return label, node


def _end(node: Node) -> int:
    """Return where a node's text ends. A block's own end mark lies past the comments that follow it."""
    while isinstance(node, CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _next_line(text: str, position: int) -> int:
    return text.find("\n", position - 1) + 1 or len(text)


def _inserted(text: str, position: int, column: int, name: str | int, value: Any) -> str:
    block = yaml.safe_dump({name: value}, sort_keys=False, allow_unicode=True, width=1 << 20)
    before = text[:position].removesuffix("\n") + "\n" if position else ""
    return before + textwrap.indent(block, " " * column) + text[position:]


def put(text: str, key: KeyPath, name: str | int, value: Any) -> str:
    label, node = _find(text, key)
    if label is None and not isinstance(node, MappingNode):
        return _inserted(text, len(text), 0, name, value)
    if found := _members(node).get(name):
        start = found[0].start_mark.index
        end = _end(found[1])
        if node.flow_style or not isinstance(value, dict):
            return f"{text[:start]}{name}: {json.dumps(value, ensure_ascii=False)}{text[end:]}"
        # An empty value, which the table takes the place of.
        text = f"{text[:start]}{name}:{text[end:]}"
        for inner in reversed(value):
            text = _inserted(text, _next_line(text, start + 1), found[0].start_mark.column + 2, inner, value[inner])
        return text
    if node.flow_style:
        inside = text.index("{", node.start_mark.index) + 1
        entry = json.dumps({name: value}, ensure_ascii=False)[1:-1] + (", " if node.value else "")
        return text[:inside] + entry + text[inside:]
    first = node.value[0][0].start_mark
    lead = text[first.index - first.column : first.index]
    indent = len(lead) - len(lead.lstrip(" "))
    return _inserted(text, _next_line(text, _end(node)), indent, name, value)


def drop(text: str, key: KeyPath, name: str | int) -> str:
    _, node = _find(text, key)
    label, value = _members(node)[name]
    start = label.start_mark.index
    end = _end(value)
    if node.flow_style:
        return text[:start] + text[end:].lstrip(" ").removeprefix(",").lstrip(" ")
    return text[: start - label.start_mark.column] + text[_next_line(text, end) :]
