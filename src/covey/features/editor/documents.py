"""Text files in editor panes. Saving keeps the line ends, the encoding and the mode, and never overwrites a change."""

import codecs
import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from covey.base.errors import FileError, LimitError
from covey.base.files import replace_file

MAX_DOCUMENT = 2 << 20
_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
ABSENT = "absent"


@dataclass(frozen=True)
class Document:
    """A text file's content, and the form in which the file has it."""

    text: str
    """The text, with plain line feeds. If the file mixes line ends, each carriage return stays in it."""
    version: str
    encoding: str = "utf-8"
    mark: bytes = b""
    crlf: bool = False


def load(path: str) -> Document:
    try:
        found = os.stat(path)
        if not stat.S_ISREG(found.st_mode):
            raise FileError(f"{path} is not a regular file.")
        if found.st_size > MAX_DOCUMENT:
            raise LimitError(f"{path} is over the limit of {MAX_DOCUMENT >> 20} MiB for a text file.")
        data = Path(path).read_bytes()
    except FileNotFoundError:
        return Document("", ABSENT)
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from error
    mark = next((mark for mark in _BYTE_ORDER_MARKS if data.startswith(mark)), b"")
    encoding = _BYTE_ORDER_MARKS.get(mark, "utf-8")
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        # Whatever its real encoding, each byte that is not edited is written back as it was.
        encoding = "latin-1"
        mark = b""
        text = data.decode(encoding)
    if "\0" in text:
        raise FileError(f"{path} is not a text file.")
    crlf = "\n" in text and text.count("\r\n") == text.count("\n")
    if crlf:
        text = text.replace("\r\n", "\n")
    return Document(text, hashlib.sha256(data).hexdigest(), encoding, mark, crlf)


def encoded(path: str, old: Document, text: str) -> bytes:
    """Return new text in the form that the file had."""
    try:
        return old.mark + (text.replace("\n", "\r\n") if old.crlf else text).encode(old.encoding)
    except UnicodeEncodeError as error:
        raise FileError(f"{path} is in {old.encoding}, which has no {error.object[error.start]!a}.") from error


def save(path: str, text: str, version: str) -> Document | None:
    """Write a file and return it as saved. Return None if it is no longer the version that was edited."""
    old = load(path)
    if old.version != version:
        return None
    data = encoded(path, old, text)
    if len(data) > MAX_DOCUMENT:
        raise LimitError(f"The text is over the editor's limit of {MAX_DOCUMENT >> 20} MiB.")
    if version != ABSENT and not os.access(path, os.W_OK):
        raise FileError(f"{path} is read-only.")
    try:
        replace_file(Path(path), data, 0o644)
    except OSError as error:
        raise FileError(f"{path} cannot be saved: {error.strerror}.") from error
    return Document(text, hashlib.sha256(data).hexdigest(), old.encoding, old.mark, old.crlf)
