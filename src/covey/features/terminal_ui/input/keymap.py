"""Which key runs which action, from the defaults and the person's settings."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from covey.base.errors import UsageError
from covey.base.suggestions import did_you_mean
from covey.features.terminal_ui.input.key_names import name_of
from covey.store.settings import UiSection
from covey.terminal.screen.keys import Key, parse_key

if TYPE_CHECKING:
    from covey.features.terminal_ui.ui import Ui

PREFIX = "prefix"
DEFAULT_PREFIX = "C-b"
# tmux keeps Ctrl+B for itself, and many of its users have moved that to Ctrl+A or Ctrl+Space.
PREFIX_IN_TMUX = "C-q"
_SAME_AS = {"m": "Enter", "i": "Tab", "[": "Escape"}


@dataclass(frozen=True)
class Action:
    """Something that the person can do by a key, or from the palette."""

    id: str
    """The name by which `[ui.keys]` rebinds it."""
    title: str
    run: Callable[["Ui"], Awaitable[object] | None]
    keys: tuple[str, ...] = ()
    """The default keys, such as `prefix z` or `M-a`."""
    hint: str = ""
    """What the hints after the prefix call it. Actions with one hint share a row, and those with none have none."""
    repeats: bool = False
    """Whether its key may be pressed again at once without the prefix."""


def _key(spelling: str) -> Key:
    try:
        return parse_key(spelling)
    except UsageError:
        raise UsageError(f"{spelling[:40]!r} is not a key; write one such as z, C-a, M-z or F5.") from None


def _command_key(spelling: str) -> Key:
    """Return a key that may work without the prefix, which ordinary typing must never hit."""
    key = _key(spelling)
    if key.ctrl and not key.alt and key.name in _SAME_AS:
        raise UsageError(f"Most terminals send {spelling} as {_SAME_AS[key.name]}; choose another key.")
    if not (key.ctrl or key.alt or (key.name[0] == "f" and key.name[1:].isdigit())):
        raise UsageError(
            f"{spelling!r} is needed for typing; add Ctrl or Alt, or for an action write `{PREFIX} {spelling}`."
        )
    return key


class Keymap:
    """The keys in force. A setting that cannot be used is left out, and `problems` says why."""

    def __init__(self, actions: Sequence[Action], settings: UiSection, in_tmux: bool) -> None:
        self.actions = {action.id: action for action in actions}
        self.problems: list[str] = []
        self.prefix = parse_key(PREFIX_IN_TMUX if in_tmux else DEFAULT_PREFIX)
        self.direct: dict[str, Action] = {}
        self.prefixed: dict[str, Action] = {}
        try:
            self.prefix = _command_key(settings.prefix) if settings.prefix else self.prefix
        except UsageError as error:
            self.problems.append(f"ui.prefix: {error}")
        self.prefix_label = name_of(self.prefix)
        for action in actions:
            self._bind(action, action.keys)
        # The person's keys come last, so that each takes the place of any default on that key.
        for name, keys in settings.keys.items():
            try:
                self._bind(self._named(name), [keys] if isinstance(keys, str) else keys)
            except UsageError as error:
                self.problems.append(f"ui.keys.{name}: {error}")

    def _named(self, name: str) -> Action:
        wanted = name.lower().replace("-", "_")
        if wanted in self.actions:
            return self.actions[wanted]
        fact = "There is no such action"
        raise UsageError(did_you_mean(fact, wanted, self.actions) or f"{fact}; the prefix and then ? lists them.")

    def _bind(self, action: Action, spellings: Sequence[str]) -> None:
        """Give an action these keys in place of those that it has, unless one of them cannot be used."""
        keys = [self._read(spelling.strip()) for spelling in spellings if spelling.strip()]
        for table in self.direct, self.prefixed:
            for name in [name for name, bound in table.items() if bound is action]:
                del table[name]
        for table, name in keys:
            table[name] = action

    def _read(self, spelling: str) -> tuple[dict[str, Action], str]:
        first, _, rest = spelling.partition(" ")
        if first.lower() == PREFIX and rest:
            return self.prefixed, name_of(_key(rest.strip()))
        return self.direct, name_of(_command_key(spelling))

    def labels(self, action: str) -> list[str]:
        direct = [name for name, bound in self.direct.items() if bound.id == action]
        return direct + [f"{self.prefix_label} {name}" for name, bound in self.prefixed.items() if bound.id == action]

    def label(self, action: str) -> str:
        """Return the first key of an action as the hints show it, or nothing if it has none."""
        return next(iter(self.labels(action)), "")

    def after_prefix_hints(self) -> list[tuple[str, str]]:
        keys_by_hint: dict[str, list[str]] = {}
        for action in self.actions.values():
            key = next((name for name, bound in self.prefixed.items() if bound is action), None)
            if key and action.hint:
                keys_by_hint.setdefault(action.hint, []).append(key)
        return [(_summary(keys), hint) for hint, keys in keys_by_hint.items()]


def _summary(keys: list[str]) -> str:
    if {key.rpartition("+")[2] for key in keys} == {"Left", "Right", "Up", "Down"}:
        return keys[0].removesuffix(keys[0].rpartition("+")[2]).replace("Ctrl+", "^") + "←→↑↓"
    return " ".join(keys) if len(keys) <= 2 else f"{keys[0]}-{keys[-1]}"
