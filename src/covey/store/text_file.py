"""Reading the files that people write for Covey, with errors that name the file, the cause and the remedy."""

import tomllib
from pathlib import Path
from typing import Any

from covey.base.errors import CoveyError, FileError
from covey.base.files import read_start

MAX_BYTES = 1 << 20
"""The limit for a file that has none of its own."""


def read_text(path: str | Path, limit: int = MAX_BYTES) -> str:
    """Return a file's text, which must be UTF-8 with LF or CRLF line ends. A byte order mark is dropped."""
    try:
        data = read_start(path, limit + 1)
    except OSError as error:
        raise FileError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > limit:
        raise FileError(f"{path} is larger than {limit >> 10:,} KiB, which is the limit.")
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error.object.count(b"\n", 0, error.start) + 1) from error
    # UTF-16 without a byte order mark decodes as UTF-8, with a NUL beside every letter.
    if (position := text.find("\0")) >= 0:
        raise _not_utf8(path, text.count("\n", 0, position) + 1)
    if "\r" in text.rstrip() and "\n" not in text:
        raise FileError(f"{path}, line 1: it ends with CR alone; save it with LF or CRLF at the ends of lines.")
    return text


def parse_toml(text: str, path: str | Path) -> dict[str, Any]:
    """Return the values in the text of a TOML file. The path is for the error."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise FileError(f"{path} is not valid TOML: its values are nested too deeply.") from None
    except ValueError as error:
        problem = str(error).replace("end of document", f"the end of line {len(text.splitlines())}")
        raise FileError(f"{path} is not valid TOML: {problem}.") from None


def read_toml(path: str | Path, limit: int = MAX_BYTES) -> dict[str, Any]:
    """Return the values in a TOML file."""
    return parse_toml(read_text(path, limit), path)


def _not_utf8(path: str | Path, line: int) -> CoveyError:
    return FileError(f"{path}, line {line}: it is not UTF-8 text; save it as UTF-8.")
