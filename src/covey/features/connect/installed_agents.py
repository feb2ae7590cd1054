"""Which agents are installed. The search of each workspace's PATH runs on a thread, since a mount can stall."""

import asyncio
from collections.abc import Sequence

from covey.agents.catalog import Catalog
from covey.agents.catalog.definition import Agent
from covey.api.views import AgentView
from covey.base.signals import Signal, background, until
from covey.workspace.workspaces import Workspace, Workspaces

# The first page does not wait any longer than this for the search.
PATIENCE_SECONDS = 1.0


class InstalledAgents:
    """The agents in the catalog, and whether the last search found each."""

    def __init__(self, catalog: Catalog, workspaces: Workspaces) -> None:
        self.changed: Signal[()] = Signal()
        self._catalog = catalog
        self._workspaces = workspaces
        self._installed: set[str] | None = None
        self._is_outdated = True
        self._search: asyncio.Task[None] | None = None
        workspaces.changed.connect(self._outdate)

    def views(self) -> list[AgentView]:
        """Return what the last search found, and start another if that may be out of date."""
        self._search_if_outdated()
        installed = self._installed or set()
        return [
            AgentView(
                agent=agent.id,
                name=agent.name,
                install=agent.install,
                installed=agent.id in installed,
                models=agent.models,
            )
            for agent in self._catalog
        ]

    async def search_again(self) -> None:
        """Start a search, and wait for it if there has been none before."""
        self._is_outdated = True
        self._search_if_outdated()
        if self._installed is None:
            await self._environments()
            await until(lambda: self._installed is not None, self.changed, timeout=PATIENCE_SECONDS)

    def _outdate(self) -> None:
        self._is_outdated = True
        self.changed.emit()

    def _search_if_outdated(self) -> None:
        if self._is_outdated and (self._search is None or self._search.done()):
            self._search = background(self._search_until_current())

    async def _search_until_current(self) -> None:
        while self._is_outdated:
            self._is_outdated = False
            self._installed = await asyncio.to_thread(_find, list(self._catalog), await self._environments())
            self.changed.emit()

    async def _environments(self) -> list[dict[str, str]]:
        workspaces: Sequence[Workspace | None] = list(self._workspaces) or [None]
        return [await self._workspaces.environment(workspace) for workspace in workspaces]


def _find(agents: list[Agent], environments: list[dict[str, str]]) -> set[str]:
    return {agent.id for agent in agents if any(map(agent.find, environments))}
