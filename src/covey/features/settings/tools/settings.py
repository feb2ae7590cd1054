"""`settings`: show the settings, or change one."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.policy.config_guard import ConfigGuard
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool
from covey.base.ids import ApprovalId
from covey.store.settings import Settings
from covey.store.settings_file import SettingsFile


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
    key: Annotated[str, Field(description="such as app.theme", max_length=200)] | None = None
    value: str | None = None

    @model_validator(mode="after")
    def _key_with_value(self) -> Self:
        if (self.key is None) != (self.value is None):
            raise ValueError("Use `settings`, or `settings KEY VALUE`.")
        return self


class SettingsResult(ConfigResult):
    """The settings in force."""

    settings: Settings

    def plain(self) -> str:
        import tomlkit

        settings = tomlkit.dumps(self.settings.model_dump(exclude_none=True)).strip()
        return "\n".join([*(f"# {note}" for note in self.notes()), settings])


class ChangeSettings(Tool[SettingsArgs, SettingsResult]):
    name = "settings"
    description = "Show the settings, or change one in config.toml."
    group = Group.OWNER
    positional = ("key", "value")
    over_mcp = False
    examples = ("settings app.theme dark",)
    known_as = ("config", "set", "get", "preferences")

    settings: SettingsFile
    guard: ConfigGuard

    async def plan(self, call: Call, args: SettingsArgs) -> Plan[SettingsResult]:
        async def act() -> SettingsResult:
            if args.key is not None and args.value is not None:
                await self.settings.save({args.key: _as_toml_value(args.value)})
            waiting = self.guard.waiting_id
            return SettingsResult(settings=self.settings.current, problem=self.settings.problem, waiting=waiting)

        sentence = f"set {args.key} to {args.value}" if args.key else "show the settings"
        return Plan(sentence, act, risk=Risk(reads=not args.key))


def _as_toml_value(word: str) -> object:
    """Return `true` and `14` as TOML reads them, and anything else as text."""
    import tomlkit

    try:
        return tomlkit.value(word).unwrap()
    except tomlkit.exceptions.TOMLKitError:
        return word
