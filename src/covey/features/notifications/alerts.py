"""Notifications: one at a time for all that is outstanding, in the page if one is open, else on the desktop."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import BaseModel

from covey.access.approvals.cards import spelled_out
from covey.access.approvals.queue import Approvals
from covey.agents.detect.attention import Attention, AttentionMoment
from covey.api.audience import Audience, InView
from covey.api.lifecycle import HostUrl
from covey.api.page_commands import PageCommands, ShowNotice
from covey.base.ids import PaneId
from covey.base.redact import redact
from covey.base.signals import Signal, Throttle, background
from covey.features.needs.unseen import UnseenNeeds
from covey.features.needs.views import NeedView
from covey.features.notifications import desktop
from covey.features.notifications.command import NotificationCommand
from covey.features.notifications.events import Notice, Notification
from covey.store.settings_file import SettingsFile
from covey.workspace.pane import Pane
from covey.workspace.workspaces import Workspaces

# Several agents given one prompt finish within moments of each other, and a dialog that a hook answers only flashes.
MERGE_SECONDS = 0.75
News = AttentionMoment | Literal["conflict", "break"]
# The most pressing comes first.
_WORDS: dict[News, str] = {
    "needs_input": "needs you",
    "stopped": "stopped unexpectedly",
    "conflict": "would conflict",
    "break": "break together",
    "finished": "finished",
}


class Alert(BaseModel):
    """The one notification that stands for all that is outstanding."""

    id: int
    """A number that grows with each piece of news, which is when to chime. The text can change without that."""
    title: str
    body: str
    pane: PaneId | None
    """The pane that a click leads to."""


@dataclass(frozen=True)
class AlertItem:
    """One piece of news in an alert."""

    moment: News
    name: str
    pane: int | None
    detail: str
    title: str | None = None
    """The title of another machine's alert, which comes in its own words."""

    @property
    def line(self) -> str:
        return self.title or f"{self.name} {_WORDS[self.moment]}"


class Seating(Protocol):
    """The extension point through which round tables keep their turns from being news."""

    def seats(self, pane: int) -> bool:
        """Whether a pane is at a round table."""


class Alerts:
    """Gathers what needs the person into one alert, and withdraws each item once it has been seen."""

    def __init__(
        self,
        attention: Attention,
        approvals: Approvals,
        settings: SettingsFile,
        pages: PageCommands,
        workspaces: Workspaces,
        url: HostUrl,
        audience: Audience,
        seating: Seating,
        command: NotificationCommand,
        unseen: UnseenNeeds,
    ) -> None:
        self.changed: Signal[()] = Signal()
        self.in_view = audience.in_view
        self._seating = seating
        self._command = command
        self._attention = attention
        self._approvals = approvals
        self._settings = settings
        self._pages = pages
        self._workspaces = workspaces
        self._url = url
        self._on_desktop: asyncio.Task[None] | None = None
        self._waiting: dict[str, AlertItem] = {}
        self._shown: dict[str, AlertItem] = {}
        self._conflicts: set[str] = set()
        self._serial = self._own_serial = 0
        self._last_approval = 0
        self._merge = Throttle(self._publish)
        attention.happened.connect(self._on_attention)
        approvals.changed.connect(self._on_approvals_changed)
        audience.looked.connect(self._on_looked)
        unseen.expired.connect(self._on_expired)

    @property
    def current(self) -> Alert | None:
        return self._alert(list(self._shown.values()), self._serial)

    @property
    def own(self) -> Alert | None:
        """The alert without other machines' news, which two that are linked both ways would pass back and forth."""
        return self._alert([item for item in self._shown.values() if item.title is None], self._own_serial)

    def _alert(self, shown: list[AlertItem], serial: int) -> Alert | None:
        items = sorted(shown, key=lambda item: list(_WORDS).index(item.moment))
        if not items:
            return None
        lines = [item.line for item in items]
        title = lines[0] if len(items) == 1 else f"{len(items)} updates"
        body = self._detail(items[0]) if len(items) == 1 else "\n".join(lines)
        return Alert(id=serial, title=title, body=redact(body)[:300], pane=items[0].pane)

    def _detail(self, item: AlertItem) -> str:
        return item.detail or self._answer(item) or self._dialog_sentence(item.pane)

    def _answer(self, item: AlertItem) -> str | None:
        """Return a finished agent's answer. Without hooks, that is read a moment after the agent comes to rest."""
        return self._attention.answer_of(item.pane) if item.moment == "finished" and item.pane is not None else None

    def _dialog_sentence(self, pane: int | None) -> str:
        cards = (approval.card for approval in self._approvals.pending.values() if approval.card.kind == "permission")
        return next((card.sentence for card in cards if card.target and card.target.id == pane), "")

    def _on_attention(self, pane: Pane, moment: AttentionMoment | None) -> None:
        self._withdraw(f"pane {pane.id}")
        if moment and not self.in_view(pane.id) and not (moment == "finished" and self._seating.seats(pane.id)):
            self._raise(f"pane {pane.id}", AlertItem(moment, pane.handle, pane.id, ""))

    def _on_expired(self, need: NeedView) -> None:
        self.news(f"expired {need.pane}", AlertItem("needs_input", need.title, need.pane, need.detail))

    def relay(self, machine: str, alert: Alert | None) -> None:
        """Pass on another machine's alert. That machine has judged by its own settings that it is worth telling."""
        key = f"machine {machine}"
        self._withdraw(key)
        if alert:
            title = f"{machine}: {alert.title[:200]}"
            self._waiting[key] = AlertItem("needs_input", machine, alert.pane, alert.body[:1000], title)
            self._merge.ask(MERGE_SECONDS)

    def mail_held(self, pane: Pane, reason: str | None) -> None:
        self._withdraw(f"mail {pane.id}")
        if reason and not self.in_view(pane.id):
            item = AlertItem("needs_input", pane.handle, pane.id, f"Its mail is held: {reason}.")
            self._raise(f"mail {pane.id}", item)

    def news(self, key: str, item: AlertItem) -> None:
        """Tell once of something that the app shows on every view. The next alert drops it."""
        if not self.in_view(None):
            self._raise(f"news {key}", item)

    def conflicts(self, found: dict[str, AlertItem]) -> None:
        """Tell of each conflict once while it lasts, even one whose pane is in view, since no terminal shows it."""
        for key in self._conflicts - found.keys():
            self._withdraw(f"conflict {key}")
        for key in found.keys() - self._conflicts:
            self._raise(f"conflict {key}", found[key])
        self._conflicts = set(found)

    def _on_approvals_changed(self) -> None:
        pending = {f"approval {number}": one for number, one in self._approvals.pending.items()}
        for key in [key for key in self._waiting | self._shown if key.startswith("approval") and key not in pending]:
            self._withdraw(key)
        for key, approval in pending.items():
            if approval.id > self._last_approval:
                self._last_approval = approval.id
                caller = approval.card.caller
                # An agent's own dialog blocks its pane, which is told of already.
                if not self.in_view(None) and approval.card.kind != "permission":
                    pane = caller.pane.id if caller.pane else None
                    self._raise(key, AlertItem("needs_input", caller.name, pane, approval.card.sentence))

    def _on_looked(self, in_view: InView) -> None:
        """Withdraw what is now in view. A card is in view wherever in the app the person is."""
        for key, item in (self._waiting | self._shown).items():
            if self.in_view(None if key.startswith("approval") else item.pane):
                self._withdraw(key)

    def _raise(self, key: str, item: AlertItem) -> None:
        if getattr(self._settings.current.notifications, "conflict" if item.moment == "break" else item.moment):
            self._waiting[key] = item
            self._merge.ask(MERGE_SECONDS)

    def _withdraw(self, key: str) -> None:
        self._waiting.pop(key, None)
        if self._shown.pop(key, None):
            self.changed.emit()
            if not self._shown:
                self._clear_desktop()

    def _publish(self) -> None:
        if self._waiting:
            if any(item.title is None for item in self._waiting.values()):
                self._own_serial += 1
            for item in self._waiting.values():
                event = Notification(pane=item.pane, title=item.line, text=self._detail(item), reason=item.moment)
                self._command.announce(event)
            standing = {key: item for key, item in self._shown.items() if not key.startswith("news")}
            self._shown = standing | self._waiting
            self._waiting = {}
            self._serial += 1
            self.changed.emit()
            self._clear_desktop()
            if not self._pages.open_pages and (alert := self.current):
                self._on_desktop = self._tell_desktop(alert.title, alert.body, self._link)

    def _clear_desktop(self) -> None:
        if self._on_desktop:
            self._on_desktop.cancel()

    def _link(self) -> str:
        alert = self.current
        return f"{self._url}/#pane={alert.pane}" if alert and alert.pane else self._url

    async def has_desktop(self) -> bool:
        """Whether there is a program with which to show a notification on the desktop."""
        return await desktop.find_notifier(self._workspaces.latest_environment()) is not None

    def tell_owner(self, sender: str, text: str) -> None:
        """Give a passing notice in the open pages, or on the desktop if there is none."""
        self.show(ShowNotice(type="notice", text=spelled_out(redact(text)), sender=sender, pane=None))

    def show(self, notice: ShowNotice) -> None:
        """Give a notice of this machine's in every way that there is."""
        self._pages.sent.emit(notice)
        self.tell_outside_pages(notice)

    def tell_outside_pages(self, notice: ShowNotice) -> None:
        """Give a notice to the events and the person's command, and to the desktop if no page is open."""
        sender = notice.sender or "Covey"
        self._command.announce(Notice(pane=notice.pane, title=sender, text=notice.text))
        if not self._pages.open_pages:
            self._tell_desktop(sender, notice.text)

    def _tell_desktop(self, title: str, body: str, link: Callable[[], str] | None = None) -> asyncio.Task[None]:
        """Show a notification on the desktop, in the background."""
        # The desktop's address is in the environment of the command that the person ran last.
        return background(desktop.announce(title, body, self._workspaces.latest_environment(), link))
