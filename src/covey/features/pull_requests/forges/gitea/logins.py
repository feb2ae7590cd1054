"""Finding the login for a Gitea or Forgejo server, in the environment or among those of `tea`."""

import sys
import time
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from covey.base.errors import FileError, NotSignedInError
from covey.base.files import read_start
from covey.features.pull_requests.forges.addresses import RemoteAddress
from covey.features.pull_requests.forges.gitea.connection import Login

__all__ = ["Login", "find_login"]

MAX_CONFIG_BYTES = 1 << 20


class _TeaLogin(BaseModel):
    url: str = ""
    token: str = ""
    default: bool = False
    ssh_host: str = ""
    insecure: bool = False
    token_expiry: int = 0

    @property
    def has_expired(self) -> bool:
        return 0 < self.token_expiry <= time.time()


class _TeaConfig(BaseModel):
    logins: list[_TeaLogin] = []


def find_login(address: RemoteAddress, env: Mapping[str, str]) -> Login | None:
    """Return the login that is meant for a remote's server. This reads a file, and uses no network."""
    url = env.get("GITEA_INSTANCE_URL", "")
    token = env.get("GITEA_TOKEN", "").strip()
    if token and _serves(address, url, env.get("GITEA_INSTANCE_SSH_HOST", "")):
        return Login(_site(url), token, env.get("GITEA_INSTANCE_INSECURE", "").lower() in ("1", "t", "true"))
    fitting = [login for login in _tea_logins(env) if _serves(address, login.url, login.ssh_host)]
    if not fitting:
        return None

    def rank(login: _TeaLogin) -> tuple[bool, bool, bool]:
        # Several servers on one host differ by their ports.
        has_same_port = bool(address.port) and _host_and_port(login.ssh_host) == (address.host, address.port)
        return address.scheme == "ssh" and has_same_port, login.default, bool(login.token) and not login.has_expired

    best = max(fitting, key=rank)
    site = _site(best.url)
    if not best.token:
        raise NotSignedInError(
            f"The login of tea for {site} has no token that Covey can read; add one with `tea login add --token`."
        )
    if best.has_expired:
        raise NotSignedInError(f"The login of tea for {site} has expired; run `tea login oauth-refresh`.")
    return Login(site, best.token, best.insecure)


def _serves(address: RemoteAddress, url: str, ssh_host: str) -> bool:
    site = _site(url)
    if address.scheme != "ssh":
        return site == address.site
    # The port in `ssh_host` says little, since tea fills in that of the web server.
    return bool(site) and address.host in (urlsplit(site).hostname, _host_and_port(ssh_host)[0])


def _site(url: str) -> str:
    """Return a server's address as `RemoteAddress.site` spells it, or nothing if it is not one."""
    whole = url.strip() if "://" in url else f"https://{url.strip()}"
    address = RemoteAddress.parse(f"{whole.rstrip('/')}/owner/name")
    return address.site if address and address.scheme != "ssh" else ""


def _host_and_port(text: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(f"//{text}")
        return parts.hostname, parts.port
    except ValueError:
        return None, None


def _config_paths(env: Mapping[str, str]) -> list[Path]:
    """Return where tea looks for its logins, in its order."""
    home = Path(env.get("HOME") or Path.home())
    folder = Path(env.get("XDG_CONFIG_HOME", ""))
    if not folder.is_absolute():
        folder = home / ("Library/Application Support" if sys.platform == "darwin" else ".config")
    return [folder / "tea/config.yml", home / ".tea/tea.yml"]


def _tea_logins(env: Mapping[str, str]) -> list[_TeaLogin]:
    for path in _config_paths(env):
        try:
            return _parse(path, read_start(path, MAX_CONFIG_BYTES + 1))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise FileError(
                f"The logins of tea in {path} cannot be read ({error.strerror}); check that file."
            ) from None
    return []


def _parse(path: Path, data: bytes) -> list[_TeaLogin]:
    import yaml

    # A parser's own message would quote the file, which holds tokens.
    try:
        if len(data) <= MAX_CONFIG_BYTES:
            # This loader leaves every value as text, so a token of digits alone stays as it is.
            return _TeaConfig.model_validate(_without_blanks(yaml.load(data, yaml.BaseLoader)) or {}).logins
        problem = "it is too large"
    except yaml.MarkedYAMLError as error:
        problem = f"line {error.problem_mark.line + 1 if error.problem_mark else 1} is not valid YAML"
    except (yaml.YAMLError, RecursionError):
        problem = "it is not valid YAML"
    except ValidationError:
        problem = "it is not a list of logins"
    raise FileError(f"The logins of tea in {path} cannot be read, as {problem}; correct or remove that file.")


def _without_blanks(value: object) -> object:
    """Return a document without the keys that have no value, which tea reads as their defaults."""
    if isinstance(value, list):
        return [_without_blanks(item) for item in value]
    if isinstance(value, dict):
        return {key: _without_blanks(item) for key, item in value.items() if item not in ("", "null", "~")}
    return value
