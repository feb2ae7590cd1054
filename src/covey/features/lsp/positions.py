"""What `lsp` and `lsp_rename` share: reading a position, and getting a server that is installed and allowed."""

import asyncio
import os
import re
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from covey.access.approvals.cards import DENY, Card, Choice
from covey.access.approvals.queue import Approvals
from covey.access.policy.policy import Risk
from covey.api.arguments import DEFAULT_WAIT, NOT_MCP, Args, Timeout, Word
from covey.api.owner_approval import Acted, Undecided, await_owner
from covey.api.results import Result, Waited
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan
from covey.base.errors import CoveyError, UsageError
from covey.base.ids import ApprovalId, Sentence
from covey.base.paths import inside
from covey.features.lsp.finder import ServerFinder, ServerMissing, ServerUntrusted
from covey.features.lsp.projects import Project
from covey.features.lsp.symbols import Target
from covey.features.lsp.text import WORD

# A question that has waited for the owner gets this long with the server, even if its own time has run out.
_LEAST_SECONDS = 8.0
_POSITION = re.compile(r"(.+?)(?::(\d{1,9})(?::(\d{1,9}))?)?(?::([^\d/:][^/]*))?:?", re.DOTALL)
Count = Annotated[int, Field(ge=1, lt=1 << 31)]
FILE_FORMS = "FILE:LINE:COLUMN from 1, or FILE:SYMBOL"


class PositionArgs(Args):
    line: Annotated[Count | None, Field(json_schema_extra=NOT_MCP)] = None
    column: Annotated[Count | None, Field(json_schema_extra=NOT_MCP)] = None
    timeout: Annotated[Timeout, Field(json_schema_extra=NOT_MCP)] = DEFAULT_WAIT


Name = Annotated[Word, Field(min_length=1, max_length=500)]


class NotYet(Waited):
    timed_out: bool = True
    reason: str

    def plain(self) -> str:
        return f"No answer yet: {self.reason}. Ask again; it goes on meanwhile."


class _Asked(Result):
    approval: ApprovalId


def parse_position(text: str, base: str) -> Target:
    """A file whose own name ends like a position is taken as that file."""

    def real(name: str) -> str:
        return os.path.realpath(os.path.join(base, os.path.expanduser(name)))

    if not (found := _POSITION.fullmatch(text)) or os.path.exists(os.path.join(base, text)):
        return Target(real(text))
    name, line, column, symbol = found.groups()
    if any(number and not int(number) for number in (line, column)):
        raise UsageError("Lines and columns are counted from 1.")
    return Target(real(name), int(line) if line else None, int(column) if column else None, symbol)


def seconds_for(call: Call, args: PositionArgs) -> float:
    """A timeout of 0 only means not to wait for the owner."""
    return max(call.time_left(args), min(args.timeout or _LEAST_SECONDS, _LEAST_SECONDS))


@dataclass
class CodePositions:
    code: ServerFinder
    resolver: WorkspaceResolver
    approvals: Approvals

    async def base(self, call: Call) -> str:
        """The folder that paths are relative to, in questions and in answers."""
        return await asyncio.to_thread(
            os.path.realpath, self.resolver.here(call) or self.resolver.workspace(call).folder
        )

    async def target(self, call: Call, args: PositionArgs, file: str, symbol: str | None) -> Target:
        given = await asyncio.to_thread(parse_position, file, await self.base(call))
        if (given.symbol and symbol) or (given.line and args.line) or (given.column and args.column):
            raise UsageError("The position is given twice; give it either in the file or apart.")
        if not await asyncio.to_thread(os.path.exists, given.path):
            named = WORD.fullmatch(file) and not symbol
            advice = f" If {file} is a symbol, `lsp search` finds its position." if named else ""
            raise CoveyError(f"There is no file {given.path}.{advice}")
        is_folder = await asyncio.to_thread(os.path.isdir, given.path)
        line = given.line or args.line
        return Target(given.path, line, given.column or args.column, given.symbol or symbol, is_folder)

    def check_position(self, target: Target, command: str) -> None:
        if target.is_folder or not ((target.line and target.column) or target.symbol):
            advice = " A line alone needs a column or a name after it." if target.line else ""
            raise UsageError(f"`{command}` needs a position: {FILE_FORMS}.{advice}")

    def is_elsewhere(self, call: Call, project: Project, path: str) -> bool:
        own = next((one for one in self.resolver.workspaces if one.id == call.workspace), None)
        return call.leaves(project.opened.workspace.id) and not (own and inside(path, own.folder))

    def plan_without(
        self, lack: ServerMissing | ServerUntrusted, call: Call, tool: str, args: PositionArgs
    ) -> Plan[Result]:
        """Get what is lacking, and then make the call again. A tool that uses this calls `follow`."""
        given = args.model_dump(exclude_defaults=True)

        def again() -> Awaitable[Result]:
            return call.also(tool, given)

        if isinstance(lack, ServerUntrusted):
            return self._plan_asking(lack, call, tool, given, again)
        if not lack.installs_itself:
            raise CoveyError(str(lack))
        project = lack.project

        async def install() -> Result:
            env = await self.resolver.workspaces.environment(project.opened.workspace)
            done, _ = await asyncio.wait(
                [self.code.programs.install(project.language, env)], timeout=call.time_left(args)
            )
            return (
                await again() if done else NotYet(reason=f"the server for {project.language.name} is being installed")
            )

        return Plan(f"install the language server for {project.language.name}", install, risk=Risk(harmless=True))

    def _plan_asking(
        self,
        lack: ServerUntrusted,
        call: Call,
        tool: str,
        given: dict[str, object],
        again: Callable[[], Awaitable[Result]],
    ) -> Plan[Result]:
        launch = lack.launch
        grant = lack.why.grant
        sentence = f"start {launch.program.name} in {launch.project.root}"
        question = " ".join(f"{name}={value}" for name, value in given.items() if name != "timeout")
        label = "Allow in this folder" if grant.root else "Allow"

        def trust() -> None:
            if grant not in self.code.trust:
                self.code.trust.remember(grant)
                # Whoever else waits for this server has had their answer too.
                for other in list(self.approvals.pending.values()):
                    if other.card.single == grant and other.card is not card:
                        self.approvals.decide(other, "allow")

        card = Card(
            call.caller,
            tool,
            f"{'You want' if call.caller.is_owner else f'{call.caller.name} wants'} to {sentence}.",
            f"{shlex.join(launch.program.argv)}\n\nFor: {tool} {question}",
            lack.why.warning,
            choices=(DENY, Choice("allow", label, "allowed", then=trust)),
            single=grant,
            heavy=True,
        )

        async def allowed() -> Acted:
            return Acted(lambda waiter, seconds: again())

        async def ask() -> Result:
            return _Asked(approval=self.approvals.ask(card, allowed).id)

        return Plan(sentence, ask, risk=Risk(harmless=True), queued=True)

    async def follow(self, call: Call, result: Result, seconds: float) -> Result:
        if not isinstance(result, _Asked):
            return result
        approval = self.approvals.get(result.approval)
        if not call.caller.is_owner:
            return await await_owner(self.approvals, approval, call, seconds)
        # The owner is at this very prompt, and would only see it hang.
        approval.told_pending = True
        reason = Sentence(f"{approval.card.warning} `covey approve ", approval.id, "` allows it; then ask again.")
        return Undecided(status="pending", approval=approval.id, reason=reason)
