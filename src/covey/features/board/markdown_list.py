"""Reading tasks from a Markdown list. No I/O."""

import re
import textwrap
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from covey.base.errors import LimitError, UsageError
from covey.features.rooms.messages import MAX_TEXT

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

_BOX = re.compile(r"\[([ xX])\](?:\s+|$)")
_OPTION = re.compile(r"\s*\((?:after:? +(?P<after>\d{1,5}(?: *, *\d{1,5})*)|agent: *(?P<agent>[\w .-]{1,40}))\)$", re.I)

LeftOut = Literal["ticked", "unboxed"]


@dataclass
class ListItem:
    """One item of a list."""

    line: int
    title: str
    body: str | None
    left_out: LeftOut | None
    after: list[int] = field(default_factory=list)
    """The earlier items that it follows, by their places in the file from 1."""
    agent: str | None = None


def _first_paragraph(item: "SyntaxTreeNode") -> "SyntaxTreeNode | None":
    return item.children[0] if item.children and item.children[0].type == "paragraph" else None


def _text_of(item: "SyntaxTreeNode") -> str:
    paragraph = _first_paragraph(item)
    return paragraph.children[0].content if paragraph else ""


def _outermost(node: "SyntaxTreeNode", needs_box: bool) -> list["SyntaxTreeNode"]:
    """Return the items that lie in no other one. Quoted lists are not the file's own."""
    found = []
    for child in node.children:
        if child.type == "list_item" and (not needs_box or _BOX.match(_text_of(child))):
            found.append(child)
        elif child.type in ("bullet_list", "ordered_list", "list_item"):
            found += _outermost(child, needs_box)
    return found


def _read_item(node: "SyntaxTreeNode", lines: list[str], place: int, name: str) -> ListItem:
    paragraph = _first_paragraph(node)
    start, stop = node.map or (0, 0)
    text = " ".join(_text_of(node).split())
    box = _BOX.match(text)
    rest = lines[paragraph.map[1] if paragraph and paragraph.map else start : stop]
    body = textwrap.dedent("\n".join(rest)).strip() or None
    item = ListItem(start + 1, text[box.end() :] if box else text, body, "ticked" if box and box[1] != " " else None)
    if max(len(item.title), len(body or "")) > MAX_TEXT:
        raise LimitError(
            f"{name}, line {item.line}: a task's title and body each have at most {MAX_TEXT:,} characters."
        )
    while option := _OPTION.search(item.title[-600:]):
        item.title = item.title[: -len(option[0])]
        item.agent = option["agent"] or item.agent
        item.after += map(int, re.findall(r"\d+", option["after"] or ""))
    if wrong := [number for number in item.after if not 0 < number < place]:
        raise UsageError(
            f"{name}, line {item.line}: item {place} can follow only earlier items, and not item {wrong[0]}."
        )
    return item


def read_list(text: str, name: str) -> list[ListItem]:
    """Return the items of a file's lists. If any has a box, those with none come last. `name` is for the errors."""
    # Importing it would slow every host's start.
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    tree = SyntaxTreeNode(MarkdownIt("commonmark").disable("inline").parse(text))
    outermost = _outermost(tree, needs_box=False)
    boxed = _outermost(tree, needs_box=True)
    nodes = boxed or outermost
    lines = text.split("\n")
    items = [_read_item(node, lines, place, name) for place, node in enumerate(nodes, 1)]
    if not any(item.title for item in items):
        raise UsageError(f"{name} has no Markdown list; write each task on a line that begins with `- `.")
    unboxed = [node for node in outermost if boxed and not (_BOX.match(_text_of(node)) or _outermost(node, True))]
    return items + [ListItem((node.map or (0, 0))[0] + 1, _text_of(node), None, "unboxed") for node in unboxed]
