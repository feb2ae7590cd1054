"""Which of a project's files hold a word. A server cannot be relied on to look at them all."""

import asyncio
import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial

from covey.features.editor.documents import MAX_DOCUMENT
from covey.features.lsp.text import SourceFile, UnreadableFile

_KEPT_WORDS = 64


def _holds(path: str, word: str) -> bool:
    with suppress(UnreadableFile):
        # Under a link's name as well as its own, a file would count twice.
        return word in SourceFile.load(path).document.text.lower() and os.path.realpath(path) == path
    return False


def files_with_word(paths: Iterable[str], word: str) -> list[str]:
    """Return the real paths of the files that hold a whole word. One that is too large for a server counts too."""
    whole = re.compile(rb"(?<![\w$])%b(?![\w$])" % re.escape(word.encode()))
    found = set()
    for path in filter(os.path.isfile, paths):
        stands = False
        try:
            source = SourceFile.load(path)
            stands = word in source.document.text and any(source.occurrences(word))
        except UnreadableFile:
            with suppress(OSError), open(path, "rb") as file:
                stands = any(map(whole.search, iter(partial(file.readline, MAX_DOCUMENT), b"")))
        if stands:
            found.add(os.path.realpath(path))
    return sorted(found)


class Mentions:
    """A cache of the files that hold each word. A word that is asked for again is sought only in changed files."""

    def __init__(self) -> None:
        self._found: dict[str, list[str]] = {}
        self._changed: dict[str, set[str]] = {}

    def note(self, changed: Collection[str]) -> None:
        for paths in self._changed.values():
            paths.update(changed)

    async def of(self, word: str, everything: Callable[[], Iterable[str]]) -> list[str]:
        """Return the files that hold a word, in any letter case. `note` must not be called meanwhile."""
        word = word.lower()
        old = self._found.get(word)
        changed = set(self._changed.get(word, ()))
        if old is not None and not changed:
            return old

        def look() -> list[str]:
            fresh = [path for path in (everything() if old is None else changed) if _holds(path, word)]
            return sorted({*fresh, *set(old or ()) - changed})

        found = self._found[word] = await asyncio.to_thread(look)
        self._changed[word] = set()
        for oldest in list(self._found)[:-_KEPT_WORDS]:
            del self._found[oldest], self._changed[oldest]
        return found
