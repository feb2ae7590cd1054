"""Where the panes of a tab go on a terminal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from covey.terminal.terminal import MIN_SIZE
from covey.workspace.split_tree import Node, Side, Split

# A pane's area has a header above its terminal.
SMALLEST_AREA = (MIN_SIZE[0], MIN_SIZE[1] + 1)


class Rect(NamedTuple):
    """Some cells of the terminal, counted from zero."""

    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height

    @property
    def below_header(self) -> "Rect":
        return Rect(self.x, self.y + 1, self.width, self.height - 1)


@dataclass(frozen=True)
class Divider:
    """The line between two children of a split. Between rows, it is the header of the lower one."""

    rect: Rect
    split: Split
    path: tuple[int, ...]
    """The indexes of the children that lead from the tab's layout to the split."""
    index: int
    """The child that comes before the line."""
    pair: Rect
    """The area of the two children together."""

    @property
    def is_vertical(self) -> bool:
        return self.split.direction == "right"

    @property
    def position(self) -> int:
        return self.rect.x if self.is_vertical else self.rect.y

    def sizes_at(self, position: int) -> list[float]:
        """Return the split's shares with the line moved to a column or a row, as far as both children allow."""
        start, length = (self.pair.x, self.pair.width + 1) if self.is_vertical else (self.pair.y, self.pair.height)
        taken = position - start + 1 if self.is_vertical else position - start
        least = SMALLEST_AREA[0] + 1 if self.is_vertical else SMALLEST_AREA[1]
        share = max(least, min(taken, length - least)) / length
        sizes = list(self.split.sizes)
        both = sizes[self.index] + sizes[self.index + 1]
        sizes[self.index : self.index + 2] = both * share, both * (1 - share)
        return sizes


@dataclass
class Arrangement:
    """The areas of a tab's panes, each with its header, and the lines between them."""

    areas: dict[int, Rect] = field(default_factory=dict)
    dividers: list[Divider] = field(default_factory=list)

    @property
    def is_cramped(self) -> bool:
        return any(area.width < SMALLEST_AREA[0] or area.height < SMALLEST_AREA[1] for area in self.areas.values())

    def neighbour(self, pane: int, side: Side) -> int | None:
        """Return the nearest pane on one side of another."""
        if pane not in self.areas:
            return None
        here = _turned(self.areas[pane], side)
        others = ((number, _turned(area, side)) for number, area in self.areas.items())
        ahead = [
            (area.x, abs(area.y - here.y), number)
            for number, area in others
            if area.x >= here.x + here.width and area.y < here.y + here.height and here.y < area.y + area.height
        ]
        return min(ahead)[2] if ahead else None

    def edge(self, pane: int, vertical: bool) -> Divider | None:
        """Return the innermost line that borders a pane, preferring the one after it."""
        area = self.areas.get(pane)
        if area is None:
            return None
        around = [one for one in self.dividers if one.is_vertical == vertical and one.pair.holds(area.x, area.y)]
        return max(around, key=lambda one: (len(one.path), one.index), default=None)


def _turned(area: Rect, side: Side) -> Rect:
    """Return an area as it lies when the terminal is turned so that this side is the right."""
    x, y, width, height = area if side in ("left", "right") else (area.y, area.x, area.height, area.width)
    return Rect(x if side in ("right", "down") else -x - width, y, width, height)


def arrange(layout: Node | None, area: Rect) -> Arrangement:
    arrangement = Arrangement()
    if layout is not None:
        _place(layout, area, (), arrangement)
    return arrangement


def _edges(start: int, length: int, sizes: Sequence[float]) -> list[int]:
    return [start + round(length * share) for share in accumulate(sizes, initial=0.0)]


def _place(node: Node, area: Rect, path: tuple[int, ...], arrangement: Arrangement) -> None:
    if not isinstance(node, Split):
        arrangement.areas[node] = area
        return
    if node.direction == "right":
        # Each column but the last gives one cell to the line after it.
        spans = pairwise(_edges(area.x, area.width + 1, node.sizes))
        parts = [Rect(start, area.y, stop - start - 1, area.height) for start, stop in spans]
    else:
        spans = pairwise(_edges(area.y, area.height, node.sizes))
        parts = [Rect(area.x, start, area.width, stop - start) for start, stop in spans]
    for index, (first, second) in enumerate(pairwise(parts)):
        pair = Rect(first.x, first.y, second.x + second.width - first.x, second.y + second.height - first.y)
        rect = Rect(second.x - 1, area.y, 1, area.height) if node.direction == "right" else second._replace(height=1)
        arrangement.dividers.append(Divider(rect, node, path, index, pair))
    for index, (child, part) in enumerate(zip(node.children, parts, strict=True)):
        _place(child, part, (*path, index), arrangement)
