"""Know a send that is tried again after a crash, when its sender gave no key for it."""

import asyncio
import hashlib
from contextlib import suppress
from functools import partial

from covey.base.errors import StorageError
from covey.base.signals import background
from covey.features.rooms.mail import PRESUMED_SECONDS
from covey.features.rooms.messages import Message
from covey.store.database import Database

_PREFIX = "unanswered "
# A sender that lost its host has tried again by then, and the same words after that are meant.
RETRY_SECONDS = 600.0


class RepeatedSends:
    """Gives a message a key made from its content, from when it is stored until its sender has been answered.

    A crash in between leaves the key in place, so the sender's next try is known for a repeat.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self._marked: set[str] = set()
        for (key,) in database.execute(f"SELECT once FROM messages WHERE once GLOB '{_PREFIX}*'"):
            asyncio.get_running_loop().call_later(RETRY_SECONDS, self.answering, key)

    def key_for(self, message: Message) -> str:
        content = repr((message.sender_key, message.addressee, message.answers, message.text))
        key = _PREFIX + hashlib.sha256(content.encode()).hexdigest()
        # This host answered that one, so the same words again are meant.
        self._unmark(key)
        return key

    def answering(self, key: str) -> None:
        self._marked.add(key)
        background(self._unmark_once_answered(key))

    async def _unmark_once_answered(self, key: str) -> None:
        # The answer waits for the disk too.
        with suppress(StorageError):
            await self._database.synced()
        await asyncio.sleep(PRESUMED_SECONDS)
        self._database.write_behind.add(partial(self._unmark, key))

    def _unmark(self, key: str) -> None:
        if key in self._marked:
            with self._database.batch():
                self._database.execute("UPDATE messages SET once = NULL WHERE once = ?", key)
            self._marked.remove(key)
