"""`folder`: list a folder for the page's explorer."""

import asyncio
import os

from covey.access.policy.policy import Group
from covey.api.arguments import Args, FilePath
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import FileError
from covey.workspace.workspaces import real_folder

MAX_ENTRIES = 5000


class FolderArgs(Args):
    path: FilePath


class FolderResult(Result):
    """The names in a folder."""

    path: str
    """The folder's absolute path, with `~` expanded."""
    folders: list[str]
    files: list[str]
    more: bool


class ListFolder(Tool[FolderArgs, FolderResult]):
    name = "folder"
    description = "List a folder, for the explorer and for completion."
    group = Group.PAGE
    over_mcp = False

    async def plan(self, call: Call, args: FolderArgs) -> Plan[FolderResult]:
        return Plan("list a folder", lambda: asyncio.to_thread(_list_folder, args.path))


def _list_folder(path: str) -> FolderResult:
    path = real_folder(path, os.path.expanduser("~"))
    try:
        names = sorted(filter(str.isprintable, os.listdir(path)), key=str.casefold)
    except OSError as error:
        raise FileError(f"{path} cannot be listed: {error.strerror}.") from error
    is_folder = {name: os.path.isdir(os.path.join(path, name)) for name in names[:MAX_ENTRIES]}
    folders = [name for name in is_folder if is_folder[name]]
    files = [name for name in is_folder if not is_folder[name]]
    return FolderResult(path=path, folders=folders, files=files, more=len(names) > MAX_ENTRIES)
