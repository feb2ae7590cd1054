"""Letting the entries of one call into the queue, or answering at once what stands in their way."""

import asyncio
import time
from dataclasses import dataclass, replace

from covey.base.errors import CoveyError
from covey.features.landing import outcomes
from covey.features.landing.entries import Entries
from covey.features.landing.entry import Entry, Outcome
from covey.features.landing.hand_over import FOR_AGENTS
from covey.features.landing.merge_preview import MergePreview
from covey.features.landing.preparer import Preparer
from covey.features.landing.queue import LandingQueue


def _asks_the_same(earlier: Entry, entry: Entry) -> bool:
    """Whether a request only repeats one that is in the queue."""
    same_options = replace(earlier.options, check=None) == replace(entry.options, check=None)
    same_files = earlier.snapshot == entry.snapshot or earlier.work is None
    return same_options and earlier.check == entry.check and same_files


def _can_join(entry: Entry, found: MergePreview | Outcome) -> bool:
    return isinstance(found, MergePreview) or (entry.options.hand_over and found.verdict in FOR_AGENTS)


@dataclass
class Admission:
    """A worktree has one entry. A repeated request shares it, and a different one takes its place."""

    entries: Entries
    preparer: Preparer
    queue: LandingQueue

    async def admit(self, requests: list[Entry], previews: dict[Entry, MergePreview]) -> list[Entry]:
        """Return the entry that answers each request. `previews` has those that are fresh and ran the merge drivers."""
        found = await asyncio.gather(*(self._make_way(entry, previews.pop(entry, None)) for entry in requests))
        return [self._enter(entry, one) for entry, one in zip(requests, found, strict=True)]

    async def look(self, entry: Entry, preview: MergePreview | None) -> MergePreview | Outcome:
        """Return an entry's obstacle, or else its preview."""
        try:
            preview = preview or await self.preparer.preview(entry, approved=True)
            return await self.preparer.obstacle(entry, preview) or preview
        except CoveyError as error:
            return outcomes.failed(error)

    def _earlier(self, entry: Entry) -> Entry | None:
        return None if entry.options.dry_run else self.entries.of(entry.worktree)

    async def _make_way(self, entry: Entry, preview: MergePreview | None) -> MergePreview | Outcome:
        """Look at a worktree, once no other entry of it can land and make that look stale."""
        while True:
            began = entry.created if preview else time.time()
            found = await self.look(entry, preview)
            preview = None
            earlier = self._earlier(entry)
            if earlier is None or (earlier.ended and earlier.ended < began):
                return found
            if not earlier.ended:
                if _asks_the_same(earlier, entry) or not (_can_join(entry, found) or earlier.progress.is_past_cancel):
                    return found
                await self.queue.make_way(earlier)

    def _enter(self, entry: Entry, found: MergePreview | Outcome) -> Entry:
        earlier = self._earlier(entry)
        is_queued = earlier is not None and not earlier.ended
        if earlier and is_queued and (_asks_the_same(earlier, entry) or _can_join(entry, found)):
            return earlier
        if isinstance(found, MergePreview) or _can_join(entry, found):
            self.queue.add(entry, found)
            return entry
        is_news = earlier and earlier.outcome and earlier.outcome.verdict == "merged" and not earlier.is_told
        if earlier and is_news and found.verdict == "nothing":
            self.entries.mark_told(earlier)
            return earlier
        entry.answer_at_once(found)
        if not is_queued:
            self.entries.add(entry)
        return entry
