"""Telling which forge a remote is on, and which login reaches it. A login goes only to the server that it is for."""

import asyncio
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import urlsplit

from covey.base.errors import ForgeUnreachableError, NotSignedInError, UnsupportedError
from covey.base.hints import advised, use
from covey.base.subprocesses import capture_output
from covey.features.pull_requests.forges.addresses import RemoteAddress
from covey.features.pull_requests.forges.gitea.logins import Login, find_login
from covey.features.pull_requests.forges.github.hosts import VARIABLES, github_host
from covey.features.pull_requests.forges.interface import Forge
from covey.features.pull_requests.forges.quota import Quota
from covey.store.database import Database

_SERVERS_OF_TOKENS = "servers of Gitea tokens"
_SSH_SECONDS = 5
Environment = Mapping[str, str]


@dataclass(frozen=True)
class ForgeSite:
    """One forge."""

    kind: Literal["github", "gitea"]
    address: str
    """The hostname of a GitHub, or the address of a Gitea's front page."""

    @property
    def host(self) -> str:
        return urlsplit(self.address).netloc or self.address


@dataclass
class _Connection:
    """A forge as one login reaches it, with the environment that it was last given."""

    forge: Forge
    env: Environment


class Forges:
    """Finds forges. Workspaces with the same login share one `Forge`, and so its queries and its quota."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connections: dict[object, _Connection] = {}
        self._lock = asyncio.Lock()

    async def known(self, address: RemoteAddress, env: Environment) -> ForgeSite | None:
        """Return the forge of a remote if the person's settings say which it is. This sends nothing anywhere."""
        return await self._named(address, env) or await self._named(await _without_alias(address, env), env)

    async def identify(self, address: RemoteAddress, env: Environment) -> ForgeSite:
        """Return the forge of a remote that a caller has asked about, or raise with what is missing."""
        if site := await self.known(address, env):
            return site
        # Imported here, so that the host does not take longer to start.
        from covey.features.pull_requests.forges.gitea.probe import is_gitea

        address = await _without_alias(address, env)
        try:
            is_known_kind = await is_gitea(address.site, env)
        except ForgeUnreachableError:
            # Over SSH the address of the site is only a guess.
            if address.scheme != "ssh":
                raise
            is_known_kind = False
        if not is_known_kind:
            raise UnsupportedError(
                f"No GitHub, Gitea or Forgejo is known at {address.host}; if there is one, run `gh auth login "
                f"--hostname {address.host}` or `tea login add`, or set GITEA_INSTANCE_URL beside GITEA_TOKEN."
            )
        token = _bare_token(env)
        if not token or self._server_of(token):
            raise _no_login(address.site, "GITEA_TOKEN is for another server" if env.get("GITEA_TOKEN") else None)
        site = ForgeSite("gitea", address.site)
        # A token that this server refuses is not this server's.
        forge = await asyncio.to_thread(_client, site, Login(site.address, token), env, Quota(site.host))
        await forge.repository(address.repository)
        self._database.set_fact(_SERVERS_OF_TOKENS, self._servers_of_tokens() | {_digest(token): site.address})
        return site

    async def reach(self, site: ForgeSite, env: Environment) -> Forge:
        """Return a forge as a workspace's login reaches it now."""
        login = None
        if site.kind == "gitea":
            address = RemoteAddress.parse(f"{site.address}/owner/name")
            login = await self._gitea_login(address, env) if address else None
            if login is None:
                raise _no_login(site.address, None)
        key = site, login or tuple(map(env.get, VARIABLES))
        async with self._lock:
            known = self._connections.get(key)
            if known is None or known.env != env:
                quota = known.forge.quota if known else Quota(site.host)
                self._connections[key] = _Connection(await asyncio.to_thread(_client, site, login, env, quota), env)
        return self._connections[key].forge

    async def _named(self, address: RemoteAddress, env: Environment) -> ForgeSite | None:
        if host := await github_host(address.host, env):
            return ForgeSite("github", host)
        login = await self._gitea_login(address, env)
        return ForgeSite("gitea", login.url) if login else None

    async def _gitea_login(self, address: RemoteAddress, env: Environment) -> Login | None:
        if login := await asyncio.to_thread(find_login, address, env):
            return login
        token = _bare_token(env)
        if token and (server := self._server_of(token)):
            is_over_ssh = address.scheme == "ssh" and address.host == urlsplit(server).hostname
            if is_over_ssh or address.site == server:
                return Login(server, token)
        return None

    def _servers_of_tokens(self) -> dict[str, str]:
        return self._database.fact(_SERVERS_OF_TOKENS) or {}

    def _server_of(self, token: str) -> str | None:
        """Return the server that first accepted a token which names none."""
        return self._servers_of_tokens().get(_digest(token))


def _client(site: ForgeSite, login: Login | None, env: Environment, quota: Quota) -> Forge:
    # Imported here, and on a thread, so that the host does not take longer to start.
    from covey.features.pull_requests.forges.gitea.forge import Gitea
    from covey.features.pull_requests.forges.github.forge import GitHub

    return Gitea(login, env, quota) if login else GitHub(site.address, env, quota)


def _bare_token(env: Environment) -> str | None:
    return None if env.get("GITEA_INSTANCE_URL") else env.get("GITEA_TOKEN", "").strip() or None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _no_login(server: str, why: str | None) -> NotSignedInError:
    return NotSignedInError(
        advised(
            f"There is no login for {server}{f', since {why}' if why else ''}",
            "run `tea login add`, or set GITEA_TOKEN and run ",
            use("covey start"),
            " in the workspace's folder",
            in_page="sign in with tea, or start Covey with GITEA_TOKEN set",
        )
    )


async def _without_alias(address: RemoteAddress, env: Environment) -> RemoteAddress:
    """Return an address with the host that SSH would connect to. People give a second account's host another name."""
    if address.scheme != "ssh":
        return address
    settings = await capture_output(["ssh", "-G", "--", address.host], env, _SSH_SECONDS) or b""
    lines = (line.partition(" ") for line in settings.decode(errors="replace").split("\n"))
    return replace(address, host=next((value for key, _, value in lines if key == "hostname"), address.host))
