"""Errors and warnings, for the files as they are now."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, field

from covey.base.errors import ProgramError, TimedOutError, UnsupportedError
from covey.features.lsp.queries import Hit
from covey.features.lsp.server import LanguageServer
from covey.features.lsp.text import Json, SourceFile, UnreadableFile

SEVERITIES = ["error", "warning", "note"]
"""The severities, from the gravest. Hints are an editor's greyed-out text, and are left out."""
# A server that sends its findings unasked may send them in parts, with no word that it has finished.
_SILENCE_SECONDS = 0.3
_CHECK_START_SECONDS = 5.0
_TSSERVER = {"error": 1, "warning": 2, "message": 3}


@dataclass
class DiagnosticsReport:
    """The diagnostics of some files, and the files that were passed over."""

    hits: list[Hit] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Why each file that could not be read was passed over."""
    excluded: list[str] = field(default_factory=list)
    """The files that the server does not check."""


async def await_check(server: LanguageServer) -> None:
    """Have the server run its compiler, if it uses one, and wait for that to end. The server's lock is not needed."""
    process = server.process
    work = server.process.work
    if server.kind.check is None:
        return
    await server.await_idle()
    if not server.checked:
        server.checked = True
        server.checks_before = work.checks_begun
        process.notify(server.kind.check.notify, {"textDocument": None})
    if not await process.until(lambda: work.checks_begun > server.checks_before, _CHECK_START_SECONDS):
        server.checked = False
        why = work.load_problem or "Is this file part of a project?"
        raise ProgramError(f"{process.name} did not start its check. {why}")
    # One that was under way ends, cancelled, just before the new one begins.
    begun = None
    while work.checking or begun != work.checks_begun:
        await process.until(lambda: not work.checking, process.time_limit())
        begun = work.checks_begun
        await process.ping()


async def of_files(server: LanguageServer, paths: Iterable[str], lenient: bool) -> DiagnosticsReport:
    """Return the diagnostics of files. Unless `lenient`, one that cannot be read or is not checked is an error."""
    work = server.process.work
    # It has been restarted, or someone else has set off a check, since the caller waited for one.
    if work.checking or not work.checks_begun:
        await await_check(server)
    sources = []
    report = DiagnosticsReport()
    for path in paths:
        try:
            sources.append(await server.open(path))
        except UnreadableFile as error:
            if not lenient:
                raise
            report.unread.append(str(error))
    if server.diagnostics_mode == "push":
        await _await_pushed(server, sources)
    found = []
    for source in sources:
        items: list[Json] = []
        if server.diagnostics_mode == "push" or server.kind.check:
            items += server.pushed.get(source.path, ())
        if server.diagnostics_mode == "pull":
            items += _without_duplicates(await _pull(server, source), items)
            if not (items or await _is_checked(server, source)):
                if not lenient:
                    name = server.program.name
                    raise UnsupportedError(f"{name} does not check {source.path}, which its configuration excludes.")
                report.excluded.append(source.path)
        elif server.diagnostics_mode == "tsserver":
            items = await _from_tsserver(server, source)
        items = [item | {"severity": 3} if item.get("code") in server.kind.kept_hints else item for item in items]
        found += [_hit(source, item) for item in items if (item.get("severity") or 1) <= len(SEVERITIES)]
    report.hits = list(dict.fromkeys(found))
    return report


async def _pull(server: LanguageServer, source: SourceFile) -> list[Json]:
    report = await server.ask("textDocument/diagnostic", {"textDocument": source.identifier})
    return (report or {}).get("items") or []


async def _is_checked(server: LanguageServer, source: SourceFile) -> bool:
    """Whether the server checks a file. One that it passes over looks faultless, so the file is given a fault."""
    if server.kind.sure_error is None or source.path in server.known_checked:
        return True
    # In place of all its text, which is quicker to check, and has no comment that silences the whole file.
    with server.with_text(source, server.kind.sure_error):
        if await _pull(server, source):
            server.known_checked.add(source.path)
    return source.path in server.known_checked


def _without_duplicates(items: list[Json], known: list[Json]) -> list[Json]:
    """Return the items that are not known. A server and its compiler often find one fault, in different words."""
    seen = {(item["range"]["start"]["line"], item["code"]) for item in known if item.get("code")}
    return [item for item in items if (item["range"]["start"]["line"], item.get("code")) not in seen]


def _hit(source: SourceFile, item: Json) -> Hit:
    message = item["message"]["value"] if isinstance(item["message"], dict) else item["message"]
    lines = filter(None, (line.strip() for line in message.splitlines()))
    label = " | ".join(lines) + (f" [{item['code']}]" if item.get("code") else "")
    return Hit.at(source, source.point(item["range"]["start"]), SEVERITIES[(item.get("severity") or 1) - 1], label)


async def _await_pushed(server: LanguageServer, sources: list[SourceFile]) -> None:
    process = server.process
    files = [server.files[source.path] for source in sources]
    waits = not server.kind.ready_published and not all(file.settled for file in files)
    await server.await_idle()
    if not await process.until(lambda: all(file.published for file in files), process.time_limit()):
        await process.ping()
        raise TimedOutError(f"{process.name} sent no diagnostics within {process.time_limit():g} s, so none are known.")
    while waits:
        before = [server.pushed[source.path] for source in sources]
        await asyncio.sleep(_SILENCE_SECONDS)
        # On a busy machine a server is also silent because it has not had its turn.
        await process.ping()
        await server.await_idle()
        waits = before != [server.pushed[source.path] for source in sources]
    for file in files:
        file.settled = True


async def _from_tsserver(server: LanguageServer, source: SourceFile) -> list[Json]:
    items = []
    for kind in "syntactic", "semantic":
        arguments = [f"{kind}DiagnosticsSync", {"file": source.identifier["uri"]}]
        reply = await server.ask(
            "workspace/executeCommand", {"command": "typescript.tsserverRequest", "arguments": arguments}
        )
        for one in reply["body"]:
            start = {"line": one["start"]["line"] - 1, "character": one["start"]["offset"] - 1}
            severity = _TSSERVER.get(one["category"], 4)
            items.append({"range": {"start": start}, "severity": severity, "message": one["text"], "code": one["code"]})
    return items
