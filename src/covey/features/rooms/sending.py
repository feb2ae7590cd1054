"""Send a caller's message: once however often it is tried, and within the limit on messages to all."""

from collections.abc import Collection
from dataclasses import dataclass

from covey.features.rooms.mail import Mail
from covey.features.rooms.messages import Message, MessageHistory
from covey.features.rooms.repeated_sends import RepeatedSends
from covey.features.rooms.wake_limits import WakeLimits


@dataclass
class MessageSender:
    """Stores the messages of `message` and `room post`."""

    history: MessageHistory
    mail: Mail
    repeated_sends: RepeatedSends
    wake_limits: WakeLimits

    def send(self, message: Message, readers: Collection[str], rooms: Collection[int], limited: bool = False) -> int:
        """Store a message, unless an earlier try did, and return its id. A `limited` one counts as a message to all."""
        has_key = message.once is not None
        message.once = message.once or self.repeated_sends.key_for(message)
        stored = self.history.earlier_try(message)
        if stored is None:
            if limited:
                self.wake_limits.check_rate(message.sender_key, "messages to all")
                self.wake_limits.count(message.sender_key, "messages to all")
            stored = self.mail.send(message, readers, rooms)
        if not has_key:
            self.repeated_sends.answering(message.once)
        if message.role == "owner":
            for reader in readers:
                self.wake_limits.end_chain(reader)
        return stored.id
