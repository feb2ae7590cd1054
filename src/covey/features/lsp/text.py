"""A file's text, and places in it. The protocol counts from 0 in UTF-16 units, and people from 1 in characters."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any
from urllib.parse import quote_from_bytes, unquote_to_bytes

from covey.base.errors import CoveyError, FileError, NotFoundError, ProgramError
from covey.features.editor import documents
from covey.features.editor.documents import Document

Json = dict[str, Any]
Point = tuple[int, int]
"""A line and a column, counted from 1 in characters."""
# The protocol's line ends only: `splitlines` also breaks at a form feed and at U+2028.
_LINE_END = re.compile(r"\r\n|\r|\n")
WORD = re.compile(r"[\w$]+")
_MARKED_WORD = re.compile(f"#?{WORD.pattern}")


def uri_of(path: str) -> str:
    return f"file://{quote_from_bytes(os.fsencode(path))}"


def path_of(uri: str) -> str:
    """Return a URI's path. What is no file, such as a library built into the server, stays as it is."""
    return os.fsdecode(unquote_to_bytes(uri[uri.index("/", 7) :])) if uri.startswith("file://") else uri


def split_lines(text: str) -> list[str]:
    return _LINE_END.split(text)


class UnreadableFile(FileError):
    """A file is gone, too large, or not text."""


class SourceFile:
    """A file's text, which converts between the protocol's positions and people's points."""

    def __init__(self, path: str, document: Document) -> None:
        self.path = path
        self.document = document

    @classmethod
    def load(cls, path: str) -> "SourceFile":
        try:
            document = documents.load(path)
        except CoveyError as error:
            raise UnreadableFile(str(error)) from None
        if document.version == documents.ABSENT:
            raise UnreadableFile(f"There is no file {path}.")
        return cls(path, document)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.document.text)

    @cached_property
    def identifier(self) -> Json:
        return {"uri": uri_of(self.path)}

    @property
    def is_utf8(self) -> bool:
        return self.document.encoding == "utf-8"

    @property
    def is_plain(self) -> bool:
        """Whether the file is UTF-8 with no mark. If not, a server that reads it may count columns in its own way."""
        return self.is_utf8 and not self.document.mark

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def position(self, point: Point) -> Json:
        line, column = point
        if line > len(self.lines):
            last = len(self.lines) if self.lines[-1] else len(self.lines) - 1
            raise NotFoundError(f"{self.path} ends at line {max(1, last)}.")
        text = self.line(line)
        if column > len(text) + 1:
            raise NotFoundError(f"Line {line} of {self.path} has only {len(text)} characters; a tab counts as one.")
        return {"line": line - 1, "character": len(text[: column - 1].encode("utf-16-le")) // 2}

    def point(self, position: Json) -> Point:
        line = position["line"] + 1
        units = position["character"]
        before = self.line(line)[:units]
        if not before.isascii():
            before = before.encode("utf-16-le")[: 2 * units].decode("utf-16-le", "ignore")
        return line, len(before) + 1

    def word_at(self, point: Point) -> str:
        """Return the word at a point. A private name's `#` is part of its place, and not of the word."""
        words = _MARKED_WORD.finditer(self.line(point[0]))
        return next((word[0].lstrip("#") for word in words if word.start() < point[1] <= word.end() + 1), "")

    def occurrences(self, word: str, first_line: int = 1) -> Iterator[Point]:
        pattern = re.compile(rf"(?<![\w$]){re.escape(word)}(?![\w$])")
        for number, line in enumerate(self.lines[first_line - 1 :], first_line):
            yield from ((number, found.start() + 1) for found in pattern.finditer(line))

    def within(self, span: Json) -> str:
        """Return the text in one of the protocol's ranges, as far as its first line goes."""
        line, start = self.point(span["start"])
        last, end = self.point(span["end"])
        return self.line(line)[start - 1 : end - 1 if last == line else None]

    def edited(self, edits: Iterable[Json]) -> str:
        """Return the text after the protocol's edits, all of which refer to the text as it is."""
        text = self.document.text
        ends = _LINE_END.findall(text)
        starts = [0, *accumulate(len(line) + len(end) for line, end in zip(self.lines, ends, strict=False))]

        def offset(position: Json) -> int:
            line, column = self.point(position)
            return starts[line - 1] + column - 1 if line <= len(starts) else len(text)

        # A server may give one edit twice, for a file that is part of two programs.
        spans = dict.fromkeys(
            (offset(one["range"]["start"]), offset(one["range"]["end"]), one["newText"]) for one in edits
        )
        ordered = [(0, 0, ""), *sorted(spans, key=lambda span: span[:2])]
        parts = []
        for (_, done, _), (start, end, new) in pairwise(ordered):
            if start < done or end < start:
                raise ProgramError(f"The server's edits to {self.path} overlap, so nothing was changed.")
            old_ends = _LINE_END.findall(text, start, end)
            first, *rest = split_lines(new)
            new_ends = old_ends if len(old_ends) == len(rest) else (ends[:1] or ["\n"]) * len(rest)
            parts += [text[done:start], first, *map(str.__add__, new_ends, rest)]
        return "".join(parts) + text[ordered[-1][1] :]
