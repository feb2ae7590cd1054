"""The way from a worktree's pull request to its forge, by the forge's API and by git."""

from dataclasses import dataclass

from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.forges.interface import Forge
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.remotes import Remotes
from covey.features.pull_requests.transfer import Transfer
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.checkout import Checkout


@dataclass(frozen=True)
class Link:
    """All that is needed to work on one worktree's pull request."""

    checkout: Checkout
    forge: Forge
    transfer: Transfer


@dataclass
class Links:
    """Makes links from the settings as they are now."""

    worktrees: Worktrees
    forges: Forges

    async def to(self, worktree: Worktree, destination: Destination) -> Link:
        """Return a link, or raise if the worktree, its remote, the trust in it or the login has gone."""
        checkout = await self.worktrees.existing(worktree)
        remotes = await Remotes.read(checkout.git, self.forges)
        forge = await self.forges.reach(destination.site, await self.worktrees.environment(worktree.workspace))
        remote = await remotes.still(destination.remote, destination.site)
        return Link(checkout, forge, Transfer(checkout.git, forge, remote))
