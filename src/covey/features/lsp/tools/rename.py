"""`lsp_rename`: rename a symbol in all of a project's files."""

import asyncio
from functools import partial
from typing import Annotated, cast

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import DEFAULT_WAIT, NOT_MCP, FilePath, only_in_help
from covey.api.owner_approval import Undecided
from covey.api.results import Result
from covey.api.tool import Call, Plan, giving
from covey.base.errors import BusyError, ChangedError, CoveyError, ProgramError, TimedOutError
from covey.base.shielding import shielded
from covey.base.text import counted, first_few
from covey.features.lsp import renaming
from covey.features.lsp.finder import ServerMissing, ServerUntrusted
from covey.features.lsp.pool import ServerLaunch
from covey.features.lsp.positions import FILE_FORMS, Name, PositionArgs, check_position, find_target
from covey.features.lsp.renaming import Rename
from covey.features.lsp.symbols import Target
from covey.features.lsp.tools.code_tool import CodeTool, seconds_for
from covey.features.lsp.views import NotYet, shown_path
from covey.features.rooms.claims import Claims
from covey.features.rooms.rooms import Rooms

_LISTED = 20
# Two renames must not both find a file unchanged and then write it.
_writing = asyncio.Lock()


class LspRenameArgs(PositionArgs):
    file: Annotated[FilePath, Field(description=FILE_FORMS)]
    new_name: Annotated[Name, only_in_help("the symbol's new name")]
    preview: Annotated[bool, only_in_help("show the edits, and change nothing")] = False
    symbol: Annotated[
        Name | None,
        Field(json_schema_extra=NOT_MCP),
        only_in_help("the symbol's present name, if FILE does not give it"),
    ] = None


class LspRenameResult(Result):
    summary: str
    applied: bool
    files: list[str]
    edits: int
    diff: str
    untouched: list[str]
    """Other files with the old name in them, as another symbol's, in a comment, or where the server cannot tell."""
    taken: list[str]
    """The edited files that had the new name in them already."""

    def plain(self) -> str:
        rest = ""
        if self.untouched:
            rest += f" The old name also stands, unchanged, in {first_few(self.untouched, _LISTED)}."
        if self.taken:
            rest += f" The new name is already in use in {first_few(self.taken, _LISTED)}, and may clash."
        if self.applied:
            return f"Renamed {self.summary}: {first_few(self.files, _LISTED)}.{rest}"
        return f"Nothing has been changed. This would rename {self.summary}.{rest}\n{self.diff}"

    def source(self) -> str | None:
        return None if self.applied else "the project's files"


class LspRename(CodeTool[LspRenameArgs]):
    name = "lsp_rename"
    description = "Rename a symbol everywhere."
    group = Group.ACTING
    positional = ("file", "new_name")
    examples = ("lsp_rename src/cart.py:Cart Basket --preview",)

    claims: Claims
    rooms: Rooms

    async def plan(self, call: Call, args: LspRenameArgs) -> Plan[Result]:
        def checked_target(base: str) -> Target:
            target = find_target(args, args.file, args.symbol, base)
            check_position(target, self.name)
            return target

        base, target, project = await self.finder.locate(self.callers_folder(call), checked_target)
        assert project, "A position is in a file."
        renaming.check_name(project.language, args.new_name)
        try:
            launch = await self.finder.launch(project, call.caller.is_owner)
        except (ServerMissing, ServerUntrusted) as lack:
            return self.plan_without_server(lack, call, args)
        elsewhere = self.is_elsewhere(call, project, target.path)

        async def preview() -> Result:
            await self.finder.confirm(launch, call.caller.is_owner)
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
            await self.finder.confirm(launch, call.caller.is_owner)
            await asyncio.to_thread(rename.check_unchanged)
            # While the card was up, another file may have begun to use the name.
            now = rename if call.caller.is_owner else await self._work_out(launch, target, args, DEFAULT_WAIT)
            if isinstance(now, NotYet):
                raise TimedOutError(f"Nothing was renamed, because {now.reason}; ask again.")
            if now != rename:
                raise ChangedError("The symbol's uses have changed meanwhile, so nothing was renamed; ask again.")
            await shielded(self._write(call, rename), "the symbol was renamed")
            return result

        sentence = f"rename {result.summary} of {project.root}"
        if rename.taken:
            sentence += f", where {rename.new} is already in use"
        diff = await asyncio.to_thread(rename.diff, project.root)
        return Plan(sentence, act, diff, risk=Risk(elsewhere=elsewhere), diff=True)

    async def follow(
        self, call: Call, args: LspRenameArgs, result: Result, seconds: float
    ) -> LspRenameResult | NotYet | Undecided:
        return cast(LspRenameResult | NotYet | Undecided, await self.await_trust(call, result, seconds))

    async def _work_out(
        self, launch: ServerLaunch, target: Target, args: LspRenameArgs, seconds: float
    ) -> Rename | NotYet:
        try:
            async with asyncio.timeout(seconds):
                rename = await self.pool.ask(launch, lambda server: renaming.plan_rename(server, target, args.new_name))
        except TimeoutError:
            return NotYet(reason=self.pool.why_waiting(launch))
        if problem := self.pool.load_problem(launch):
            raise ProgramError(f"Nothing was renamed, because {problem}")
        return rename

    async def _write(self, call: Call, rename: Rename) -> None:
        async with _writing:
            self._check_claims(call, rename)
            await asyncio.to_thread(rename.apply)

    def _check_claims(self, call: Call, rename: Rename) -> None:
        for file in rename.files:
            if claim := self.claims.against(call.caller.key, file.path):
                claimed, holder = claim
                held = f"{self.rooms.handle(holder)} has claimed {claimed}"
                raise BusyError(f"Nothing was renamed, because {held}; send a `message` and agree who edits it.")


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
