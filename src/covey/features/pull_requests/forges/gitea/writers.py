"""Who may push to a repository, as far as a login that is not its administrator can tell.

Only an administrator may ask for another's permission. The list of assignees is open to every reader, and holds all
who may push. In an organization's repository it also holds the teams that may only read.
"""

import asyncio
from datetime import datetime

from covey.features.pull_requests.forges.gitea.api import ROOT, Session, repo_path, segment
from covey.features.pull_requests.forges.gitea.shapes import Membership, Permission, Repo, Team, User

# What the list of a repository's teams answers if a person owns it.
HAS_NO_TEAMS = 405
_ABOVE_WRITE = ("admin", "owner")


class Writers:
    """One repository's writers. It remembers its answers, so it is made anew for each operation."""

    def __init__(self, session: Session, repository: str) -> None:
        self._session = session
        self._repository = repository
        self._path = repo_path(repository)
        self._lock = asyncio.Lock()
        self._known: dict[int, bool] = {}
        self._assignees: set[int] | None = None
        self._teams: list[Team] | None = None
        self._all_assignees_push = False
        self._described: Repo | None = None

    async def include(self, user: User) -> bool:
        """Whether the server confirms that someone may push."""
        async with self._lock:
            if user.id not in self._known:
                # Deleted accounts and that of Actions have numbers below one.
                self._known[user.id] = user.id > 0 and await self._confirm(user)
            return self._known[user.id]

    async def wrote(self, user: User, moment: datetime) -> bool:
        """Whether a writer wrote some text. All that a migration has brought bears the name of whoever ran that."""
        if not await self.include(user):
            return False
        if self._described is None:
            self._described = await self._session.get(self._path, Repo, self._repository)
        migrated = self._described.created_at if self._described.original_url else None
        return migrated is None or moment > migrated

    async def _confirm(self, user: User) -> bool:
        if self._assignees is None:
            listed = await self._session.if_allowed(f"{self._path}/assignees", list[User])
            self._assignees = {one.id for one in listed or []}
        if user.id not in self._assignees:
            return False
        teams = await self._read_teams()
        if self._all_assignees_push:
            return True
        name = segment(user.login)
        stated = await self._session.if_allowed(f"{self._path}/collaborators/{name}/permission", Permission)
        if stated and stated.permission in _ABOVE_WRITE:
            return True
        # A team can have "write" for issues alone, and a server may then give that as its members' permission.
        is_ambiguous = any(team.permission == "write" and not _pushes(team) for team in teams)
        if stated and stated.permission == "write" and not is_ambiguous:
            return True
        return await self._is_in_pushing_team(name, teams)

    async def _read_teams(self) -> list[Team]:
        if self._teams is None:
            answer = await self._session.send("GET", f"{ROOT}{self._path}/teams")
            self._teams = (answer.status == 200 and answer.as_shape(list[Team])) or []
            # A list without the owners' team is not the whole list.
            is_whole = any(team.permission == "owner" for team in self._teams)
            self._all_assignees_push = answer.status == HAS_NO_TEAMS or (is_whole and all(map(_pushes, self._teams)))
        return self._teams

    async def _is_in_pushing_team(self, name: str, teams: list[Team]) -> bool:
        """Ask in ways that need the scope read:organization. A team shows its members only to its own."""
        organization = self._repository.partition("/")[0]
        membership = await self._session.if_allowed(f"/users/{name}/orgs/{organization}/permissions", Membership)
        if membership and membership.is_owner:
            return True
        for team in filter(_pushes, teams):
            if await self._session.if_allowed(f"/teams/{team.id}/members/{name}", User):
                return True
        return False


def _pushes(team: Team) -> bool:
    return team.permission in _ABOVE_WRITE or team.units_map.get("repo.code") in ("write", *_ABOVE_WRITE)
