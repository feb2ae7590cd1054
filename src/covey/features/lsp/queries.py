"""The questions that can be put to a server, with their answers as places in files."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from covey.base.errors import NotFoundError
from covey.base.paths import inside
from covey.base.time_slices import paced
from covey.features.lsp.projects import is_installed
from covey.features.lsp.server import LanguageServer
from covey.features.lsp.symbols import KINDS, Target, locate, named_point, outline, params_at, places
from covey.features.lsp.text import Json, Point, SourceFile, UnreadableFile, path_of

_METHODS = {"type_definition": "typeDefinition", "callers": "callHierarchy", "callees": "callHierarchy"}
_EVERYWHERE = ("references", "implementation", "callers")


@dataclass(frozen=True)
class Hit:
    """A place in a file that an answer names."""

    path: str
    line: int
    column: int
    text: str
    """The whole of its line."""
    kind: str | None = None
    label: str | None = None
    """A symbol's name, or a diagnostic's message."""

    @classmethod
    def at(cls, source: SourceFile, point: Point, kind: str | None = None, label: str | None = None) -> "Hit":
        return cls(source.path, *point, source.line(point[0]), kind, label)


@dataclass(frozen=True)
class QueryResult:
    """A server's answer to one question."""

    hits: list[Hit] = field(default_factory=list)
    """The first hits, no more than were asked for."""
    total: int = 0
    subject: Hit | None = None
    hover: str | None = None


@dataclass(frozen=True)
class RawHit:
    """A hit before its file has been read."""

    path: str
    position: Json
    kind: str | None = None
    label: str | None = None

    @property
    def order(self) -> tuple[str, int, int]:
        return self.path, self.position["line"], self.position["character"]


async def _read_hits(server: LanguageServer, spots: list[RawHit], by_name: bool = False) -> list[Hit]:
    sources = await server.read(spot.path for spot in spots)

    def hit(spot: RawHit) -> Hit:
        if (source := sources.get(spot.path)) is None:
            return Hit(spot.path, spot.order[1] + 1, spot.order[2] + 1, "", spot.kind, spot.label)
        point = named_point(source, spot.position, spot.label or "") if by_name else source.point(spot.position)
        return Hit.at(source, point, spot.kind, spot.label)

    return list(map(hit, spots))


def _in_order(spots: Iterable[RawHit]) -> list[RawHit]:
    return sorted({spot.order: spot for spot in spots}.values(), key=lambda spot: spot.order)


async def about_symbol(server: LanguageServer, operation: str, target: Target, count: int) -> QueryResult:
    """Ask any of the questions about one symbol."""
    method = _METHODS.get(operation, operation)
    source = await server.open(target.path)
    point = await locate(server, source, target)
    params = params_at(source, point)
    subject = Hit.at(source, point, label=source.word_at(point))
    if operation == "hover":
        answer = await server.ask("textDocument/hover", params)
        return QueryResult(subject=subject, hover=_hover_text(answer and answer["contents"]).strip() or None)
    if operation in _EVERYWHERE:
        await server.open_mentions(source.word_at(point))
    if method == "callHierarchy":
        spots = await _calls(server, params, operation == "callers")
    else:
        context = {"context": {"includeDeclaration": True}} if operation == "references" else {}
        spots = _in_order(RawHit(*one) for one in places(await server.ask(f"textDocument/{method}", params | context)))
    return QueryResult(await _read_hits(server, spots[:count]), len(spots), subject)


def _hover_text(contents: Any) -> str:
    if isinstance(contents, list):
        return "\n\n".join(map(_hover_text, contents))
    return str(contents["value"] if isinstance(contents, dict) else contents or "")


async def _calls(server: LanguageServer, params: Json, incoming: bool) -> list[RawHit]:
    if not (items := await server.ask("textDocument/prepareCallHierarchy", params)):
        raise NotFoundError("There is no function at that place, so it has no callers or callees.")
    spots = []
    method = "callHierarchy/incomingCalls" if incoming else "callHierarchy/outgoingCalls"
    for item in items:
        for call in await server.ask(method, {"item": item}) or ():
            other = call["from" if incoming else "to"]
            ranges = call["fromRanges"] if incoming and call["fromRanges"] else [other["selectionRange"]]
            kind = "in" if incoming else KINDS.get(other["kind"], "symbol")
            spots += [
                RawHit(path_of(other["uri"]), one["start"], kind, other["name"].rpartition("/")[2]) for one in ranges
            ]
    return _in_order(spots)


async def symbols(server: LanguageServer, path: str) -> QueryResult:
    source = await server.open(path)
    wanted = [one for one in await outline(server, source) if not one.local or one.kind in ("function", "class")]
    return QueryResult([Hit.at(source, one.point, one.kind, one.name) async for one in paced(wanted)], len(wanted))


def closeness(name: str, query: str) -> int:
    """Return how far a name is from a query: 0 for the very name, up to 3 if it only has its letters in order."""
    name = name.rpartition(".")[2]
    last = query.rpartition(".")[2]
    if name.lower() == last.lower():
        return 0 if name == last else 1
    return 2 if last.lower() in name.lower() else 3


async def search(server: LanguageServer, query: str, some_file: str, within: str, count: int) -> QueryResult:
    # Several servers load a project only once one of its files is open.
    with suppress(UnreadableFile):
        await server.open(some_file)
    *outer, name = query.replace("::", ".").split(".")
    await server.open_mentions(name)
    spots = []
    for one in await server.ask("workspace/symbol", {"query": name}) or ():
        path = path_of(one["location"]["uri"])
        label = one["name"]
        container = one.get("containerName")
        if container and "/" not in container and "." not in label:
            label = f"{container}.{label}"
        if inside(path, within) and not is_installed(path, within):
            start = one["location"].get("range", {}).get("start", {"line": 0, "character": 0})
            spots.append(RawHit(path, start, KINDS.get(one["kind"], "symbol"), label))
    if outer:
        spots = [spot for spot in spots if outer[-1] in (spot.label or "")] or spots
    spots = sorted(_in_order(spots), key=lambda spot: closeness(spot.label or "", name))
    return QueryResult(await _read_hits(server, spots[:count], by_name=True), len(spots))
