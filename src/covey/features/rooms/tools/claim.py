"""`claim`: reserve, release and list files and folders."""

import os
from collections.abc import Awaitable, Callable
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import NOT_MCP, Args, FilePath, Word, only_in_help
from covey.api.effects import OnlyAdds
from covey.api.results import Result, table
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import NotAllowedError
from covey.base.files import real_paths
from covey.base.ids import IdKind, PaneHandle, PaneId, RoomName
from covey.features.rooms.claims import MAX_EACH, Claims
from covey.features.rooms.membership import Membership
from covey.features.rooms.rooms import Rooms
from covey.features.worktrees.agents import WorktreeAgents
from covey.features.worktrees.overlaps import Overlaps
from covey.git.names import name_list


class ClaimArgs(Args):
    paths: Annotated[
        list[FilePath],
        Field(default_factory=list, max_length=MAX_EACH),
        only_in_help("files or folders; with none, all claims are listed"),
    ]
    release: Annotated[bool, only_in_help("give these up, or with no path all of yours")] = False
    holder: (
        Annotated[Word, IdKind.PANE, Field(description="owner only: release this one's", json_schema_extra=NOT_MCP)]
        | None
    ) = None

    @model_validator(mode="after")
    def _named(self) -> Self:
        if "" in self.paths:
            raise ValueError("A path for `claim` is empty; the whole folder is `.`.")
        return self


class ClaimView(BaseModel):
    path: str
    holder: PaneHandle
    pane: PaneId | None
    room: RoomName | None
    """The holder's room. A member that is in none can claim too."""


class ClaimsResult(Result):
    claims: list[ClaimView]
    done: str | None = None
    overlaps: list[str] = Field(default_factory=list)
    """Who else is working on the claimed files, in other working trees."""

    def plain(self) -> str:
        if self.overlaps:
            return "\n".join(
                [self.done or "", *self.overlaps, "Your changes may conflict with those when they are merged."]
            )
        return self.done or table([[claim.holder, claim.path] for claim in self.claims]) or "Nothing is claimed."


class Claim(Tool[ClaimArgs, ClaimsResult], OnlyAdds):
    name = "claim"
    description = "Reserve paths before editing them, or list the claims."
    group = Group.TALKING
    positional = ("paths",)
    examples = ("claim src/cart.py tests/cart/", "claim --release")
    known_as = ("lock", "unlock")

    claims: Claims
    rooms: Rooms
    membership: Membership
    resolver: WorkspaceResolver
    overlaps: Overlaps
    agents: WorktreeAgents

    async def plan(self, call: Call, args: ClaimArgs) -> Plan[ClaimsResult]:
        caller = call.caller
        here = self.resolver.here(call) or "/"
        paths = await real_paths(map(os.path.expanduser, args.paths), here)
        if args.holder is not None and not (caller.is_owner and args.release):
            raise NotAllowedError("Only the owner can name a holder, and only to release its claims.")

        def acting(change: Callable[[], str | None]) -> Callable[[], Awaitable[ClaimsResult]]:
            async def act() -> ClaimsResult:
                self.membership.drop_gone_guests()
                self.membership.enrol(call)
                done = change()
                claims = [self._view(path, holder) for path, holder in sorted(self.claims.holders.items())]
                return ClaimsResult(claims=claims, done=done)

            return act

        if args.release:
            holder = None if caller.is_owner else caller.key
            if args.holder is not None:
                holder = self.membership.find(args.holder).key

            def release() -> str:
                gone = self.claims.release(holder, paths)
                return f"Released {', '.join(gone)}." if gone else "There was no such claim to release."

            return Plan("release claims", acting(release), "\n".join(paths), risk=Risk(harmless=True))
        if not paths:
            return Plan("list the claims", acting(lambda: None), risk=Risk(reads=True))
        if caller.is_owner:
            raise NotAllowedError("Claims are for panes and guests; from here you can list and release them.")

        def claim() -> str:
            self.claims.claim(caller.key, paths)
            return f"Claimed {', '.join(paths)}. Release when you have finished."

        async def act() -> ClaimsResult:
            result = await acting(claim)()
            return result.model_copy(update={"overlaps": await self._overlaps(caller.key, paths)})

        workspace = self.resolver.workspace(call)
        contains = self.resolver.workspaces.contains
        elsewhere = not all(contains(workspace, path) or path.startswith(f"{here}/") for path in paths)
        return Plan("claim files", act, "\n".join(paths), risk=Risk(elsewhere=elsewhere))

    async def _overlaps(self, claimant: str, paths: list[str]) -> list[str]:
        """Return a sentence for each claim on the same files in another working tree, and each change to them there."""
        twins = [twin for path in paths for twin in self.overlaps.twins(path)]
        said = []
        for twin in twins:
            if found := self.claims.against(claimant, twin.path):
                where = f"the worktree {twin.worktree.name}" if twin.worktree else twin.top
                said.append(
                    f"{self.rooms.handle(found[1])} has claimed {os.path.relpath(found[0], twin.top)} in {where}."
                )
        for worktree, files in await self.overlaps.changed(twins):
            handles = [pane.handle for pane in self.agents.panes_in(worktree)]
            who = f" ({name_list(handles)})" if handles else ""
            said.append(f"The worktree {worktree.name}{who} has changed {name_list(files)}.")
        return list(dict.fromkeys(said))

    def _view(self, path: str, holder: str) -> ClaimView:
        member = self.rooms.members[holder]
        room = self.rooms.get(member.room)
        return ClaimView(
            path=path, holder=self.rooms.handle(holder), pane=member.pane, room=room.name if room else None
        )
