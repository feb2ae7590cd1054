"""Hold back whatever in an edit to `config.toml` gives more power, since an agent can edit that file too.

The rest of the edit applies at once. What was last confirmed is in the database, and so an edit gains nothing from
being made while no host runs.
"""

import json
from collections.abc import Collection, Mapping
from functools import partial

from covey.access.approvals.cards import Card, Choice
from covey.access.approvals.queue import Approval, Approvals
from covey.access.identity.callers import Guest
from covey.access.policy.rules import Group, Powers, group_key, looser, powers_of, tool_key
from covey.store.database import Database
from covey.store.settings import GUARDED
from covey.store.settings_file import SettingsFile

FILE = Guest("config.toml", "config.toml")
_FACT = "confirmed settings"


class ConfigGuard:
    """The settings in force, with the card for any edit that would give more power."""

    def __init__(
        self,
        settings: SettingsFile,
        database: Database,
        approvals: Approvals,
        governed: Mapping[str, Group],
        changing_nothing: Collection[str],
    ) -> None:
        self._settings = settings
        self._database = database
        self._approvals = approvals
        self._powers_of = partial(powers_of, governed=governed, changing_nothing=changing_nothing)
        self.waiting: Approval | None = None
        kept = database.fact(_FACT) or {"powers": {}, "guarded": {}}
        wanted, guarded = self._wanted()
        # A tool that an upgrade brought starts no looser than its group was.
        inherited = {tool_key(tool): kept["powers"].get(group_key(group)) for tool, group in governed.items()}
        self.powers: Powers = {key: kept["powers"].get(key, inherited.get(key) or wanted[key]) for key in wanted}
        """The policy that is in force."""
        # Nor has anyone confirmed a setting that an upgrade brought.
        confirmed = GUARDED | kept["guarded"] if kept["guarded"] else guarded
        self._guarded: dict[str, object] = {key: confirmed[key] for key in guarded}
        self._kept = kept
        settings.edited.connect(self._edited)
        self._edited(by_owner=False)

    @property
    def waiting_id(self) -> int | None:
        """The id of the card for an edit that is not in force yet."""
        return self.waiting.id if self.waiting else None

    def _wanted(self) -> tuple[Powers, dict[str, object]]:
        return self._powers_of(self._settings.written.policy), self._settings.written_at(GUARDED)

    def _edited(self, by_owner: bool) -> None:
        powers, guarded = self._wanted()
        # While an edit waits, the file is not all the owner's, and a change of theirs must not confirm the rest.
        if by_owner and not self.waiting:
            self._enforce(powers, guarded)
            return
        held = {key: self.powers[key] for key in looser(powers, self.powers)}
        held_back = {key: old for key, old in self._guarded.items() if guarded[key] not in (None, GUARDED[key], old)}
        self._enforce(powers | held, guarded | held_back)
        self._ask(powers, guarded)

    def _enforce(self, powers: Powers, guarded: dict[str, object]) -> None:
        self.powers = powers
        self._guarded = guarded
        self._settings.hold_back(guarded)
        self._database.write_behind.add(self._store)

    def _store(self) -> None:
        kept = {"powers": self.powers, "guarded": self._guarded}
        if kept != self._kept:
            self._database.set_fact(_FACT, kept)
            self._kept = kept

    def _ask(self, powers: Powers, guarded: dict[str, object]) -> None:
        def apply() -> None:
            self.waiting = None
            self._enforce(powers, guarded)
            self._settings.changed.emit()

        old = self.powers | self._guarded
        changed = {key: value for key, value in (powers | guarded).items() if value != old[key]}
        card = Card(
            FILE,
            "settings",
            "An edit to config.toml gives agents more power.",
            "\n".join(f"-{_line(key, old[key])}\n+{_line(key, value)}" for key, value in changed.items()),
            "Any program can edit that file. Apply this only if you made the edit.",
            kind="settings",
            diff=True,
            choices=(
                Choice("deny", "Undo the edit", "denied", saves=self._undo),
                Choice("allow", "Apply", "allowed", then=apply),
            ),
        )
        if self.waiting and (not changed or self.waiting.card != card):
            self._approvals.withdraw(self.waiting, "config.toml has changed again")
            self.waiting = None
        if changed:
            self.waiting = self._approvals.ask(card, lasting=True)
            # The same words may now stand for a file that differs elsewhere.
            self.waiting.card = card

    async def _undo(self) -> None:
        """Write back what is in force. The widest key goes first, as it may be all that the edit changed."""
        section = self._settings.read().policy.model_copy(deep=True)
        changes: dict[str, object] = {}
        while keys := looser(self._powers_of(section), self.powers):
            widest = keys[0]
            if widest in changes:
                break
            *table, name = widest.split(".")[1:]
            values = getattr(section, table[0]) if table else vars(section)
            values[name] = changes[widest] = self.powers[widest]
            if values[name] == "nearby":
                del values[name]
                changes[widest] = None
        guarded = self._wanted()[1]
        changes |= {key: old for key, old in self._guarded.items() if guarded[key] != old}
        waiting = self.waiting
        self.waiting = None
        try:
            await self._settings.save(changes, trusted=False)
        except BaseException:
            self.waiting = self.waiting or waiting
            raise


def _line(key: str, value: object) -> str:
    if value == "nearby" and key not in GUARDED:
        return f"{key} = (allowed within the caller's workspace)"
    return f"{key} = {'(not set)' if value is None else json.dumps(value, ensure_ascii=False)}"
