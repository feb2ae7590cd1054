"""Gathering the news, and remembering when the person last had it."""

import asyncio
import json
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from covey.base.errors import StorageError
from covey.features.catching_up.summary import KINDS, Summary
from covey.features.catching_up.views import News
from covey.features.events.log import EventLog
from covey.features.usage.reports import Question, Reports
from covey.store.database import Database

FIRST_LOOK_SECONDS = 86400
COUNTING_SECONDS = 3
"""How long the news waits for its cost. The first count of a long history takes longer, and goes on afterwards."""
_LOOKED = "last looked"
_PAGE = 200


@dataclass
class CatchingUp:
    """Reads the stored events and the usage since the person's last look."""

    log: EventLog
    reports: Reports
    database: Database

    async def news(self, since: float | None = None) -> News:
        """Return what has happened since a moment. Without one it is since the last look, and this is the next."""
        last = self.log.last
        now = time.time()
        after = 0
        start = since
        if start is None:
            after, start = self.database.fact(_LOOKED) or (0, now - FIRST_LOOK_SECONDS)
        summary, is_whole = await self._summary(min(after, last), last, 0 if after else start)
        usage = None
        with suppress(TimeoutError, StorageError):
            usage = (await asyncio.wait_for(self.reports.report(Question("model", start)), COUNTING_SECONDS)).total
        if since is None:
            self.database.write_behind.add(partial(self.database.set_fact, _LOOKED, [last, now]))
        return News(since=start, until=now, is_whole=is_whole, usage=usage, **summary.sections())

    async def _summary(self, after: int, last: int, start: float) -> tuple[Summary, bool]:
        """Sum up the events between two ids, from a moment on, and say whether all of those are still kept."""
        summary = Summary()
        is_whole = True
        while after < last and (page := self.log.read(max(after, self.log.before_oldest()), _PAGE)):
            if page[0].id > after + 1 and json.loads(page[0].json)["time"] >= start:
                is_whole = False
            for stored in page:
                if stored.id <= last and any(kind in stored.json for kind in KINDS):
                    event = json.loads(stored.json)
                    if event["time"] >= start:
                        summary.add(event)
            after = page[-1].id
            await asyncio.sleep(0)
        return summary, is_whole
