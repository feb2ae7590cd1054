"""The address of a git remote, taken apart."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import urlsplit

_SCP_LIKE = re.compile(r"(?P<login>[^/:]+):(?!//)/?(?P<path>.+)")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+")
_SEGMENT = r"(?!\.\.?(?:/|$))[\w.-]+"
REPOSITORY_NAME = re.compile(rf"{_SEGMENT}/{_SEGMENT}", re.ASCII)
_PATH = re.compile(rf"(?P<prefix>(?:/[\w.~-]+)*)/(?P<name>{REPOSITORY_NAME.pattern})", re.ASCII)


@dataclass(frozen=True)
class RemoteAddress:
    """Where a remote's repository is. It holds no password that the address had."""

    scheme: str
    """`http`, `https` or `ssh`."""
    host: str
    port: int | None
    prefix: str
    """The path before the repository's name, for a forge that is not at the top of its site."""
    repository: str

    @classmethod
    def parse(cls, url: str) -> Self | None:
        """Return the parts of an address, or None if it cannot be that of a repository on a forge."""
        if short := _SCP_LIKE.fullmatch(url):
            url = f"ssh://{short['login']}/{short['path']}"
        try:
            parts = urlsplit(url)
            port = parts.port
        except ValueError:
            return None
        scheme = "ssh" if parts.scheme in ("ssh", "git+ssh", "ssh+git", "git") else parts.scheme
        path = _PATH.fullmatch(parts.path.rstrip("/").removesuffix(".git"))
        if scheme not in ("http", "https", "ssh") or not path or not _HOST.fullmatch(parts.hostname or ""):
            return None
        return cls(scheme, parts.hostname or "", port, path["prefix"], path["name"])

    @property
    def site(self) -> str:
        """The likely address of the forge's front page. Over SSH that is a guess."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        if self.scheme == "ssh":
            return f"https://{host}"
        is_usual_port = self.port in (None, {"http": 80, "https": 443}[self.scheme])
        return f"{self.scheme}://{host}{'' if is_usual_port else f':{self.port}'}{self.prefix}"


def with_repository(url: str, old: str, new: str) -> str:
    """Return a remote's address for another repository on the same forge, reached in the same way."""
    before, _, after = url.rpartition(old)
    return f"{before}{new}{after}"
