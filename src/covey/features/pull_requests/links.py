"""The way from a worktree's pull request to its forge, by the forge's API and by git."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from covey.base.errors import CoveyError
from covey.features.pull_requests.destination import Destination
from covey.features.pull_requests.followed import FollowedPull
from covey.features.pull_requests.forges.interface import Forge
from covey.features.pull_requests.forges.locator import Forges
from covey.features.pull_requests.remotes import Remotes
from covey.features.pull_requests.transfer import LOOKUP_SECONDS, Transfer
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

    async def fetch_quietly(self, worktree: Worktree, followed: FollowedPull, with_base: bool = False) -> str | None:
        """Fetch a pull request's commits if that can be done soon, since other pull requests wait meanwhile.

        `with_base` fetches its base too, and returns that commit.
        """
        repository = followed.destination.repository
        pull = followed.pull
        with suppress(CoveyError, TimeoutError):
            async with asyncio.timeout(LOOKUP_SECONDS):
                transfer = (await self.to(worktree, followed.destination)).transfer
                await transfer.fetch_pull(repository, pull.number, pull.head)
                if with_base:
                    return (await transfer.tips(repository, pull.base_branch)).get(pull.base_branch)
        return None
