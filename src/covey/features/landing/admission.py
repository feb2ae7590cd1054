"""Letting the entries of one call into the queue, or answering at once what stands in their way."""

import asyncio
import time
from dataclasses import dataclass, replace

from covey.base.errors import BusyError, CoveyError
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
    will_read_files = earlier.progress.stage in ("handed over", "in a turn")
    return same_options and earlier.check == entry.check and (will_read_files or earlier.snapshot == entry.snapshot)


def _can_join(entry: Entry, found: MergePreview | Outcome) -> bool:
    """Whether the queue has anything to do for a request."""
    if isinstance(found, MergePreview):
        return True
    return (
        entry.options.remove if found.verdict == "nothing" else entry.options.hand_over and found.verdict in FOR_AGENTS
    )


@dataclass(frozen=True)
class _Look:
    """What was found in a worktree, and when the looking began."""

    found: MergePreview | Outcome
    began: float


@dataclass
class Admission:
    """A worktree has one entry. A repeated request shares it, and a different one takes its place."""

    entries: Entries
    preparer: Preparer
    queue: LandingQueue

    async def admit(self, requests: list[Entry], previews: dict[Entry, MergePreview], is_lead: bool) -> list[Entry]:
        """Return the entry that answers each request. `previews` has those that are fresh and ran the merge drivers.

        `is_lead` says that the owner has not seen the requests, which therefore displace nobody else's.
        """
        looks: dict[Entry, _Look] = {}

        async def look_at(entry: Entry) -> None:
            earlier = self._earlier(entry)
            if entry in looks and earlier and not earlier.ended and not (is_lead and self.anothers_entry(entry)):
                await self.queue.make_way(earlier, entry)
            preview = previews.pop(entry, None)
            began = entry.created if preview else time.time()
            found = await self.look(entry, preview)
            if is_lead and (other := self.anothers_entry(entry)):
                refusal = BusyError(f"{other.asker.name} has put {entry.name} in the queue, so nothing was changed.")
                found = outcomes.failed(refusal)
            looks[entry] = _Look(found, began)

        # All enter in one step, at a moment when the way is clear for each.
        while due := [entry for entry in requests if entry not in looks or not self._is_clear(entry, looks[entry])]:
            await asyncio.gather(*map(look_at, due))
        return [self._enter(entry, looks[entry].found) for entry in requests]

    async def look(self, entry: Entry, preview: MergePreview | None) -> MergePreview | Outcome:
        """Return an entry's obstacle, or else its preview."""
        try:
            preview = preview or await self.preparer.preview(entry, approved=True)
            return await self.preparer.obstacle(entry, preview) or preview
        except CoveyError as error:
            return outcomes.failed(error)

    def anothers_entry(self, entry: Entry) -> Entry | None:
        """Return the entry of another caller's that a request would take the place of."""
        earlier = self._earlier(entry)
        is_outstanding = earlier and (earlier.needs_person or not earlier.ended)
        return earlier if earlier and is_outstanding and earlier.asker.key != entry.asker.key else None

    def _earlier(self, entry: Entry) -> Entry | None:
        return None if entry.options.dry_run else self.entries.of(entry.worktree)

    def _is_clear(self, entry: Entry, look: _Look) -> bool:
        """Whether no other entry of the worktree has to make way, or has landed and made the look stale."""
        earlier = self._earlier(entry)
        if earlier is None:
            return True
        if earlier.ended:
            return earlier.ended <= look.began
        is_refused = isinstance(look.found, Outcome) and look.found.verdict == "failed"
        is_obstacle = is_refused or not (_can_join(entry, look.found) or earlier.progress.is_past_cancel)
        return is_obstacle or _asks_the_same(earlier, entry)

    def _enter(self, entry: Entry, found: MergePreview | Outcome) -> Entry:
        earlier = self._earlier(entry)
        if earlier and not earlier.ended and _asks_the_same(earlier, entry):
            return earlier
        if isinstance(found, MergePreview) or _can_join(entry, found):
            self.queue.add(entry, found)
            return entry
        is_news = earlier and earlier.outcome and earlier.outcome.verdict == "merged" and not earlier.is_told
        if earlier and is_news and found.verdict == "nothing":
            self.entries.mark_told(earlier)
            return earlier
        entry.answer_at_once(found)
        if earlier is None or (earlier.ended and (entry.asker.is_owner or not earlier.needs_person)):
            self.entries.add(entry)
        return entry
