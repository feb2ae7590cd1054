"""A rename: worked out without changing anything, and then made in all its files or none."""

import asyncio
import difflib
import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from covey.base.errors import (
    AmbiguousError,
    ChangedError,
    FileError,
    LimitError,
    NotAllowedError,
    NotFoundError,
    ProgramError,
    UnsupportedError,
    WrongStateError,
)
from covey.base.files import real_paths, replace_files
from covey.base.hints import advised, use
from covey.base.paths import inside
from covey.features.editor import documents
from covey.features.editor.documents import Document
from covey.features.lsp.definitions import Language
from covey.features.lsp.mentions import files_with_word
from covey.features.lsp.projects import Project, in_other_worktree, is_installed
from covey.features.lsp.server import AskAgain, LanguageServer
from covey.features.lsp.symbols import Target, locate, params_at, places
from covey.features.lsp.text import Json, Point, SourceFile, path_of, split_lines

MAX_FILES = 1000


@dataclass(frozen=True)
class FileEdit:
    """One file before and after a rename."""

    path: str
    """The file's real path."""
    old: Document
    text: str
    places: int


@dataclass(frozen=True)
class Rename:
    """All the changes that rename a symbol."""

    old: str
    new: str
    files: list[FileEdit]
    untouched: list[str] = field(compare=False)
    """Other files in which the old name stands."""
    taken: list[str] = field(compare=False)
    """The edited files in which the new name stands already. Not every server looks for a clash."""

    def diff(self, base: str) -> str:
        lines: list[str] = []
        for file in self.files:
            name = os.path.relpath(file.path, base)
            lines += difflib.unified_diff(
                split_lines(file.old.text), split_lines(file.text), name, name, n=0, lineterm=""
            )
        return "\n".join(lines)

    def check_unchanged(self) -> None:
        for file in self.files:
            if os.path.realpath(file.path) != file.path or documents.load(file.path).version != file.old.version:
                raise ChangedError(f"{file.path} has changed meanwhile, so nothing was renamed; ask again.")
            if not os.access(file.path, os.W_OK):
                raise FileError(f"{file.path} is read-only, so nothing was renamed.")

    def apply(self) -> None:
        contents = {Path(file.path): documents.encoded(file.path, file.old, file.text) for file in self.files}
        try:
            replace_files(contents, self.check_unchanged)
        except OSError as error:
            raise FileError(f"Nothing was renamed: {error.strerror} ({error.filename}).") from error


def check_name(language: Language, name: str) -> None:
    """Refuse a name that the language does not allow. Not every server does."""
    if not re.fullmatch(language.identifier, name) or name in language.reserved.split():
        raise UnsupportedError(f"{name[:60]!r} cannot be a name in {language.name}.")


async def plan_rename(server: LanguageServer, target: Target, new: str) -> Rename:
    epoch = server.epoch
    source = await server.open(target.path)
    point = await locate(server, source, target)
    # This refuses a point that is outside the file.
    source.position(point)
    if not (old := source.word_at(point)):
        raise NotFoundError(f"There is no name at {source.path}:{point[0]}:{point[1]}.")
    if old == new:
        raise WrongStateError(f"It is already named {new}.")
    await server.open_mentions(old, thorough=True)
    params = params_at(*await _declaration(server, source, point)) | {"newName": new}
    answer = await server.ask("textDocument/rename", params)
    edits = await asyncio.to_thread(_edits_by_file, answer or {}, server.project)
    sources = await server.read(edits)
    # The edits are for the text that the server knew, which must be the text that was just read.
    await server.catch_up()
    if server.epoch != epoch:
        raise AskAgain
    if files := await asyncio.to_thread(_edited, edits, sources, old, new):
        paths = {file.path for file in files}
        others = [path for path in await asyncio.to_thread(files_with_word, server.sources(), old) if path not in paths]
        return Rename(old, new, files, others, await asyncio.to_thread(files_with_word, paths, new))
    raise UnsupportedError(
        f"{server.program.name} finds nothing that it can rename at {source.path}:{point[0]}:{point[1]}."
    )


async def _declaration(server: LanguageServer, source: SourceFile, point: Point) -> tuple[SourceFile, Point]:
    """Return where to ask for a rename: the symbol's declaration, if the project has it.

    Asked at a use, some servers only give the import another name, and some rename a library's symbol's uses.
    """
    if not server.offers("definition"):
        return source, point
    found = places(await server.ask("textDocument/definition", params_at(source, point)))
    project = server.project
    word = source.word_at(point)
    sources = await server.read(path for path, _ in found)
    declared = [(one, one.point(position)) for path, position in found if (one := sources.get(path))]
    declared = [(one, there) for one, there in declared if one.word_at(there) == word]
    modules = {Path(path).parent.name if Path(path).stem == "__init__" else Path(path).stem for path, _ in found}
    if project.language.modules_are_files and not declared and word in modules:
        raise UnsupportedError(f"Nothing was renamed: {word} is a module, and Covey does not move files.")
    real = await real_paths([one.path for one, _ in declared], "/")
    if declared and not any(_may_change(path, project) for path in real):
        where = f"{declared[0][0].path}, which is outside the project"
        raise NotAllowedError(f"Nothing was renamed: {word} is declared in {where}.")
    if declared and len(found) == 1:
        declaring, there = declared[0]
        if inside(declaring.path, project.root) and project.language.protocol_name(declaring.path):
            return await server.open(declaring.path), there
    return source, point


def _may_change(path: str, project: Project) -> bool:
    return inside(path, project.opened.folder) and not is_installed(path, project.opened.folder)


def _check_places(source: SourceFile, edits: list[Json], old: str, new: str) -> None:
    """Refuse edits that miss the old name. A server that has missed a change counts its places in another text."""
    for edit in edits:
        there = source.within(edit["range"])
        if edit["newText"] == new and there and old not in there:
            line, column = source.point(edit["range"]["start"])
            raise ProgramError(
                advised(
                    f"Nothing was renamed: the server would overwrite {source.path}:{line}:{column}, where {old} does "
                    "not stand",
                    use("covey languages stop"),
                    " gives it a fresh start",
                )
            )


def _edits_by_file(answer: Json, project: Project) -> dict[str, list[Json]]:
    edits: dict[str, list[Json]] = defaultdict(list)
    changes = answer.get("documentChanges") or [
        {"textDocument": {"uri": uri}, "edits": its} for uri, its in (answer.get("changes") or {}).items()
    ]
    for change in changes:
        if "edits" not in change:
            raise UnsupportedError("That rename would move files, which Covey does not do; nothing was renamed.")
        path = path_of(change["textDocument"]["uri"])
        top = project.opened.folder
        real = os.path.realpath(path) if os.path.isabs(path) else path
        if not _may_change(real, project):
            raise NotAllowedError(f"Nothing was renamed: it would change {real}, which is outside the project.")
        # Its files are another branch's, which a server can take for this one's.
        if not in_other_worktree(real, top):
            edits[path] += change["edits"]
    if len(edits) > MAX_FILES:
        raise LimitError(f"Nothing was renamed: it would change {len(edits):,} files, and the limit is {MAX_FILES:,}.")
    return edits


def _edited(edits: dict[str, list[Json]], sources: dict[str, SourceFile], old: str, new: str) -> list[FileEdit]:
    files: dict[str, FileEdit] = {}
    for path, its in sorted(edits.items()):
        # Loading it again says why it could not be read.
        source = sources.get(path) or SourceFile.load(path)
        _check_places(source, its, old, new)
        edit = FileEdit(os.path.realpath(path), source.document, source.edited(its), len(its))
        # This refuses a name that the file's encoding cannot hold.
        documents.encoded(path, edit.old, edit.text)
        if edit.text != edit.old.text and files.setdefault(edit.path, edit) != edit:
            raise AmbiguousError(f"Nothing was renamed: {edit.path} would be changed in two ways, through a link.")
    return list(files.values())
