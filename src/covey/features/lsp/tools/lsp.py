"""`lsp`: ask a language server about code."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Literal, cast

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, FilePath, briefly, only_in_help
from covey.api.owner_approval import Undecided
from covey.api.results import Result
from covey.api.tool import Call, Plan
from covey.base.errors import CoveyError, UsageError
from covey.base.hints import advised, use
from covey.base.text import counted, first_few
from covey.base.waits import Awaited, awaiting
from covey.features.lsp import diagnostics, queries
from covey.features.lsp.finder import ServerMissing, ServerUntrusted
from covey.features.lsp.pool import ServerLaunch, ServerPool
from covey.features.lsp.positions import FILE_FORMS, Name, PositionArgs, check_position, find_target
from covey.features.lsp.projects import Project, opened_around
from covey.features.lsp.queries import Hit, QueryResult
from covey.features.lsp.symbols import Target
from covey.features.lsp.tools.code_tool import CodeTool, seconds_for
from covey.features.lsp.views import HOVER_LENGTH, CodePlace, LspResult, NotYet, excerpt, shown_path
from covey.workspace.workspaces import Workspace

# For a question about a whole folder. One full of examples would otherwise start a server for each.
MAX_PROJECTS = 8
# Others get their turn with the server after each batch of a project's files.
_BATCH = 16
_NAMED = 5
_NOTHING = {"hover": "information", "implementation": "implementations", "type_definition": "type definition"}
Operation = Literal[
    "hover",
    "definition",
    "type_definition",
    "implementation",
    "references",
    "callers",
    "callees",
    "symbols",
    "search",
    "diagnostics",
]


class LspArgs(PositionArgs):
    operation: Operation
    file: Annotated[FilePath, Field(description=f"{FILE_FORMS}; none for the project")] | None = None
    symbol: Annotated[Name, briefly("for search: a name, or a part of one", "for search")] | None = None
    skip: Annotated[int, Field(ge=0, le=1000000), only_in_help("leave out the first N results")] = 0
    limit: Annotated[
        int, Field(ge=1, le=1000, description="the most results to show; default 50", json_schema_extra=NOT_MCP)
    ] = 50


@dataclass
class _ProjectQuery:
    """One project's share of a question, and as much of its answer as has come."""

    launch: ServerLaunch
    files: list[str]
    found: QueryResult = field(default_factory=QueryResult)
    asked: int = 0
    """How many of its files' diagnostics have been asked for."""
    finished: bool = False
    error: CoveyError | None = None
    unread: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)


class Lsp(CodeTool[LspArgs]):
    name = "lsp"
    description = "Ask a language server about files."
    overview = "Find definitions, references, callers, symbols and errors, with a language server."
    group = Group.READING
    positional = ("operation", "file", "symbol")
    examples = ("lsp references src/cart.py:Cart", "lsp diagnostics src/cart.py")

    async def plan(self, call: Call, args: LspArgs) -> Plan[Result]:
        checked_target = partial(_checked_target, args, list(self.workspaces))
        base, target, its_project = await self.finder.locate(self.callers_folder(call), checked_target)
        projects = [(its_project, [target.path])] if its_project else await self.finder.projects(target.path)
        parts = []
        lacks = list[tuple[Project, ServerMissing | ServerUntrusted]]()
        for project, files in projects[:MAX_PROJECTS]:
            try:
                parts.append(_ProjectQuery(await self.finder.launch(project, call.caller.is_owner), files))
            except (ServerMissing, ServerUntrusted) as lack:
                lacks.append((project, lack))
        if lacks:
            project, first_lack = lacks[0]
            largest_is_untrusted = project is projects[0][0] and isinstance(first_lack, ServerUntrusted)
            if largest_is_untrusted or not parts:
                return self.plan_without_server(first_lack, call, args)
        notes = [f"Left out {project.language.name} in {project.root}: {lack}" for project, lack in lacks]
        if more := projects[MAX_PROJECTS:]:
            notes.append(
                f"Left out {counted(len(more), 'smaller project')}, such as {more[0][0].root}; name its folder."
            )

        async def act() -> Result:
            for part in parts:
                await self.finder.confirm(part.launch, call.caller.is_owner)
            await self._ask(parts, args, target, seconds_for(call, args))
            return _answer(self.pool, parts, args, target, base, notes)

        elsewhere = self.is_elsewhere(call, projects[0][0], target.path)
        return Plan(f"look up {args.operation.replace('_', ' ')} in {target.path}", act, risk=Risk(elsewhere=elsewhere))

    async def follow(self, call: Call, args: LspArgs, result: Result, seconds: float) -> LspResult | NotYet | Undecided:
        return cast(LspResult | NotYet | Undecided, await self.await_trust(call, result, seconds))

    async def _ask(self, parts: list[_ProjectQuery], args: LspArgs, target: Target, seconds: float) -> None:
        async def ask(part: _ProjectQuery) -> None:
            try:
                async with asyncio.timeout(seconds):
                    await _run_query(self.pool, part, args, target)
                part.finished = True
            except TimeoutError:
                pass
            except CoveyError as error:
                part.error = error

        def awaited() -> Awaited:
            return Awaited(self.pool.why_waiting(next((one for one in parts if not one.finished), parts[0]).launch))

        with awaiting(awaited, self.pool.changed, self.pool.progressed):
            await (ask(parts[0]) if len(parts) == 1 else asyncio.gather(*map(ask, parts)))
        errors = [part.error for part in parts if part.error]
        if len(errors) == len(parts):
            raise errors[0]


def _checked_target(args: LspArgs, workspaces: list[Workspace], base: str) -> Target:
    """Return what a question is about, if that suits its operation. Call it on a thread."""
    file = args.file
    symbol = args.symbol
    if args.operation == "search" and symbol is None:
        file, symbol = None, file
    if file:
        target = find_target(args, file, symbol, base)
    else:
        target = Target(opened_around(base, workspaces).folder, symbol=symbol, is_folder=True)
    if args.operation == "search" and not (symbol or "").strip(". :"):
        raise UsageError("`lsp search` needs a symbol's name, or a part of one.")
    if args.operation == "symbols" and target.is_folder:
        raise UsageError(advised("`lsp symbols` needs a file", use("lsp", "search"), " looks through a project"))
    if args.operation not in ("search", "symbols", "diagnostics"):
        check_position(target, f"lsp {args.operation}")
    return target


async def _run_query(pool: ServerPool, part: _ProjectQuery, args: LspArgs, target: Target) -> None:
    launch = part.launch
    count = args.skip + args.limit
    whole = target.is_folder
    if args.operation == "diagnostics":
        await pool.ask(launch, diagnostics.await_check, alone=False)
        for start in range(0, len(part.files), _BATCH):
            batch = part.files[start : start + _BATCH]
            report = await pool.ask(launch, partial(diagnostics.of_files, paths=batch, lenient=whole))
            part.found.hits.extend(report.hits)
            part.unread += report.unread
            part.excluded += report.excluded
            part.found = replace(part.found, total=len(part.found.hits))
            part.asked += len(batch)
    elif args.operation == "symbols":
        part.found = await pool.ask(launch, partial(queries.symbols, path=target.path))
    elif args.operation == "search":
        query = (target.symbol or "").strip()
        within = target.path if whole else launch.project.root
        part.found = await pool.ask(launch, lambda server: queries.search(server, query, part.files[0], within, count))
    else:
        part.found = await pool.ask(launch, lambda server: queries.about_symbol(server, args.operation, target, count))


def _answer(
    pool: ServerPool, parts: list[_ProjectQuery], args: LspArgs, target: Target, base: str, left_out: list[str]
) -> Result:
    late = [part for part in parts if not (part.finished or part.error)]
    if not any(part.finished or part.asked for part in parts):
        return NotYet(reason=pool.why_waiting(late[0].launch))
    hits = [hit for part in parts for hit in part.found.hits]
    first = parts[0].found
    total = sum(part.found.total for part in parts)
    notes = []
    if args.operation == "diagnostics":
        hits.sort(key=lambda hit: (diagnostics.SEVERITIES.index(hit.kind or ""), hit.path, hit.line, hit.column))
        checked = sum(part.asked - len(part.unread) - len(part.excluded) for part in parts)
        notes.append(_diagnostics_summary(hits, checked, target, base) if checked else "No file was checked.")
    elif args.operation == "search":
        hits.sort(key=lambda hit: queries.closeness(hit.label or "", target.symbol or ""))
    if not (total or first.hover or notes):
        notes.append(_nothing_found(args, target, first.subject, base))
    if first.hover and first.subject:
        hits = [first.subject]
        total = 1
    shown = hits[args.skip : args.skip + args.limit]
    if (seen := args.skip + len(shown)) < total:
        notes.append(f"{total - seen:,} more of {total:,}; go on with skip {seen}.")
    elif total and not shown:
        notes.append(f"There are only {total:,}.")
    for part in parts:
        notes += _project_notes(pool, part, base)
    return LspResult(
        results=[CodePlace.of(hit, base) for hit in shown],
        total=total,
        hover=first.hover and excerpt(first.hover, HOVER_LENGTH),
        notes=notes + left_out,
        timed_out=bool(late),
    )


def _project_notes(pool: ServerPool, part: _ProjectQuery, base: str) -> Iterator[str]:
    """Yield a sentence for each thing that is missing from a project's share of the answer."""
    where = f"{part.launch.project.language.name} in {part.launch.project.root}"
    if problem := pool.load_problem(part.launch):
        yield problem
    if part.error:
        yield f"Left out {where}: {part.error}"
    if part.unread:
        yield f"Left out {counted(len(part.unread), 'file')} that could not be read: {part.unread[0]}"
    if part.excluded:
        names = [shown_path(path, base) for path in part.excluded]
        what = f"{counted(len(names), 'file')} that {part.launch.program.name}'s configuration excludes"
        yield f"Not checked: {what} ({first_few(names, _NAMED)})."
    if not (part.finished or part.error):
        rest = f"{counted(len(part.files) - part.asked, 'file')} to go; ask about a smaller folder, or again"
        yield f"Incomplete for {where}: {rest if part.asked else pool.why_waiting(part.launch)}."


def _diagnostics_summary(hits: list[Hit], files: int, target: Target, base: str) -> str:
    counts = ", ".join(counted(number, kind or "") for kind, number in Counter(hit.kind for hit in hits).items())
    where = counted(files, "file") if target.is_folder else shown_path(target.path, base)
    return f"{counts or 'No errors or warnings'} in {where}."


def _nothing_found(args: LspArgs, target: Target, subject: Hit | None, base: str) -> str:
    if subject is None:
        return f"No symbol matches {target.symbol!r}." if args.operation == "search" else "The file has no symbols."
    place = CodePlace.of(subject, base).place
    what = _NOTHING.get(args.operation, args.operation)
    return f"No {what} for {subject.label} at {place}." if subject.label else f"There is no name at {place}."
