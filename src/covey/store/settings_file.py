"""`config.toml`: followed as it changes, and edited in place so that comments stay."""

import asyncio
import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from covey.base.errors import CoveyError, FileError, UsageError
from covey.base.files import replacement
from covey.base.retry import SHORTAGES
from covey.base.signals import Signal, Throttle
from covey.base.suggestions import nearest
from covey.base.text import alternatives
from covey.base.validation import choices_of, problem
from covey.store.settings import Settings
from covey.store.text_file import parse_toml, read_text

MAX_BYTES = 256 << 10
# Some editors empty a file or move it away before they write it, and that must not count as an edit.
BLANK_SECONDS = 0.5


class _InvalidSetting(Exception):
    """A key or a value that `config.toml` may not have."""

    def __init__(self, key: Sequence[str], fault: str, near: Sequence[str] = ()) -> None:
        ending = f"; did you mean {alternatives(near)}?" if near else "."
        super().__init__(f"{'.'.join(key)}: {fault}{ending}")
        self.key = key


def _keys(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield the dotted key of each setting and each table of settings."""
    for name, value in table.items():
        yield prefix + name
        if isinstance(value, dict):
            yield from _keys(value, f"{prefix}{name}.")


def _unknown_setting(key: Sequence[str]) -> _InvalidSetting:
    """Return the fault of a key that no setting has. It may be misspelt, or in the wrong table."""
    defaults = Settings().model_dump()
    keys = list(_keys(defaults))
    table = value_at(defaults, key[:-1])
    names = nearest(key[-1], table) if isinstance(table, dict) else []
    beside = [".".join([*key[:-1], name]) for name in names]
    names = nearest(key[-1], dict.fromkeys(one.rpartition(".")[2] for one in keys))
    elsewhere = [one for one in keys if one.rpartition(".")[2] in names]
    return _InvalidSetting(key, "there is no such setting", beside or elsewhere[:3])


def value_at(table: Any, key: Sequence[str]) -> Any:
    for name in key:
        table = table.get(name) if isinstance(table, dict) else None
    return table


def _line_of(text: str, key: Sequence[str]) -> int | None:
    """Return the line on which a key stands.

    No parser keeps positions. But only at the right place does changing the key's name change the key.
    """
    for found in re.finditer(rf"(?<![\w-]){re.escape(key[-1])}(?=[\"']?[ \t]*[=.\]])", text):
        with suppress(tomllib.TOMLDecodeError):
            changed = tomllib.loads(f"{text[: found.end()]}-here{text[found.end() :]}")
            if value_at(changed, [*key[:-1], f"{key[-1]}-here"]) is not None:
                return text.count("\n", 0, found.end()) + 1
    return _line_of(text, key[:-1]) if len(key) > 1 else None


class SettingsFile:
    """The settings in force, and the file that they come from."""

    def __init__(self, folder: str, tools: Collection[str], groups: Collection[str]) -> None:
        """Read the file. `tools` and `groups` are the names that a policy can be set for."""
        self.path = Path(folder, "config.toml")
        self.edited: Signal[bool] = Signal()
        """`written` has changed; with True, through Covey, which only the owner can do."""
        self.changed: Signal[()] = Signal()
        self.problem: str | None = None
        """Why the file cannot be read just now. The last settings that could be read stay."""
        self.checks: list[Callable[[Settings, Settings], None]] = []
        """Functions that are given the settings before and after a change through Covey, and may raise UsageError."""
        self._names = {"tool": tools, "group": groups}
        self._blank = Throttle(lambda: self.reload(settled=True))
        self._stamp = self._stat()
        self.written = self.read()
        self.current = self.written
        """What is in force: `written`, but for the GUARDED values that are held back."""

    def hold_back(self, values: Mapping[str, object]) -> None:
        """Put these values in force in place of those that are written at their dotted keys."""
        self.current = self.written.model_copy(deep=True)
        for key, value in values.items():
            *tables, name = key.split(".")
            setattr(reduce(getattr, tables, self.current), name, value)

    def written_at(self, keys: Collection[str]) -> dict[str, object]:
        """Return the values that are written at some dotted keys, as JSON has them."""
        written = self.written.model_dump(mode="json")
        return {key: value_at(written, key.split(".")) for key in keys}

    def read(self) -> Settings:
        return self._parsed(self._text())

    def value(self, key: str) -> object:
        """Return the value in force of a dotted key, which is None if it is unset."""
        *path, name = key.split(".")
        table = value_at(self.current.model_dump(), path)
        if not isinstance(table, dict) or name not in table:
            raise UsageError(str(_unknown_setting([*path, name])))
        return table[name]

    def refresh(self) -> None:
        """Read the file again if it has changed. Every call does this, so none gets ahead of an edit."""
        if self._stat() != self._stamp:
            self.reload()

    def reload(self, settled: bool = False) -> None:
        """Read the file again. Unless it is `settled`, an empty one gets a moment to be written."""
        # After a shortage, finding no settings where there were none is no edit in progress.
        settled |= self._stamp is None and self.written == Settings()
        self._stamp = self._stat()
        self._blank.cancel()
        try:
            text = self._text()
            if not text and not settled:
                self._blank.ask(BLANK_SECONDS)
            else:
                self._apply(self._parsed(text), by_owner=False)
        except CoveyError as error:
            if isinstance(error.__cause__, OSError) and error.__cause__.errno in SHORTAGES:
                # That passes with no change to the file, so the next call has to read it again.
                self._stamp = None
            if self.problem != str(error):
                self.problem = str(error)
                self.changed.emit()

    async def save(self, changes: Mapping[str, object], trusted: bool = True) -> None:
        """Change dotted keys in the file and at once. None removes one. Untrusted, it counts as an edit by hand."""
        while True:
            old = self._text()
            text, settings = self._edited(old, changes)
            for check in self.checks:
                check(self.written, settings)
            # Only the renaming is done on the loop, so that the news of it cannot pass for an edit by hand.
            with self._writing(), ExitStack() as stack:
                put_in_place = await asyncio.to_thread(stack.enter_context, replacement(self.path, text.encode()))
                if self._text() == old:
                    put_in_place()
                    break
        self._apply(settings, by_owner=trusted)

    def _edited(self, text: str, changes: Mapping[str, object]) -> tuple[str, Settings]:
        """Take up the file's present text, and return that text with some changes and the settings in it."""
        import tomlkit

        self._apply(self._parsed(text), by_owner=False)
        try:
            document = tomlkit.parse(text)
            for key, value in changes.items():
                if not isinstance(value_at(Settings().model_dump(), key.split(".")[:-1]), dict):
                    raise _unknown_setting(key.split("."))
                _put(document, key.split("."), value)
            text = tomlkit.dumps(document)
            if len(text.encode()) > MAX_BYTES:
                raise UsageError(f"That would take {self.path} over its limit of {MAX_BYTES >> 10} KiB.")
            return text, self._checked(tomllib.loads(text))
        except _InvalidSetting as fault:
            raise UsageError(str(fault)) from None
        except (tomlkit.exceptions.TOMLKitError, tomllib.TOMLDecodeError) as error:
            raise FileError(f"{self.path} cannot be changed from here ({error}); edit it by hand.") from error

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise FileError(f"{self.path} cannot be written: {error.strerror}.") from error

    def _apply(self, settings: Settings, by_owner: bool) -> None:
        if settings != self.written or self.problem:
            self.written = self.current = settings
            self.problem = None
            self.edited.emit(by_owner)
            self.changed.emit()

    def _stat(self) -> object:
        try:
            found = os.stat(self.path)
        except OSError as error:
            return error.errno
        return found.st_ino, found.st_size, found.st_ctime_ns

    def _text(self) -> str:
        try:
            return read_text(self.path, MAX_BYTES)
        except CoveyError as error:
            if isinstance(error.__cause__, FileNotFoundError):
                return ""
            raise

    def _parsed(self, text: str) -> Settings:
        try:
            return self._checked(parse_toml(text, self.path))
        except _InvalidSetting as fault:
            line = _line_of(text, fault.key)
            where = f"{self.path}, line {line}" if line else self.path
            raise FileError(f"{where}, at {fault}") from None

    def _checked(self, values: dict[str, Any]) -> Settings:
        try:
            settings = Settings.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            key = list(map(str, first["loc"]))
            if first["type"] == "extra_forbidden":
                raise _unknown_setting(key) from None
            near = nearest(str(first["input"]), choices_of(first))
            raise _InvalidSetting(key, problem(first), near) from None
        for kind, known in self._names.items():
            for name in getattr(settings.policy, f"{kind}s"):
                if name not in known:
                    raise _InvalidSetting(
                        ["policy", f"{kind}s", name], f"there is no such {kind}", nearest(name, known)
                    )
        return settings


def _put(table: Any, key: Sequence[str], value: object) -> None:
    if value is None:
        if value_at(table, key) is not None:
            del value_at(table, key[:-1])[key[-1]]
        return
    for name in key[:-1]:
        table = table.setdefault(name, {})
    table[key[-1]] = value
