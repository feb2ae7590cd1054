"""The programs that a repository's own git folder names: its hooks, and the commands among its settings.

A clone has none, since git copies neither. A folder that came whole, as in an archive, has whatever its author put
there. Reading them runs nothing. Its I/O blocks.
"""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from covey.base.files import read_start
from covey.git.checkout import Checkout
from covey.git.program import Git

NO_OP = re.compile(r"\s*((/usr)?(/bin/)?true|:|exit 0)\s*")
"""A command that does nothing. As a merge driver it keeps our side."""
# Git lists a key with its first and last part in lower case.
_RUN_BY_LOOKING = re.compile(
    r"filter\..*\.(clean|smudge|process)|lfs\.extension\..*\.(clean|smudge)|hook\..*\.command|alias\.lfs"
)
_RUN_BY_CHANGING = re.compile(
    r"""
    core\.(hookspath|sshcommand|gitproxy|askpass|alternaterefscommand)
    | merge\..*\.driver | diff\.external | diff\..*\.(command|textconv) | trailer\..*\.(command|cmd)
    | gpg\.(.*\.)?program | gpg\.ssh\.defaultkeycommand | gc\.recentobjectshook
    | credential\.(.*\.)?helper | remote\..*\.(uploadpack|receivepack|vcs) | lfs\.customtransfer\..*\.path
    # Git looks among the aliases for a helper that is not installed.
    | alias\.(remote|credential)-.*
    # What these bring in can depend on the branch, or lie in a file that a merge changes.
    | include\.path | includeif\..*\.path
    """,
    re.VERBOSE,
)
_FETCHES_ON_DEMAND = re.compile(r"extensions\.partialclone|remote\..*\.(promisor|partialclonefilter)")
# Each matches a whole `key=value` that only chooses a program which the person has installed.
_STOCK_SETTING = re.compile(
    r"filter\.lfs\.\w+=git[- ]lfs (clean|smudge|filter-process)( --skip)?( --)?( %f)?"
    r"|credential\.([^=]*\.)?helper=(cache|store|osxkeychain|libsecret|manager|manager-core)"
)
# The hooks that git-lfs puts in every repository that uses it. Only the wording of their complaint varies.
_LFS_HOOK = re.compile(
    rb"#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 \|\| "
    rb'\{ (echo|printf) >&2( "([^"$`\\\n]|\\n)*")+; exit 2; \}\n'
    rb'git lfs [a-z-]+ "\$@"\n?'
)
_OWN_SCOPES = ("local", "worktree")
_LARGEST_HOOK = 1 << 20


@dataclass(frozen=True)
class Setting:
    """One line of git's settings."""

    key: str
    value: str
    is_own: bool
    """Whether the setting comes from the repository, and not from the person or the system."""


@dataclass(frozen=True)
class OwnProgram:
    """A hook, or a setting that names a command."""

    name: str
    """A setting's key, or a hook's path within the git folder."""
    command: str
    """The setting's value, which is empty for a hook."""

    def __str__(self) -> str:
        return f"{self.name} = {self.command}" if self.command else self.name


def read_settings(git: Git) -> list[Setting]:
    """Every setting that git has there, in the order in which it reads them, with those of included files."""
    fields = git.names("config", "-z", "--list", "--show-scope", "--includes")
    settings = []
    for scope, entry in zip(fields[::2], fields[1::2], strict=True):
        key, _, value = entry.partition("\n")
        settings.append(Setting(key, value, scope in _OWN_SCOPES))
    return settings


def among_settings(settings: list[Setting], changing: bool) -> list[OwnProgram]:
    """Return the repository's own programs that a read could run. `changing` adds those that a change could."""
    personal = {(setting.key, setting.value) for setting in settings if not setting.is_own}
    return [
        OwnProgram(setting.key, setting.value)
        for setting in settings
        if (setting.key, setting.value) not in personal and _names_program(setting, changing)
    ]


def _names_program(setting: Setting, changing: bool) -> bool:
    key = setting.key
    # Git-lfs ignores the case of the whole key.
    if _RUN_BY_LOOKING.fullmatch(key.lower()) or (changing and _RUN_BY_CHANGING.fullmatch(key.lower())):
        is_harmless = not setting.value or _STOCK_SETTING.fullmatch(f"{key}={setting.value}")
        return not (is_harmless or _switches_off(setting))
    # An `ext::` address is a command line. `url.ext::….insteadOf` has it in the key.
    return changing and (setting.value.startswith("ext::") or key.startswith("url.ext::"))


def _switches_off(setting: Setting) -> bool:
    if setting.key == "core.hookspath":
        return setting.value == os.devnull
    return setting.key.startswith("merge.") and NO_OP.fullmatch(setting.value) is not None


def for_looking(checkout: Checkout) -> list[OwnProgram]:
    """The repository's own programs that a diff or a trial merge in this working tree could run."""
    settings = read_settings(checkout.git)
    # In a partial clone any read can start a fetch, with its transport and its hooks.
    if any(_FETCHES_ON_DEMAND.fullmatch(setting.key) for setting in settings):
        return _distinct([*among_settings(settings, changing=True), *_hooks(checkout)])
    return _distinct(among_settings(settings, changing=False))


def for_changing(checkout: Checkout) -> list[OwnProgram]:
    """All the repository's own programs, in any of its working trees. The checkout's folder may be gone."""
    repository = Path(checkout.repository)
    if not repository.is_dir():
        return []
    found = []
    for gitdir in repository, *(file.parent for file in repository.glob("worktrees/*/config.worktree")):
        git = checkout.git.at("/").using(GIT_DIR=str(gitdir), GIT_WORK_TREE="/")
        found += among_settings(read_settings(git), changing=True)
    return _distinct([*found, *_hooks(checkout)])


def _distinct(programs: Iterable[OwnProgram]) -> list[OwnProgram]:
    return list(dict.fromkeys(programs))


def _hooks(checkout: Checkout) -> list[OwnProgram]:
    """Return the hooks that neither git-lfs nor the person's template for new repositories put there."""
    folder = Path(checkout.repository, "hooks")
    # No hook has a dot in its name, as git's samples do.
    candidates = [path for path in sorted(folder.glob("*")) if "." not in path.name]
    if folder.is_dir() and not os.access(folder, os.R_OK):
        # Git can still run what is in a folder that cannot be listed.
        return [OwnProgram("hooks/", "")]
    hooks = [path for path in candidates if path.is_file() and os.access(path, os.X_OK)]
    hooks = [path for path in hooks if not _LFS_HOOK.fullmatch(_script(path) or b"")]
    if hooks and (template := _template(checkout.git)):
        hooks = [path for path in hooks if not _is_copy(path, Path(template, "hooks", path.name))]
    return [OwnProgram(f"hooks/{path.name}", "") for path in hooks]


def _script(path: Path) -> bytes | None:
    """Return a file's content, or None if it cannot be read whole."""
    with suppress(OSError):
        if len(script := read_start(path, _LARGEST_HOOK)) < _LARGEST_HOOK:
            return script
    return None


def _is_copy(path: Path, original: Path) -> bool:
    script = _script(path)
    return script is not None and script == _script(original)


def _template(git: Git) -> str | None:
    """Return the template folder. It is asked for outside the repository, which could otherwise name itself."""
    return git.env.get("GIT_TEMPLATE_DIR") or git.at("/").maybe("config", "--type=path", "init.templateDir")
