"""Which project a file belongs to, and which of a folder's files are the project's own."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from covey.base.errors import CoveyError, NotAllowedError
from covey.base.hints import advice, for_others, use
from covey.base.ids import Sentence
from covey.base.paths import inside
from covey.features.lsp.definitions import Language
from covey.git.discovery import checkout_of, discover
from covey.git.program import Git
from covey.workspace.workspaces import Workspace

PACKAGE_FOLDERS = ("node_modules", "site-packages")
_STORES = (".git", ".hg", ".jj", ".svn", ".cache", ".build", ".yarn", ".pnpm-store", ".terraform", "__pycache__")
_LISTING_SECONDS = 20


@dataclass(frozen=True)
class OpenedFolder:
    """A workspace's folder, or what stands for it in one of its repository's worktrees."""

    workspace: Workspace
    folder: str


@dataclass(frozen=True)
class Project:
    """The files of one language under a root, which share a server."""

    language: Language
    root: str
    opened: OpenedFolder

    @property
    def key(self) -> tuple[str, str]:
        return self.language.id, self.root


def _upwards(folder: str, top: str = "/") -> Iterator[str]:
    while True:
        yield folder
        if folder in (top, "/"):
            return
        folder = os.path.dirname(folder)


def opened_around(path: str, workspaces: Iterable[Workspace]) -> OpenedFolder:
    """Return the innermost opened folder around a real path. So a worktree inside a workspace is apart from it."""
    known = list(workspaces)
    found = [OpenedFolder(workspace, workspace.folder) for workspace in known]
    checkout = discover(path)
    if checkout.is_linked and checkout.top and checkout.repository:
        for workspace in known:
            its = discover(workspace.folder)
            if its.top and its.repository == checkout.repository:
                found.append(OpenedFolder(workspace, checkout.top + workspace.folder.removeprefix(its.top)))
            elif inside(checkout.repository, workspace.folder):
                found.append(OpenedFolder(workspace, checkout.top))
    if holding := [one for one in found if inside(path, one.folder)]:
        return max(holding, key=lambda one: len(one.folder))
    raise NotAllowedError(
        Sentence(
            f"{path} is in no folder that ",
            for_others("the owner has", for_owner="you have"),
            " opened, so no language server starts for it.",
            advice(
                " ", for_others("The owner opens", for_owner="Open"), " one by running ", use("covey start"), " there."
            ),
        )
    )


def project_of(folder: str, language: Language, opened: OpenedFolder) -> Project:
    """Return the project of the files in a folder. An installed package's belong to the project that installed it."""
    folders = [one for one in _upwards(folder, opened.folder) if not is_installed(one, opened.folder)]

    def first(among: Iterable[str], markers: list[str]) -> str | None:
        return next((one for one in among for marker in markers if os.access(f"{one}/{marker}", os.F_OK)), None)

    root = first(folders, language.roots) or first(reversed(folders), language.outer_roots)
    return Project(language, root or opened.folder, opened)


def is_installed(path: str, root: str) -> bool:
    return any(part in PACKAGE_FOLDERS for part in path.removeprefix(root).split("/"))


def is_hidden(path: str, root: str) -> bool:
    """Whether a file is in a hidden folder, where tools keep what they generate."""
    return "/." in os.path.dirname(path).removeprefix(root)


def in_other_worktree(path: str, root: str) -> bool:
    return inside(path, root) and any(map(_is_worktree, set(_upwards(os.path.dirname(path), root)) - {root}))


def is_overlooked(path: str, root: str) -> bool:
    """Whether a file of the project can change without anyone hearing of it."""
    folders = set(_upwards(os.path.dirname(path), root)) - {root}
    return inside(path, root) and not is_installed(path, root) and not all(map(holds_sources, folders))


def holds_sources(folder: str) -> bool:
    """Whether a folder may hold sources. Installed packages, environments, caches and other worktrees do not."""
    if os.path.basename(folder) in (*PACKAGE_FOLDERS, *_STORES) or _is_worktree(folder):
        return False
    return not (os.path.exists(f"{folder}/pyvenv.cfg") or os.path.exists(f"{folder}/CACHEDIR.TAG"))


def is_followed(folder: str) -> bool:
    """Whether a folder is watched: sources are, and the list of installed packages without what is in them."""
    parent, name = os.path.split(folder)
    if os.path.basename(parent) in PACKAGE_FOLDERS:
        return False
    # In a virtual environment only the way to its packages is followed.
    for prefix, above in zip(("", "lib", "py", "site-packages"), _upwards(folder), strict=False):
        if os.path.exists(f"{above}/pyvenv.cfg") or os.path.basename(above) == ".venv":
            return name.startswith(prefix)
    return name in PACKAGE_FOLDERS or holds_sources(folder)


def own_files(folder: str, env: Mapping[str, str]) -> list[str]:
    """Return the files that people edit in a folder, without those that git ignores. Call it on a thread."""
    files = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".") and holds_sources(f"{parent}/{name}")]
        paths = (os.path.join(parent, name) for name in names)
        files += [path for path in paths if not os.path.islink(path)]
    if checkout_of(folder):
        git = replace(Git.of(folder, env).offline(), seconds=_LISTING_SECONDS)
        with suppress(OSError, CoveyError):
            listed = git.names("ls-files", "-zoi", "--exclude-standard", "--directory")
            ignored = {f"{folder}/{name.rstrip('/')}" for name in listed}
            files = [path for path in files if ignored.isdisjoint(_upwards(path, folder))]
    return sorted(files)


def _is_worktree(folder: str) -> bool:
    return os.path.isfile(f"{folder}/.git") and discover(folder).is_linked
