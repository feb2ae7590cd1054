"""The address at which the person's own proxy serves Covey."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|\[[0-9a-f:]+\]")


def _origin(written: str | None) -> str | None:
    """Return an address as a browser spells it in `Origin`. An empty one is None."""
    if not (written := (written or "").strip()):
        return None
    try:
        url = urlsplit(written)
        name = (url.hostname or "").encode("idna").decode()
        port = url.port
    except ValueError:
        raise ValueError("its host or port is not valid") from None
    host = f"[{name}]" if ":" in name else name
    if url.scheme != "https":
        raise ValueError("it must begin with https://, since a device's credential travels to it")
    if url.path.strip("/") or url.query or url.fragment or "@" in url.netloc or port == 0 or not _HOST.fullmatch(host):
        raise ValueError("it must be a host and perhaps a port, such as https://desk.example.ts.net")
    return f"https://{host}" if port in (None, 443) else f"https://{host}:{port}"


PublicUrl = Annotated[str | None, AfterValidator(_origin)]
