"""Devices' names and rights, as the tools take and show them."""

from typing import Annotated

from pydantic import Field

from covey.access.identity.device_rights import RIGHTS, Right, with_included
from covey.api.arguments import ONE_OR_MANY
from covey.base.errors import UsageError

DeviceName = Annotated[str, Field(max_length=200)]
RightWords = Annotated[list[Annotated[str, Field(max_length=200)]], ONE_OR_MANY, Field(max_length=20)]
RIGHTS_HELP = f"{', '.join(RIGHTS)} or all"


def parse_rights(words: list[str]) -> list[Right]:
    """Return the rights that the words name, with those that they include."""
    wanted = {word for each in words for word in each.lower().replace(",", " ").split()}
    if unknown := wanted - {*RIGHTS, "all"}:
        raise UsageError(f"There is no right {min(unknown)[:40]!r}; choose from {RIGHTS_HELP}.")
    return with_included(right for right in RIGHTS if wanted & {right, "all"})


def list_rights(rights: list[Right]) -> str:
    return ", ".join(rights) or "none"
