"""A repository's git remotes, and the forges that they are on."""

import re
from dataclasses import dataclass

from covey.base.errors import ChangedError, NotFoundError, UnsupportedError
from covey.base.hints import advised, option
from covey.features.pull_requests.forges.addresses import RemoteAddress, with_repository
from covey.features.pull_requests.forges.locator import Forges, ForgeSite
from covey.git.names import name_list
from covey.git.program import Git, off_loop

_SETTINGS = r"^remote\.|^branch\..*\.(remote|pushremote|merge)$"
_REMOTE_LINE = re.compile(r"^(\S+)\t(.*) \((fetch|push)\)", re.MULTILINE)


def without_login(url: str) -> str:
    """Return an address without its password or token. The user of an SSH address is no secret, and is needed."""
    return re.sub(r"(?i)^(https?://)[^/]*@", r"\1", url)


def is_same(repository: str | None, other: str | None) -> bool:
    """Whether two names are one repository's. Forges ignore the letter case."""
    return repository is not None and other is not None and repository.casefold() == other.casefold()


@dataclass(frozen=True)
class Remote:
    """A git remote that is on a forge."""

    name: str
    site: ForgeSite
    url: str
    """The address that it is fetched from. It may hold a password."""
    repository: str
    push_url: str | None
    """The address on this forge that it pushes to, if any."""
    pushes_elsewhere: bool
    """Whether it has more addresses to push to, such as a mirror's."""

    @property
    def push_repository(self) -> str:
        """The repository that git would push to, which `pushurl` can make another."""
        address = RemoteAddress.parse(self.push_url or "")
        return address.repository if address else self.repository

    def for_reading(self, repository: str) -> str:
        """Return the name or the address by which git reaches a repository on the same forge."""
        if is_same(repository, self.repository):
            return self.name
        return with_repository(self.url, self.repository, repository)

    def for_pushing(self, repository: str) -> str:
        """Return the same for a push. A remote that pushes to several places is not used by its name."""
        if not is_same(repository, self.push_repository):
            return with_repository(self.url, self.repository, repository)
        if self.push_url is None:
            raise UnsupportedError(
                advised(f"The remote {self.name} does not push to {self.site.host}", "choose with ", option("remote"))
            )
        return self.push_url if self.pushes_elsewhere else self.name

    def shown_push_url(self, repository: str) -> str:
        place = self.for_pushing(repository)
        return without_login(self.push_url or "" if place == self.name else place)


class Remotes:
    """The remotes of one repository, as its settings were when they were read."""

    def __init__(self, git: Git, forges: Forges, settings: list[tuple[str, str]], listing: str) -> None:
        self.git = git
        self._forges = forges
        self._all_settings = settings
        self.settings = dict(settings)
        self._urls: dict[tuple[str, str], list[str]] = {}
        for name, url, use in _REMOTE_LINE.findall(listing):
            self._urls.setdefault((name, use), []).append(url)
        self.names = [name for name, use in self._urls if use == "fetch" and not name.startswith("-")]

    @classmethod
    async def read(cls, git: Git, forges: Forges) -> "Remotes":
        settings, listing = await off_loop(lambda: (git.settings(_SETTINGS), git.text("remote", "-v")))
        return cls(git, forges, settings, listing)

    def default_name(self, branch: str | None = None) -> str:
        """Return the remote that git would push a branch to."""
        keys = (f"branch.{branch}.pushremote", "remote.pushdefault", f"branch.{branch}.remote")
        for name in (*map(self.settings.get, keys), "origin"):
            if name in self.names:
                return name
        if len(self.names) == 1:
            return self.names[0]
        if not self.names:
            raise NotFoundError("The repository has no remote; `git remote add origin URL` gives it one.")
        raise NotFoundError(
            advised(f"None of the remotes ({name_list(self.names)}) is named origin", "choose with ", option("remote"))
        )

    def upstream_of(self, branch: str) -> tuple[str | None, str | None]:
        """Return the remote that a local branch follows, and the branch's name there."""
        remote = self.settings.get(f"branch.{branch}.remote")
        if remote not in self.names:
            return None, None
        return remote, self.settings.get(f"branch.{branch}.merge", "").removeprefix("refs/heads/") or None

    async def known(self, name: str) -> Remote | None:
        """Return a remote if its forge is known without asking that."""
        for url, address in self._addresses(name):
            if site := await self._forges.known(address, self.git.env):
                return await self._remote(name, site, url, address)
        return None

    async def on(self, site: ForgeSite) -> list[Remote]:
        return [remote for name in self.names if (remote := await self.known(name)) and remote.site == site]

    async def identify(self, name: str) -> Remote:
        """Return a remote that a caller has asked about, or raise."""
        if name not in self.names:
            raise NotFoundError(f"There is no remote {name[:80]!r}; `git remote -v` lists them.")
        if remote := await self.known(name):
            return remote
        for url, address in self._addresses(name):
            return await self._remote(name, await self._forges.identify(address, self.git.env), url, address)
        raise UnsupportedError(f"The remote {name} is not on GitHub, Gitea or Forgejo, so it has no pull requests.")

    async def still(self, name: str, site: ForgeSite) -> Remote:
        """Return a remote that has been used before, or raise if it has gone or leads to another forge."""
        remote = await self.known(name) if name in self.names else None
        if remote is None or remote.site != site:
            raise ChangedError(f"The remote {name} no longer leads to {site.host}, so nothing was done.")
        return remote

    def _addresses(self, name: str) -> list[tuple[str, RemoteAddress]]:
        """Return a remote's address as git uses it and as it is written. `insteadOf` can put a mirror for a forge."""
        urls = dict.fromkeys([self._urls[name, "fetch"][0], self.settings.get(f"remote.{name}.url", "")])
        return [(url, address) for url in urls if (address := RemoteAddress.parse(url))]

    async def _remote(self, name: str, site: ForgeSite, url: str, address: RemoteAddress) -> Remote:
        push_urls = self._urls[name, "push"]
        if push_urls == self._urls[name, "fetch"]:
            return Remote(name, site, url, address.repository, url, False)
        is_alone = len(push_urls) == 1
        as_written = [value for key, value in self._all_settings if key == f"remote.{name}.pushurl"]
        for push_url in dict.fromkeys([*push_urls, *as_written]):
            if pushed := RemoteAddress.parse(push_url):
                known = await self._forges.known(pushed, self.git.env)
                # A forge may take SSH at a host that no setting names.
                if known == site or (known is None and is_alone):
                    return Remote(name, site, url, address.repository, push_url, not is_alone)
        return Remote(name, site, url, address.repository, None, True)
