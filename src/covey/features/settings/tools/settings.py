"""`settings`: show the settings, or change one."""

import json
from collections.abc import Mapping
from functools import reduce
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from covey.access.policy.config_guard import ConfigGuard
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.ids import ApprovalId
from covey.store.settings import Settings
from covey.store.settings_file import SettingsFile, value_at


class ConfigResult(Result):
    """A result that also says whether all of config.toml is in force."""

    problem: str | None
    """Why config.toml cannot be read."""
    waiting: ApprovalId | None
    """The approval for an edit that is not in force yet."""

    def notes(self) -> list[str]:
        notes = []
        if self.problem:
            notes.append(f"Every agent's request is refused until this is mended: {self.problem}")
        if self.waiting:
            notes.append(f"Part of config.toml is not in force until you confirm it: see approval {self.waiting}.")
        return notes


class SettingsArgs(Args):
    key: Annotated[str, Field(description="such as app.theme; default all of them", max_length=200)] | None = None
    value: Annotated[str, Field(description="text, a number, true or false; with none, it is shown")] | None = None

    @model_validator(mode="after")
    def _key_with_value(self) -> Self:
        if self.key is None and self.value is not None:
            raise ValueError("`settings` needs a key for that value.")
        return self


class SettingsResult(ConfigResult):
    """The settings in force."""

    settings: Settings
    shown: str | None = Field(default=None, exclude=True)
    """The plain answer, if that is about one key."""

    def plain(self) -> str:
        shown = self.shown or _as_toml(self.settings.model_dump())
        return "\n".join([*(f"# {note}" for note in self.notes()), shown])


class ChangeSettings(Tool[SettingsArgs, SettingsResult]):
    name = "settings"
    description = "Show the settings or one of them, or change one in config.toml."
    group = Group.OWNER
    positional = ("key", "value")
    over_mcp = False
    examples = ("settings app.theme dark", "settings notifications  # show these")
    known_as = ("config", "set", "get", "preferences")

    settings: SettingsFile
    guard: ConfigGuard

    async def plan(self, call: Call, args: SettingsArgs) -> Plan[SettingsResult]:
        async def act() -> SettingsResult:
            shown = None
            if args.key is not None and args.value is not None:
                shown = await self._change(args.key, args.value)
            elif args.key is not None:
                shown = _line(args.key, self.settings.value(args.key))
            waiting = self.guard.waiting_id
            return SettingsResult(
                settings=self.settings.current, problem=self.settings.problem, waiting=waiting, shown=shown
            )

        sentence = f"set {args.key} to {args.value}" if args.value is not None else "show the settings"
        return Plan(sentence, act, risk=Risk(reads=args.value is None))

    async def _change(self, key: str, word: str) -> str:
        """Change one setting, and return the line that tells of that."""
        before = value_at(self.settings.written.model_dump(), key.split("."))
        await self.settings.save({key: _as_toml_value(word)})
        after = value_at(self.settings.written.model_dump(), key.split("."))
        if isinstance(after, dict):
            return _line(key, after)
        was = "as it was" if before == after else f"was {'unset' if before is None else json.dumps(before)}"
        return f"{_line(key, after)}  # {was}"


def _as_toml(table: Mapping[str, object]) -> str:
    import tomlkit

    def without_unset(value: object) -> Any:
        if not isinstance(value, Mapping):
            return value
        return {name: without_unset(one) for name, one in value.items() if one is not None}

    return tomlkit.dumps(without_unset(table)).strip()


def _line(key: str, value: object) -> str:
    """Return one setting, or one table of them, as config.toml would have it."""
    if isinstance(value, dict):
        return _as_toml(reduce(lambda inner, name: {name: inner}, reversed(key.split(".")), value))
    return f"# {key} is unset" if value is None else f"{key} = {json.dumps(value, ensure_ascii=False)}"


def _as_toml_value(word: str) -> object:
    """Return `true` and `14` as TOML reads them, and anything else as text."""
    import tomlkit

    try:
        return tomlkit.value(word).unwrap()
    except tomlkit.exceptions.TOMLKitError:
        return word
