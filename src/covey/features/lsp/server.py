"""A running server and its picture of the project, which is brought up to the disk before every question."""

import asyncio
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from covey.base.errors import CoveyError, UnsupportedError
from covey.base.file_watching.folder_changes import Change, FolderChanges, Stamp, stamp_of
from covey.base.paths import inside
from covey.base.signals import background
from covey.features.lsp.json_rpc import METHOD_NOT_FOUND, RequestRefused
from covey.features.lsp.mentions import Mentions
from covey.features.lsp.process import FatalServerError, ServerProcess
from covey.features.lsp.programs import ServerProgram
from covey.features.lsp.projects import PACKAGE_FOLDERS, Project, is_followed, is_hidden, is_installed, is_overlooked
from covey.features.lsp.text import Json, SourceFile, path_of, uri_of

KEPT_OPEN = 64
MAX_MENTIONS = 500
# A server that is slow to hear of changes is sent this many changed files. After more, it starts afresh.
MAX_SENT = 32
_CHANGE = {"created": 1, "changed": 2, "deleted": 3}
# Cancelled, content modified, and cancelled by the server.
_TRY_AGAIN = (-32800, -32801, -32802)
_RETRY_SECONDS = 0.05
_TRIES = 3
_KEPT_READ = 32
Loaded = dict[str, tuple[Stamp | None, SourceFile]]


class AskAgain(Exception):
    """The server knows more than it did when it answered, so the question is put once more."""


@dataclass
class OpenFile:
    """A file whose text the server has been sent."""

    source: SourceFile
    stamp: Stamp | None
    version: int
    epoch: int
    published: bool = False
    settled: bool = False
    """Whether the server has sent its diagnostics, and then been silent for a while."""


def _stamp(path: str) -> Stamp | None:
    with suppress(OSError):
        return stamp_of(os.stat(path))
    return None


def _load(paths: Iterable[str]) -> Loaded:
    """Load the files that can be read. Each stamp is taken first, so that a change during the read shows."""
    loaded = {}
    for path in filter(os.path.isabs, paths):
        with suppress(CoveyError):
            loaded[path] = _stamp(path), SourceFile.load(path)
    return loaded


def _not_utf8(paths: Iterable[str]) -> Loaded:
    return {path: read for path in paths for read in _load([path]).values() if not read[1].is_utf8}


def _watch(project: Project) -> FolderChanges:
    """Watch all of the opened folder, since a project may import from its neighbours. If too large, only the root."""
    if project.root != project.opened.folder:
        with suppress(CoveyError):
            return FolderChanges(project.opened.folder, is_followed)
    return FolderChanges(project.root, is_followed)


def _is_package(path: str) -> bool:
    folder, name = os.path.split(path.rstrip("/"))
    listed = os.path.basename(folder) in PACKAGE_FOLDERS and name != "__pycache__"
    return listed and (not name.startswith(".") or name in (".package-lock.json", ".modules.yaml"))


class LanguageServer:
    """A server and the files that it knows. Hold `lock` for all but `await_idle` and the process's own methods."""

    def __init__(self, project: Project, program: ServerProgram, process: ServerProcess) -> None:
        self.project = project
        self.program = program
        self.process = process
        self.kind = program.kind
        self.lock = asyncio.Lock()
        self.epoch = 0
        """A number that grows when a source file changes."""
        self.checked = False
        """Whether the compiler check has been asked for since anything last changed."""
        self.checks_before = 0
        """How many checks had begun by then."""
        self.known_checked: set[str] = set()
        """The files that the server is known to check."""
        self.pushed: dict[str, list[Json]] = {}
        self.files: dict[str, OpenFile] = {}
        """The files that the server has been sent. The one that was used last comes last."""
        self._versions = itertools.count(1)
        self._mentions = Mentions()
        self._recent: Loaded = {}
        """Files that were read for an answer's lines, and that the server was not sent."""
        self._watch: FolderChanges | None = None
        self._all_read = not self.kind.reads_only_utf8
        """Whether the server has been sent the files that it cannot read by itself."""
        self._catching_up: asyncio.Task[None] | None = None
        process.published.connect(self._take_diagnostics)

    @property
    def diagnostics_mode(self) -> str:
        """The way in which the server gives its diagnostics."""
        return self.kind.diagnostics or ("pull" if self.offers("diagnostic") else "push")

    def offers(self, feature: str) -> bool:
        return (self.process.capabilities or {}).get(f"{feature}Provider") not in (None, False)

    async def run(self, folder_and_env: Callable[[], tuple[str, Mapping[str, str]]]) -> None:
        """Run until the process ends. The watch comes first, so that no change falls between the two."""
        try:
            folder, env = await asyncio.to_thread(folder_and_env)
            self._watch = await asyncio.to_thread(_watch, self.project)
        except CoveyError as error:
            return self.process.end(FatalServerError(str(error)))
        try:
            return await self.process.run(folder, env)
        finally:
            if self._catching_up:
                await asyncio.wait([self._catching_up])
            await asyncio.to_thread(self._watch.close)

    async def catch_up(self) -> None:
        """Tell the server all that has changed on disk. A caller that gives up does not lose the news."""
        await self.process.until(lambda: self.process.capabilities is not None)
        if self._catching_up and not self._catching_up.done():
            await asyncio.shield(self._catching_up)
        if self._watch and not self.process.gone and not (self._all_read and self._watch.is_quiet()):
            self._catching_up = background(self._catch_up(self._watch))
            await asyncio.shield(self._catching_up)
        if self.process.gone:
            raise self.process.gone

    async def _catch_up(self, watch: FolderChanges) -> None:
        try:
            changes = await asyncio.to_thread(watch.changes)
        except CoveyError:
            return self.process.stop()
        top = self.project.opened.folder
        language = self.project.language
        own = {path: how for path, how in changes.items() if not is_installed(path, top)}
        sources = {path: how for path, how in own.items() if language.protocol_name(path)}
        unheard = {path: how for path, how in sources.items() if not self.kind.follows_files and self._is_own(path)}
        configs = any(language.is_config(path) and self._is_own(path) for path in own)
        if len(unheard) > MAX_SENT or "deleted" in unheard.values() or configs or any(map(_is_package, changes)):
            return self.process.stop()
        loaded = await asyncio.to_thread(_load, [path for path in sources if path in self.files or path in unheard])
        if self.kind.reads_only_utf8:
            candidates = list(sources) if self._all_read else self.sources()
            loaded |= await asyncio.to_thread(_not_utf8, candidates)
            self._all_read = True
        if sources:
            self.epoch += 1
        self._recent = {path: read for path, read in self._recent.items() if path not in changes}
        self._mentions.note(sources)
        return self._send_changes(own, loaded)

    def _send_changes(self, changes: Mapping[str, Change], loaded: Loaded) -> None:
        for path in changes.keys() - loaded.keys():
            self._close(path)
        if changes:
            self.checked = False
            # Folders too, or a server may go on believing that a new package is not there.
            events = [{"uri": uri_of(path.rstrip("/")), "type": _CHANGE[how]} for path, how in changes.items()]
            self.process.notify("workspace/didChangeWatchedFiles", {"changes": events})
        for stamp, source in loaded.values():
            self._send_text(stamp, source)

    async def open(self, path: str) -> SourceFile:
        """Give the server a file as it is now, and have it look at it afresh if it would not by itself."""
        stamp = await asyncio.to_thread(_stamp, path)
        file = self.files.get(path)
        if file and self.diagnostics_mode == "push" and (file.epoch != self.epoch or file.stamp != stamp):
            self._close(path)
            # What it still has to say of the old text comes before this answer.
            await self.process.ping()
        elif file and file.stamp == stamp:
            self.files[path] = self.files.pop(path)
            return file.source
        source = await asyncio.to_thread(SourceFile.load, path)
        self._send_text(stamp, source)
        return source

    def sources(self) -> Iterator[str]:
        """Yield the language's files in all that is watched, neighbouring projects too. Iterate on a thread."""
        if self._watch:
            for path in self._watch.files():
                if self._knows(path) and not is_installed(path, self.project.opened.folder):
                    yield path

    async def open_mentions(self, word: str, thorough: bool = False) -> None:
        """Send the files that hold a word. Some servers search only around open files, or skip what is not UTF-8."""
        if not word or not (self.kind.sees_only_open or thorough):
            return
        found = await self._mentions.of(word, lambda: filter(self._is_own, self.sources()))
        paths = [path for path in found if self._is_own(path)]
        needed = set(paths[:MAX_MENTIONS] if self.kind.sees_only_open else ())
        wanted = set(paths) if thorough else needed
        if closed := sorted(wanted - self.files.keys()):
            for stamp, source in (await asyncio.to_thread(_load, closed)).values():
                if source.path in needed or not source.is_plain:
                    self._send_text(stamp, source)

    async def read(self, paths: Iterable[str]) -> dict[str, SourceFile]:
        """Return the files that an answer refers to, without those that cannot be read.

        If the server may have counted its places in some other text, it is sent the file and asked again.
        """
        wanted = set(paths)
        held = {path: (file.stamp, file.source) for path in wanted if (file := self.files.get(path))}
        known = {path: self._recent[path] for path in wanted & self._recent.keys()} | held
        stamps = await asyncio.to_thread(lambda: {path: _stamp(path) for path in known})
        sources = {path: source for path, (stamp, source) in known.items() if stamp == stamps[path]}
        if not (rest := wanted - sources.keys()):
            return sources

        def is_doubtful(source: SourceFile) -> bool:
            unseen = source.path in self.files or is_overlooked(source.path, self.project.root)
            return self._knows(source.path) and (unseen or not source.is_plain)

        def load() -> tuple[Loaded, list[str]]:
            loaded = _load(rest)
            return loaded, [path for path, (_, source) in loaded.items() if is_doubtful(source)]

        loaded, doubtful = await asyncio.to_thread(load)
        for path in doubtful:
            self._send_text(*loaded[path])
        if doubtful:
            raise AskAgain
        self._recent = dict([*self._recent.items(), *loaded.items()][-_KEPT_READ:])
        return sources | {path: source for path, (_, source) in loaded.items()}

    @contextmanager
    def with_text(self, source: SourceFile, text: str) -> Iterator[None]:
        """Have the server take an open file to hold another text, until the block ends."""
        stamp = self.files[source.path].stamp
        self._send_text(None, SourceFile(source.path, replace(source.document, text=text)))
        try:
            yield
        finally:
            self._send_text(stamp, source)

    def close_unused(self) -> None:
        kept = KEPT_OPEN + MAX_MENTIONS if self.kind.sees_only_open else KEPT_OPEN
        for path in list(self.files)[:-kept]:
            if self.files[path].source.is_utf8 or not self.kind.reads_only_utf8:
                self._close(path)

    async def ask(self, method: str, params: Json) -> Any:
        """Send a request until its answer is not one that was given in the middle of indexing."""
        work = self.process.work
        tries = 0
        while True:
            await self.await_idle()
            begun = work.begun
            try:
                answer = await self.process.request(method, params)
            except RequestRefused as refusal:
                if refusal.rpc_code == METHOD_NOT_FOUND:
                    raise UnsupportedError(f"{self.program.name} does not offer that ({method}).") from None
                if refusal.rpc_code not in _TRY_AGAIN and not work.busy:
                    raise
                await asyncio.sleep(_RETRY_SECONDS)
                continue
            if work.begun == begun and not work.busy:
                return answer
            # Some servers report each request as work. That is over by their next answer, and indexing is not.
            tries += 1
            if tries >= _TRIES:
                await self.process.ping()
                if answer or not work.busy:
                    return answer

    @property
    def busy(self) -> bool:
        unparsed = self.kind.ready_published and not all(file.published for file in self.files.values())
        return self.process.work.busy or unparsed

    async def await_idle(self) -> None:
        process = self.process
        while self.busy:
            # This finds a server that hung in the middle of its work, and work that was announced and never begun.
            announced = set(process.work.announced)
            await process.ping()
            process.work.announced -= announced
            await process.until(lambda: not self.busy, min(process.time_limit(), 1))

    def _is_own(self, path: str) -> bool:
        root = self.project.root
        return inside(path, root) and not is_installed(path, root) and not is_hidden(path, root)

    def _knows(self, path: str) -> bool:
        return self.project.language.protocol_name(path) is not None

    def _send_text(self, stamp: Stamp | None, source: SourceFile) -> None:
        old = self.files.pop(source.path, None)
        text = source.document.text
        if old and old.source.document.text == text:
            old.stamp = stamp
            old.source = source
            self.files[source.path] = old
            return
        version = next(self._versions)
        # Nothing says which text an unnumbered report is about, so after a change only reopening will do.
        self.files[source.path] = OpenFile(source, stamp, version, -1 if old else self.epoch)
        document = {**source.identifier, "version": version}
        if old:
            self.process.notify(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]}
            )
        else:
            document |= {"languageId": self.project.language.protocol_name(source.path), "text": text}
            self.process.notify("textDocument/didOpen", {"textDocument": document})

    def _close(self, path: str) -> None:
        if file := self.files.pop(path, None):
            self.process.notify("textDocument/didClose", {"textDocument": file.source.identifier})

    def _take_diagnostics(self, params: Json) -> None:
        path = path_of(params["uri"])
        file = self.files.get(path)
        version = params.get("version")
        if file and (version == file.version or (version is None and not self.kind.ready_published)):
            file.published = True
        elif not self.kind.check:
            return
        self.pushed[path] = params["diagnostics"]
