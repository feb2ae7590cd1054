"""The person's unread mail, and mail that an agent cannot be told of, as needs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from covey.access.identity.callers import OWNER, pane_of_key
from covey.agents.detect.watchers import Watchers
from covey.api.topics import AnySignal
from covey.features.needs.needs import NeedSource
from covey.features.needs.views import NeedView, detail_line
from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import COVEY, MessageHistory
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.waking import Waker


@dataclass
class MailNeeds(NeedSource):
    """Lists each sender of unread mail once, with the oldest message."""

    mail: Mail
    rooms: Rooms
    history: MessageHistory
    waker: Waker
    watchers: Watchers

    def need_changes(self) -> list[AnySignal]:
        return [self.mail.changed, self.waker.changed]

    def needs(self) -> Iterator[NeedView]:
        unread = self.mail.unread(OWNER.key)
        counts = Counter(one.sender_key for one in unread.values() if one.sender_key not in (OWNER.key, COVEY.key))
        for number, one in unread.items():
            if count := counts.pop(one.sender_key, 0):
                message = self.history.get(number)
                room = self.rooms.room_of(one.sender_key)
                more = f"({count:,} messages) " if count > 1 else ""
                yield NeedView(
                    id=f"mail-{number}",
                    kind="mail",
                    title=message.sender,
                    detail=detail_line(more + message.text),
                    since=message.created,
                    pane=pane_of_key(one.sender_key),
                    room=room.name if room else None,
                )
        for pane in self.waker.stuck_panes():
            # A blocked pane is listed already, and its mail goes once it is answered.
            if not pane.closed and (held := self.waker.held(pane)) and self.watchers[pane].judgement.state != "blocked":
                yield NeedView(
                    id=f"held-{pane.id}",
                    kind="mail",
                    title=pane.handle,
                    detail=detail_line(f"Its mail is held: {held.reason}."),
                    since=held.since,
                    pane=pane.id,
                    workspace=pane.record.workspace,
                )
