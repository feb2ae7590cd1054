"""The base as the forge has it, from which work for a pull request begins."""

import asyncio
from dataclasses import dataclass, field

from covey.features.pull_requests.references import Projects
from covey.features.pull_requests.remotes import is_same
from covey.features.pull_requests.transfer import Transfer
from covey.git.names import short_ref
from covey.workspace.workspaces import Workspace


@dataclass
class ForgeBase:
    """Fetches bases, one at a time, since two fetches of one ref would trip over its lock."""

    projects: Projects
    _lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def fetch(self, workspace: Workspace, base: str) -> str:
        """Bring the forge's counterpart of a local branch up to date, and return its whole ref."""
        project = await self.projects.of(workspace)
        branch = project.remotes.upstream_of(short_ref(base))[1] or short_ref(base)
        remote = project.remote.name if is_same(project.remote.repository, project.repository) else "covey-upstream"
        ref = f"refs/remotes/{remote}/{branch}"
        transfer = Transfer(project.checkout.git, project.forge, project.remote)
        async with self._lock:
            await transfer.fetch(project.repository, f"+refs/heads/{branch}:{ref}")
        return ref
