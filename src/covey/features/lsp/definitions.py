"""What Covey knows about a language: one TOML file in `catalog/`, and one of the person's own laid over it."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, model_validator

from covey.base.errors import CoveyError, FileError, NotFoundError, UnsupportedError
from covey.base.file_watching.folder_changes import stamp_of
from covey.store.toml_overlay import read_over


def _regex(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"this is not a regular expression ({error})") from error
    return pattern


Regex = Annotated[str, AfterValidator(_regex)]
Extension = Annotated[str, Field(pattern=r"^\.[^./]+$"), AfterValidator(str.lower)]


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class CompilerCheck(_Data):
    """A compiler run, whose findings the server sends as they come."""

    notify: str
    progress: str
    """Part of the token under which its progress is reported."""


class ServerKind(_Data):
    """The definition of one language server. docs/code.md explains the keys."""

    command: Annotated[list[Annotated[str, Field(pattern=r"^[^\x00]+$")]], Field(min_length=1)]
    install: list[Annotated[str, Field(pattern=r"\S")]] = []
    folders: list[str] = []
    version: Regex | None = None
    runs: str = "code, for all that Covey knows"
    options: dict[str, JsonValue] = {}
    settings: dict[str, JsonValue] = {}
    diagnostics: Literal["pull", "push", "tsserver"] | None = None
    check: CompilerCheck | None = None
    follows_files: bool = False
    sees_only_open: bool = False
    reads_only_utf8: bool = False
    sure_error: str | None = None
    kept_hints: list[str] = []
    ready_status: bool = False
    ready_published: bool = False
    ready_log: Regex | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


class Language(_Data):
    id: str
    name: str
    files: Annotated[dict[Extension, str], Field(min_length=1)]
    """The protocol's name for the language, by extension."""
    roots: list[str] = []
    outer_roots: list[str] = []
    configs: list[str] = []
    identifier: Regex = r"[^\W\d]\w*"
    reserved: str = ""
    modules_are_files: bool = False
    servers: Annotated[dict[str, ServerKind], Field(min_length=1)]
    use: str | None = None

    @model_validator(mode="after")
    def _use_is_known(self) -> Self:
        if self.use not in (None, *self.servers):
            raise ValueError(f"`use` is not one of {', '.join(self.servers)}")
        return self

    @property
    def candidates(self) -> list[str]:
        """The names of the servers to look for. The first that is installed is used."""
        return [self.use] if self.use else list(self.servers)

    def protocol_name(self, path: str) -> str | None:
        """Return the protocol's name for a file's language, or None if the file is not in this language."""
        return self.files.get(os.path.splitext(path)[1].lower())

    def is_config(self, path: str) -> bool:
        name = os.path.basename(path)
        return any(fnmatchcase(name, pattern) for pattern in self.configs)

    def is_bundled(self, server: str) -> bool:
        """Whether a server is as Covey ships it."""
        known = _bundled().get(self.id)
        return bool(known and server in known.servers and known.servers[server].digest == self.servers[server].digest)

    def has_bundled_command(self, server: str) -> bool:
        language = _bundled().get(self.id)
        bundled = language.servers.get(server) if language else None
        current = self.servers[server]
        return bundled is not None and (bundled.command, bundled.folders) == (current.command, current.folders)


def _define(path: Path, base: Language | None) -> Language:
    language = read_over(base.model_dump() if base else {"name": path.stem}, path, Language, path.stem.lower())
    added_first = sorted(language.servers.items(), key=lambda server: bool(base and server[0] in base.servers))
    return language.model_copy(update={"servers": dict(added_first)})


@cache
def _bundled() -> dict[str, Language]:
    return {path.stem: _define(path, None) for path in sorted(Path(__file__).parent.glob("catalog/*.toml"))}


class Languages:
    """The bundled languages, and the person's own in `folder`. Nothing is read before the first `refresh`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.problems: dict[str, str] = {}
        """What is wrong with each of the person's files that was passed over, by language."""
        self._all: dict[str, Language] = {}
        self._by_extension: dict[str, Language] = {}
        self._stamps: object = None

    def refresh(self) -> None:
        stamps = {}
        with suppress(OSError), os.scandir(self.folder) as entries:
            files = (one for one in entries if one.name.lower().endswith(".toml") and not one.name.startswith("."))
            stamps = {one.path: stamp_of(one.stat()) for one in files if one.is_file()}
        if stamps == self._stamps:
            return
        self._stamps = stamps
        self._all = dict(_bundled())
        self.problems = {}
        for path in map(Path, sorted(stamps)):
            try:
                self._all[path.stem.lower()] = _define(path, _bundled().get(path.stem.lower()))
            except CoveyError as error:
                self.problems[path.stem.lower()] = str(error)
        self._by_extension = {extension: language for language in self for extension in language.files}

    def __iter__(self) -> Iterator[Language]:
        return iter(self._all.values())

    def of(self, path: str) -> Language | None:
        return self._by_extension.get(os.path.splitext(path)[1].lower())

    def required_for(self, path: str) -> Language:
        language = self.of(path)
        if language and language.id not in self.problems:
            return language
        if language:
            raise FileError(self.problems[language.id])
        advice = " ".join(self.problems.values()) or f"To add one, write a file in {self.folder}."
        raise UnsupportedError(f"Covey knows no language server for {os.path.basename(path)}. {advice}")

    def named(self, name: str) -> Language:
        if found := self._all.get(name.lower()):
            return found
        if problem := self.problems.get(name.lower()):
            raise FileError(problem)
        raise NotFoundError(f"There is no language {name[:40]!r}; Covey knows {', '.join(self._all)}.")
