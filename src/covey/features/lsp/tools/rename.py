"""`lsp_rename`."""

import asyncio
from dataclasses import dataclass
from functools import partial
from typing import Annotated, cast

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import DEFAULT_WAIT, NOT_MCP, FilePath
from covey.api.owner_approval import Undecided
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import CoveyError
from covey.base.shielding import shielded
from covey.base.text import counted, first_few
from covey.features.lsp import renaming
from covey.features.lsp.finder import ServerFinder, ServerMissing, ServerUntrusted
from covey.features.lsp.pool import ServerLaunch
from covey.features.lsp.positions import FILE_FORMS, CodePositions, Name, NotYet, PositionArgs, seconds_for
from covey.features.lsp.renaming import Rename
from covey.features.lsp.symbols import Target
from covey.features.lsp.views import shown_path
from covey.features.rooms.claims import Claims
from covey.features.rooms.rooms import Rooms

_LISTED = 20
# Two renames must not both find a file unchanged and then write it.
_writing = asyncio.Lock()


class LspRenameArgs(PositionArgs):
    file: Annotated[FilePath, Field(description=FILE_FORMS)]
    new_name: Name
    preview: bool = False
    symbol: Annotated[Name | None, Field(json_schema_extra=NOT_MCP)] = None


class LspRenameResult(Result):
    summary: str
    applied: bool
    files: list[str]
    edits: int
    diff: str
    untouched: list[str]
    """Other files with the old name in them, as another symbol's, in a comment, or where the server cannot tell."""
    taken: list[str]
    """Those of its files that had the new name in them already."""

    @property
    def clash(self) -> str | None:
        return (
            f"The new name is already in use in {first_few(self.taken, _LISTED)}, and may clash."
            if self.taken
            else None
        )

    def plain(self) -> str:
        rest = f" The old name also stands, unchanged, in {first_few(self.untouched, _LISTED)}." * bool(self.untouched)
        rest += f" {self.clash}" if self.clash else ""
        if self.applied:
            return f"Renamed {self.summary}: {first_few(self.files, _LISTED)}.{rest}"
        return f"Nothing has been changed. This would rename {self.summary}.{rest}\n{self.diff}"

    def source(self) -> str | None:
        return None if self.applied else "the project's files"


@dataclass
class LspRename(Tool[LspRenameArgs, Result]):
    name = "lsp_rename"
    description = "Rename a symbol in all files."
    group = Group.ACTING
    positional = ("file", "new_name")

    code: ServerFinder
    code_places: CodePositions
    claims: Claims
    rooms: Rooms

    async def plan(self, call: Call, args: LspRenameArgs) -> Plan[Result]:
        places = self.code_places
        target = await places.target(call, args, args.file, args.symbol)
        places.check_position(target, self.name)
        project = await self.code.project(target.path)
        base = await places.base(call)
        renaming.check_name(project.language, args.new_name)
        try:
            launch = await self.code.launch(project, call.caller.is_owner)
        except (ServerMissing, ServerUntrusted) as lack:
            return places.plan_without(lack, call, self.name, args)
        elsewhere = places.is_elsewhere(call, project, target.path)

        async def preview() -> Result:
            await self.code.confirm(launch, call.caller.is_owner)
            found = await self._work_out(launch, target, args, seconds_for(call, args))
            return found if isinstance(found, NotYet) else await _result(found, base, applied=False)

        if args.preview:
            return Plan(f"preview a rename in {target.path}", preview, risk=Risk(elsewhere=elsewhere, reads=True))
        working_out = f"work out a rename in {target.path}"
        try:
            rename = await self._work_out(launch, target, args, seconds_for(call, args))
        except CoveyError as error:
            if not elsewhere:
                raise
            # Why it failed tells of another workspace's files, so that is asked for like any reading there.
            return Plan(working_out, partial(_fail, error), risk=Risk(elsewhere=True, reads=True))
        if isinstance(rename, NotYet):
            return Plan(working_out, giving(lambda: rename), risk=Risk(reads=True, harmless=True))
        self._check_claims(call, rename)
        result = await _result(rename, base, applied=True)

        async def act() -> Result:
            await self.code.confirm(launch, call.caller.is_owner)
            await asyncio.to_thread(rename.check_unchanged)
            # While the card was up, another file may have begun to use the name.
            now = rename if call.caller.is_owner else await self._work_out(launch, target, args, DEFAULT_WAIT)
            if isinstance(now, NotYet):
                raise CoveyError(f"Nothing was renamed, because {now.reason}; ask again.")
            if now != rename:
                raise CoveyError("The symbol's uses have changed meanwhile, so nothing was renamed; ask again.")
            await shielded(self._write(call, rename), "the symbol was renamed")
            return result

        sentence = f"rename {result.summary} of {project.root}"
        sentence += f", where {rename.new} is already in use" * bool(rename.taken)
        diff = await asyncio.to_thread(rename.diff, project.root)
        return Plan(sentence, act, diff, risk=Risk(elsewhere=elsewhere), diff=True)

    async def follow(
        self, call: Call, args: LspRenameArgs, result: Result, seconds: float
    ) -> LspRenameResult | NotYet | Undecided:
        return cast(LspRenameResult | NotYet | Undecided, await self.code_places.follow(call, result, seconds))

    async def _work_out(
        self, launch: ServerLaunch, target: Target, args: LspRenameArgs, seconds: float
    ) -> Rename | NotYet:
        pool = self.code.pool
        try:
            async with asyncio.timeout(seconds):
                rename = await pool.ask(launch, lambda server: renaming.work_out(server, target, args.new_name))
        except TimeoutError:
            return NotYet(reason=pool.why_waiting(launch))
        if trouble := pool.load_problem(launch):
            raise CoveyError(f"Nothing was renamed, because {trouble}")
        return rename

    async def _write(self, call: Call, rename: Rename) -> None:
        async with _writing:
            self._check_claims(call, rename)
            await asyncio.to_thread(rename.apply)

    def _check_claims(self, call: Call, rename: Rename) -> None:
        for file in rename.files:
            if claim := self.claims.against(call.caller.key, file.path):
                held = f"{self.rooms.handle(claim[1])} has claimed {claim[0]}"
                raise CoveyError(f"Nothing was renamed, because {held}; send a `message` and agree who edits it.")


async def _fail(error: CoveyError) -> Result:
    raise error


async def _result(rename: Rename, base: str, applied: bool) -> LspRenameResult:
    files = [shown_path(file.path, base) for file in rename.files]
    edits = sum(file.places for file in rename.files)
    spread = f"{counted(edits, 'place')} in {counted(len(files), 'file')}"
    return LspRenameResult(
        summary=f"{rename.old} to {rename.new} at {spread}",
        applied=applied,
        files=files,
        edits=edits,
        untouched=[shown_path(path, base) for path in rename.untouched],
        taken=[shown_path(path, base) for path in rename.taken],
        diff=await asyncio.to_thread(rename.diff, base),
    )
