"""One of an agent's settings files. An edit is parsed again, and refused unless it changed just what it should."""

import codecs
import importlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol, cast

from covey.agents.launch.connect.changes import KeyPath, SettingsChange, at
from covey.base.errors import FileError, LimitError
from covey.base.files import read_start, replace_file
from covey.base.hints import advised, use
from covey.base.ids import Sentence

MAX_BYTES = 64 << 20
_COMMENT_MARK = re.compile(r"#|/[/*]")

_BY_HAND = Sentence(use("covey connect", print=True), " shows what to add by hand")


class Syntax(Protocol):
    """The module that edits one syntax.

    `key` leads to a table or list that exists. Each function raises ValueError for text that it cannot handle.
    """

    def parse(self, text: str) -> Any: ...
    def has_comments(self, text: str) -> bool: ...
    def put(self, text: str, key: KeyPath, name: str | int, value: Any) -> str: ...
    def drop(self, text: str, key: KeyPath, name: str | int) -> str: ...


def syntax_of(path: Path) -> Syntax:
    return cast(Syntax, importlib.import_module(f"{__package__}.{path.suffix[1:].replace('jsonc', 'json')}_text"))


def _comparable(data: Any) -> Any:
    """Return data in a form in which NaN equals itself, and an empty table or list equals nothing."""
    if isinstance(data, dict):
        members = {key: _comparable(value) for key, value in data.items()}
        return {key: value for key, value in members.items() if value} or None
    if isinstance(data, list):
        return [_comparable(value) for value in data] or None
    return None if data is None else repr(data)


def _copied(data: Any) -> Any:
    """Return a copy that, unlike a deep copy, shares nothing between the places of a YAML alias."""
    if isinstance(data, dict):
        return {key: _copied(value) for key, value in data.items()}
    return list(map(_copied, data)) if isinstance(data, list) else data


def _put(syntax: Syntax, text: str, data: dict[str, Any], change: SettingsChange) -> str:
    key = change.key
    value = change.value
    if change.how == "append":
        key = (*key, len(at(data, key) or []))
    while at(data, key[:-1]) is None:
        value = [value] if isinstance(key[-1], int) else {key[-1]: value}
        key = key[:-1]
    text = syntax.put(text, key[:-1], key[-1], value)
    parent = at(data, key[:-1])
    if isinstance(parent, list):
        parent.append(_copied(value))
    else:
        parent[key[-1]] = _copied(value)
    return text


def _drop(syntax: Syntax, text: str, data: dict[str, Any], key: KeyPath) -> str:
    """Remove an entry from the text and the data. What that leaves empty goes too, unless it holds a comment."""
    text = syntax.drop(text, key[:-1], key[-1])
    del at(data, key[:-1])[key[-1]]
    while len(key) > 1 and not at(data, key[:-1]):
        key = key[:-1]
        del at(data, key[:-1])[key[-1]]
        holder = at(syntax.parse(text), key[:-1])
        # A TOML table may have had no header of its own.
        if isinstance(holder, dict) and key[-1] in holder:
            shorter = syntax.drop(text, key[:-1], key[-1])
            if _COMMENT_MARK.findall(shorter) != _COMMENT_MARK.findall(text):
                break
            text = shorter
    return text


def edited(syntax: Syntax, text: str, changes: Iterable[SettingsChange]) -> str:
    data = _copied(syntax.parse(text) or {})
    for change in changes:
        text = _drop(syntax, text, data, change.key) if change.how == "remove" else _put(syntax, text, data, change)
    if _comparable(syntax.parse(text)) != _comparable(data):
        raise ValueError("the edit would change something else")
    return text


class SettingsDocument:
    """A settings file as it was read. One that is not there reads as empty."""

    def __init__(self, path: Path, jsonc: bool = False) -> None:
        self.path = path
        self._syntax = syntax_of(path)
        content = self._read()
        kind = path.suffix[1:].upper()
        self._bom = content.startswith(codecs.BOM_UTF8)
        self._crlf = content.count(b"\r\n") == content.count(b"\n") > 0
        try:
            text = content.decode("utf-8-sig")
            self._text = text.replace("\r\n", "\n") if self._crlf else text
            data = self._syntax.parse(self._text)
        except UnicodeDecodeError:
            raise FileError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
        except (ValueError, RecursionError) as error:
            raise FileError(f"{path} is not valid {kind} ({error}); mend it first.") from None
        if not isinstance(data, dict | None):
            raise FileError(f"{path} does not hold a table of settings; mend it first.")
        self._commented = self._syntax.has_comments(self._text)
        if self._commented and kind == "JSON" and not jsonc:
            raise FileError(f"{path} has a comment or a trailing comma, which its agent cannot read; mend it first.")
        self.data: dict[str, Any] = data or {}

    def _read(self) -> bytes:
        try:
            content = read_start(self.path, MAX_BYTES + 1)
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise FileError(f"{self.path} cannot be read: {error.strerror}.") from error
        if len(content) > MAX_BYTES:
            raise LimitError(f"{self.path} is larger than {MAX_BYTES >> 20} MiB, which is the limit.")
        return content

    @property
    def plain(self) -> bool:
        """Whether the file has nothing that a program would lose by writing it afresh."""
        blank = self.path.exists() and not self._text.strip()
        return not (self._commented or self._bom or self._crlf or blank or self.path.is_symlink())

    def after(self, changes: Iterable[SettingsChange]) -> str:
        """Return the file's text with these changes, or raise if they cannot be saved."""
        if self.path.exists() and not (self.path.is_file() and os.access(self.path, os.W_OK)):
            raise FileError(advised(f"{self.path} cannot be written", _BY_HAND))
        try:
            return edited(self._syntax, self._text, changes)
        except (ValueError, LookupError, RecursionError) as error:
            raise FileError(advised(f"{self.path} cannot be edited safely ({error})", _BY_HAND)) from error

    def save(self, changes: Iterable[SettingsChange]) -> None:
        text = self.after(changes)
        try:
            if "".join(text.split()) in ("", "{}") and not self.path.is_symlink():
                self.path.unlink()
            else:
                text = text.replace("\n", "\r\n") if self._crlf else text
                replace_file(self.path, text.encode("utf-8-sig" if self._bom else "utf-8"))
        except OSError as error:
            raise FileError(f"{self.path} cannot be written: {error.strerror}.") from error
