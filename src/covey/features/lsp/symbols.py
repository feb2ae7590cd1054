"""A file's symbols, and the place that a name stands for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from covey.base.errors import AmbiguousError, NotFoundError
from covey.base.hints import advised, use
from covey.base.time_slices import paced
from covey.features.lsp.json_rpc import RequestRefused
from covey.features.lsp.server import LanguageServer
from covey.features.lsp.text import Json, Point, SourceFile, path_of

KINDS = dict(
    enumerate(
        """file module namespace package class method property field constructor enum interface function variable
        constant string number boolean array object key null member struct event operator type""".split(),  # noqa: SIM905
        1,
    )
)
_BODIES = {"method", "constructor", "function"}
_MAX_USES_TRIED = 40
_NAME_WITHIN_LINES = 10


@dataclass(frozen=True)
class Target:
    """A place as the caller gave it: a line and column, a name, or a name on a line."""

    path: str
    line: int | None = None
    column: int | None = None
    symbol: str | None = None
    is_folder: bool = False


@dataclass(frozen=True)
class Symbol:
    """An entry in a file's outline."""

    name: str
    """The name, after those of the symbols around it."""
    kind: str
    point: Point
    local: bool


def _name_parts(name: str) -> list[str]:
    """Return the plain names in `(*Server).Run`, `Server::run` or `impl Show for Server<T>`."""
    return re.findall(r"[\w$#]+", re.sub(r"<[^<>]*>|(?<=\w)\([^()]*\)", "", name))


def named_point(source: SourceFile, start: Json, name: str) -> Point:
    """Return where a declaration's name is. Some servers give only where the declaration starts."""
    point = source.point(start)
    parts = _name_parts(name)
    if not parts or source.word_at(point) == parts[-1]:
        return point
    found = next((one for one in source.occurrences(parts[-1], point[0]) if one >= point), point)
    return found if found[0] - point[0] < _NAME_WITHIN_LINES else point


async def outline(server: LanguageServer, source: SourceFile) -> list[Symbol]:
    def flattened(nodes: list[Json], outer: str | None, local: bool) -> Iterator[Symbol]:
        for node in nodes:
            name = ".".join(filter(None, [outer or node.get("containerName"), node["name"]]))
            kind = KINDS.get(node["kind"], "symbol")
            if "selectionRange" in node:
                yield Symbol(name, kind, source.point(node["selectionRange"]["start"]), local)
            else:
                yield Symbol(name, kind, named_point(source, node["location"]["range"]["start"], node["name"]), local)
            # What is in `impl Show for Server` is the Server's.
            holder = _name_parts(name)[-1] if kind == "object" and _name_parts(name) else name
            yield from flattened(node.get("children") or [], holder, local or kind in _BODIES)

    nodes = await server.ask("textDocument/documentSymbol", {"textDocument": source.identifier})
    return sorted([one async for one in paced(flattened(nodes or [], None, False))], key=lambda symbol: symbol.point)


def places(answer: Any) -> list[tuple[str, Json]]:
    """Return the paths and positions in any of the forms that an answer with locations can take."""
    return [
        (path_of(one.get("targetUri") or one["uri"]), (one.get("targetSelectionRange") or one["range"])["start"])
        for one in ([answer] if isinstance(answer, dict) else answer or [])
    ]


def params_at(source: SourceFile, point: Point) -> Json:
    return {"textDocument": source.identifier, "position": source.position(point)}


async def locate(server: LanguageServer, source: SourceFile, target: Target) -> Point:
    """Return the point that a target means. A name that could mean several things is refused, not guessed."""
    if target.line and target.column:
        return target.line, target.column
    if not (wanted := _name_parts(target.symbol or "")):
        raise NotFoundError(f"{(target.symbol or '')[:40]!r} is not a symbol's name.")
    points = []
    if target.line is None and server.offers("documentSymbol"):
        word = wanted[-1].lstrip("#")
        symbols = [one async for one in paced(await outline(server, source)) if source.word_at(one.point) == word]
        exact = [one for one in symbols if _name_parts(one.name) == wanted]
        inner = [one for one in symbols if _name_parts(one.name)[-len(wanted) :] == wanted]
        # An `impl` block or a second overload has the name too, and only its definition tells that it is the same.
        points = [one.point for one in exact or inner]
        if len(points) == 1:
            return points[0]
    if not points:
        points = list(islice(_uses(source, wanted, target.line), _MAX_USES_TRIED))
    distinct = await _distinct(server, source, points)
    if len(distinct) == 1:
        return distinct[0]
    if not distinct:
        where = f"Line {target.line} of {source.path}" if target.line else source.path
        raise NotFoundError(
            advised(
                f"{where} has no symbol {target.symbol!r}",
                use("lsp", "symbols"),
                " lists a file's and ",
                use("lsp", "search"),
                " finds one",
            )
        )
    spots = ", ".join(f"{line}:{column}" for line, column in distinct[:10])
    raise AmbiguousError(
        f"{target.symbol!r} names several things in {source.path}, at {spots}; give FILE:LINE:COLUMN or Outer.name."
    )


def _uses(source: SourceFile, parts: list[str], only_line: int | None) -> Iterator[Point]:
    for line, column in source.occurrences(parts[-1], only_line or 1):
        if only_line not in (None, line):
            return
        if len(parts) == 1 or _name_parts(source.line(line)[: column - 1])[1 - len(parts) :] == parts[:-1]:
            yield line, column


async def _distinct(server: LanguageServer, source: SourceFile, points: list[Point]) -> list[Point]:
    """Return one point for each thing that these refer to. A word in a comment refers to nothing."""
    if len(points) < 2 or not server.offers("definition"):
        return points
    known: set[tuple[str, int, int]] = set()
    distinct = []
    for point in points:
        try:
            answer = await server.ask("textDocument/definition", params_at(source, point))
        except RequestRefused:
            continue
        found = {(path, at["line"], at["character"]) for path, at in places(answer)}
        if found:
            here = source.position(point)
            found.add((source.path, here["line"], here["character"]))
            if known.isdisjoint(found):
                distinct.append(point)
            known |= found
    return distinct
