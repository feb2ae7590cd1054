"""Finding the pull request or the issue that a caller names by its number or its address."""

import re
from dataclasses import dataclass

from covey.base.errors import NotFoundError, UsageError
from covey.features.pull_requests.forges.addresses import RemoteAddress
from covey.features.pull_requests.forges.interface import Forge
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.opening.routing import upstream_repository
from covey.features.pull_requests.remotes import Remote, Remotes, is_same
from covey.features.worktrees.worktrees import Worktrees
from covey.git.checkout import Checkout, locate
from covey.git.program import off_loop
from covey.workspace.workspaces import Workspace

_REFERENCE = re.compile(
    r"(?:(?P<url>https?://\S+?)/(?:pulls?|issues)/|(?P<repository>[\w.-]+/[\w.-]+)#|#?)"
    r"(?P<number>[1-9][0-9]{0,8})(?(url)(?:[/?#]\S*)?)",
    re.ASCII,
)


def is_reference(word: str) -> bool:
    """Whether a word has the form of a number or an address on a forge."""
    return bool(_REFERENCE.fullmatch(word.strip()))


@dataclass(frozen=True)
class Project:
    """A workspace's repository, and the forge that it is on."""

    checkout: Checkout
    remotes: Remotes
    remote: Remote
    forge: Forge
    repository: str
    """The repository that the work is contributed to, which is not the person's own fork."""


@dataclass
class Projects:
    """Finds a workspace's project."""

    worktrees: Worktrees
    forges: Forges

    async def of(self, workspace: Workspace, remote_name: str | None = None) -> Project:
        env = await self.worktrees.environment(workspace.id)
        checkout = await off_loop(locate, workspace.folder, env)
        remotes = await Remotes.read(checkout.git, self.forges)
        remote = await remotes.identify(remote_name or remotes.default_name())
        forge = await self.forges.reach(remote.site, env)
        siblings = [] if remote_name else await remotes.on(remote.site)
        repository = upstream_repository(remotes, siblings, None, but=None) or remote.repository
        remote = next((one for one in siblings if is_same(one.repository, repository)), remote)
        return Project(checkout, remotes, remote, forge, repository)

    async def locate(self, project: Project, reference: str) -> tuple[str, int]:
        """Return the repository and the number that a reference names. It must be on the project's own forge."""
        found = _REFERENCE.fullmatch(reference.strip())
        if found is None:
            raise UsageError(f"{reference[:80]!r} is no number, OWNER/NAME#NUMBER or address on a forge.")
        repository = found["repository"] or project.repository
        if found["url"]:
            address = RemoteAddress.parse(found["url"])
            site = project.remote.site
            if address is None or await self.forges.known(address, project.checkout.git.env) != site:
                raise NotFoundError(f"{reference[:200]} is not on {site.host}, where this workspace's repository is.")
            repository = address.repository
        return repository, int(found["number"])
