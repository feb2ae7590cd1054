"""Which hosts are GitHub. The answer comes from names and from gh's settings, never from the network."""

import asyncio
import re
from collections.abc import Mapping
from pathlib import Path

from covey.base.files import read_start

VARIABLES = (
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GH_HOST",
    "GH_CONFIG_DIR",
    "XDG_CONFIG_HOME",
    "HOME",
)
"""The variables that decide which login gh uses."""
LOCAL_HOST = "github.localhost"
"""The one host that gh reaches without TLS."""

_GITHUB_COM = ("github.com", "www.github.com", "ssh.github.com")
_TENANT = re.compile(r"(?:[a-z0-9-]+\.)*([a-z0-9-]+\.ghe\.com)")
# Only the top level's keys are parsed, because the values may be tokens.
_HOSTS_KEY = re.compile(rb"""^["']?(\w[\w.-]*(?::\d+)?)["']?:(?:\s|$)""", re.MULTILINE)
_MAX_HOSTS_BYTES = 1 << 20


async def github_host(host: str, env: Mapping[str, str]) -> str | None:
    """Return the name by which gh knows a remote's host, or None unless that is certainly GitHub.

    A guess would do harm: gh sends GH_ENTERPRISE_TOKEN to whatever host it is given.
    """
    host = host.lower().removesuffix(".")
    if host in _GITHUB_COM:
        return "github.com"
    if tenant := _TENANT.fullmatch(host):
        return tenant[1]
    for known in env.get("GH_HOST", ""), *await asyncio.to_thread(_signed_in_hosts, env):
        if known and known.lower().partition(":")[0] == host:
            return known.lower()
    return None


def front_page(host: str) -> str:
    return f"http://{host}" if host == LOCAL_HOST else f"https://{host}"


def _signed_in_hosts(env: Mapping[str, str]) -> list[str]:
    if folder := env.get("GH_CONFIG_DIR"):
        settings = Path(folder)
    elif folder := env.get("XDG_CONFIG_HOME"):
        settings = Path(folder, "gh")
    elif folder := env.get("HOME"):
        settings = Path(folder, ".config/gh")
    else:
        return []
    try:
        # gh is run in the root folder, so that is where a relative path starts.
        text = read_start("/" / settings / "hosts.yml", _MAX_HOSTS_BYTES)
    except OSError:
        return []
    return [name.decode() for name in _HOSTS_KEY.findall(text)]
