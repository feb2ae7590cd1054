"""The way to a server: its login, and the proxy and certificates that a workspace's variables name.

httpx2 is imported only when a server is first asked, to keep it out of the host's start.
"""

import ipaddress
import ssl
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from covey.base.errors import FileError, ForgeUnreachableError, NotSignedInError

if TYPE_CHECKING:
    import httpx2


@dataclass(frozen=True)
class Login:
    """A token, and the one server that may be given it."""

    url: str
    """The address of the server's front page, with no slash at the end."""
    token: str = field(repr=False)
    insecure: bool = False
    """Whether the person has said to accept any certificate."""


class Connection:
    """Makes HTTP clients for one login."""

    def __init__(self, login: Login, env: Mapping[str, str]) -> None:
        self._login = login
        self._env = env
        self._address = urlsplit(login.url)

    def client(self) -> "httpx2.AsyncClient":
        """Return a client that has not connected yet, and follows no redirect. This blocks."""
        import httpx2

        headers = {"Accept": "application/json", "User-Agent": "Covey"}
        if token := self._login.token.strip():
            # The library's own complaint would quote the header.
            if not (token.isascii() and token.isprintable()):
                raise NotSignedInError(f"The token for {self._login.url} has characters that no token has; replace it.")
            headers["Authorization"] = f"token {token}"
        try:
            proxy = self._proxy()
            through = None
            if proxy:
                through = httpx2.Proxy(proxy, ssl_context=self._trusted if proxy.startswith("https:") else None)
            is_checked = self._address.scheme == "https" and not self._login.insecure
            transport = httpx2.AsyncHTTPTransport(verify=self._trusted if is_checked else False, proxy=through)
        except (ValueError, ImportError, httpx2.InvalidURL):
            raise ForgeUnreachableError(
                f"The proxy for {self._login.url} cannot be used; name an HTTP proxy, or add the host to NO_PROXY."
            ) from None
        return httpx2.AsyncClient(transport=transport, headers=headers, trust_env=False, timeout=None)

    @cached_property
    def _trusted(self) -> ssl.SSLContext:
        import httpx2

        file = self._env.get("SSL_CERT_FILE") or self._env.get("GIT_SSL_CAINFO") or None
        folder = self._env.get("SSL_CERT_DIR") or None
        if not file and not folder:
            return httpx2.create_ssl_context(trust_env=False)
        try:
            return ssl.create_default_context(cafile=file, capath=folder)
        except OSError:
            raise FileError(
                f"No certificates can be read from {file or folder}; correct the variable that names it."
            ) from None

    def _proxy(self) -> str | None:
        from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

        proxy = self._variable(f"{self._address.scheme}_proxy") or self._variable("all_proxy")
        if not proxy or _is_this_machine(self._address.hostname or ""):
            return None
        if proxy_bypass_environment(self._address.netloc, {"no": self._variable("no_proxy")}):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"

    def _variable(self, name: str) -> str:
        return self._env.get(name) or self._env.get(name.upper(), "")


def _is_this_machine(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
