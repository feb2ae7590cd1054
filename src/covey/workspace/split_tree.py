"""A tab's layout: a tree of splits whose leaves are pane ids. Every function returns a new tree."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from pydantic import BaseModel, ConfigDict

from covey.base.ids import PaneId

Direction = Literal["right", "down"]
Side = Literal["right", "down", "left", "up"]
SMALLEST_SHARE = 0.02


class Split(BaseModel):
    """A row or a column of panes and other splits."""

    model_config = ConfigDict(frozen=True)

    direction: Direction
    """The way in which its children follow one another."""
    children: tuple["PaneId | Split", ...]
    sizes: tuple[float, ...]
    """The share of each child. The shares add up to 1."""


Node: TypeAlias = PaneId | Split


def leaves(node: Node | None) -> list[int]:
    """Return the panes in reading order."""
    if isinstance(node, Split):
        return [pane for child in node.children for pane in leaves(child)]
    return [] if node is None else [node]


def _join(direction: Direction, parts: Sequence[tuple[Node | None, float]]) -> Node | None:
    """Return a split with no empty part, no single child, and no child that runs the same way."""
    flat: list[tuple[Node, float]] = []
    for node, size in parts:
        if isinstance(node, Split) and node.direction == direction:
            flat += [(child, share * size) for child, share in zip(node.children, node.sizes, strict=True)]
        elif node is not None:
            flat.append((node, size))
    if len(flat) < 2:
        return flat[0][0] if flat else None
    total = sum(size for _, size in flat)
    return Split(direction=direction, children=tuple(n for n, _ in flat), sizes=tuple(s / total for _, s in flat))


def substitute(node: Node | None, change: Callable[[int], Node | None]) -> Node | None:
    """Put something else, or nothing, in place of each pane."""
    if isinstance(node, Split):
        children = (substitute(child, change) for child in node.children)
        return _join(node.direction, list(zip(children, node.sizes, strict=True)))
    return None if node is None else change(node)


def without(node: Node | None, pane: int) -> Node | None:
    return substitute(node, lambda leaf: None if leaf == pane else leaf)


def beside(node: Node | None, anchor: int, pane: int, side: Side) -> Node | None:
    """Give half of the anchor's room to another pane."""
    pair = (anchor, pane) if side in ("right", "down") else (pane, anchor)
    halves = _join("right" if side in ("right", "left") else "down", [(leaf, 1) for leaf in pair])
    return substitute(node, lambda leaf: halves if leaf == anchor else leaf)


def grid(panes: Sequence[int]) -> Node | None:
    """Return a layout of even rows, about as many as there are columns."""
    columns = len(panes) if len(panes) <= 3 else math.ceil(math.sqrt(len(panes)))
    rows = (panes[start : start + columns] for start in range(0, len(panes), columns or 1))
    return _join("down", [(_join("right", [(pane, 1) for pane in row]), 1) for row in rows])


def roomiest(node: Node, width: float = 16, height: float = 10) -> tuple[float, int, Direction]:
    """Return the largest pane's area on a screen of the usual shape, that pane, and the better way to halve it."""
    if not isinstance(node, Split):
        return width * height, node, "right" if width > height * 1.2 else "down"
    shapes = ((width * size, height) if node.direction == "right" else (width, height * size) for size in node.sizes)
    found = (roomiest(child, *shape) for child, shape in zip(node.children, shapes, strict=True))
    return max(found, key=lambda one: one[0])


def resized(node: Node | None, path: Sequence[int], sizes: Sequence[float]) -> Node | None:
    """Give new shares to the split that `path` leads to, child by child. Raises ValueError if there is none."""
    if not isinstance(node, Split):
        raise ValueError("no such split")
    is_valid = 0 <= path[0] < len(node.children) if path else sum(sizes) > 0
    if not is_valid:
        raise ValueError("no such split")
    children: list[Node | None] = list(node.children)
    if path:
        children[path[0]] = resized(children[path[0]], path[1:], sizes)
    shares = node.sizes if path else [max(size / sum(sizes), SMALLEST_SHARE) for size in sizes]
    return _join(node.direction, list(zip(children, shares, strict=True)))
