"""Notices of harm that has come to Covey itself. Each is a card until the owner dismisses it, and is printed once."""

import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

from covey.access.approvals.cards import DISMISS, Card
from covey.access.approvals.queue import Approval, Approvals
from covey.access.identity.callers import Guest
from covey.base.errors import StorageError
from covey.home import NOTICES
from covey.store.database import Database

_SPEAKER = Guest("covey notices", "Covey")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Notice:
    """One notice's text, and how it stands."""

    text: str
    lasting: bool
    """Whether the notice is stored, so that later hosts and `doctor` give it too."""
    printed: bool = False


class Notices:
    """The notices that the owner has not dismissed, by subject."""

    def __init__(self, database: Database, approvals: Approvals) -> None:
        self._database = database
        self._approvals = approvals
        self._notices = {subject: Notice(**fields) for subject, fields in (database.fact(NOTICES) or {}).items()}
        self._cards: dict[str, Approval] = {}
        for subject in self._notices:
            self._show(subject)

    def give(self, subject: str, text: str, lasting: bool = True) -> None:
        """Tell the owner something, in place of any earlier notice on that subject."""
        log.warning("%s", text)
        self.withdraw(subject)
        self._notices[subject] = Notice(text, lasting)
        self._store()
        self._show(subject)

    def withdraw(self, subject: str) -> None:
        """Take back a notice that no longer holds."""
        if card := self._cards.get(subject):
            self._approvals.withdraw(card, "it no longer holds")
        self._forget(subject)

    def take_unprinted(self) -> list[str]:
        """Return the notices that no command of the owner's has printed yet. They count as printed from now on."""
        unprinted = {subject: notice for subject, notice in self._notices.items() if not notice.printed}
        if unprinted:
            self._notices |= {subject: replace(notice, printed=True) for subject, notice in unprinted.items()}
            self._store()
        return [notice.text for notice in unprinted.values()]

    def _show(self, subject: str) -> None:
        dismiss = replace(DISMISS, then=lambda: self._forget(subject))
        card = Card(_SPEAKER, subject, self._notices[subject].text, kind="notice", choices=(dismiss,))
        # The database may be the very thing that has come to harm. The log and the next command still have the notice.
        with suppress(StorageError):
            self._cards[subject] = self._approvals.ask(card, lasting=True)

    def _forget(self, subject: str) -> None:
        self._cards.pop(subject, None)
        if self._notices.pop(subject, None):
            self._store()

    def _store(self) -> None:
        lasting = {subject: asdict(notice) for subject, notice in self._notices.items() if notice.lasting}
        with suppress(StorageError):
            self._database.set_fact(NOTICES, lasting)
