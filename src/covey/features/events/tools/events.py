"""`events`: what has happened, a page at a time. The command goes on asking, and prints each page."""

from collections.abc import Callable
from functools import cache
from typing import Annotated

from pydantic import AfterValidator, Field

from covey.access.policy.policy import Group, Policy, Risk
from covey.api.arguments import ONE_OR_MANY, Args
from covey.api.feature import Features
from covey.api.redaction_kinds import Prose
from covey.api.results import Result
from covey.api.scope import WorkspaceResolver
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.signals import until
from covey.base.suggestions import did_you_mean
from covey.features.events.event import Event, EventView, event_line
from covey.features.events.log import EventLog, Stored
from covey.features.events.readers import ReaderGroups, in_workspace, is_workspace

# Reading this many holds the loop for about 2 ms.
PAGE = 200


def _is_of(kind: str, wanted: str) -> bool:
    return wanted in (kind, kind.partition(".")[0])


def _known_kind(wanted: str) -> str:
    if not any(_is_of(kind, wanted) for kind in Event.kinds):
        fact = f"There is no kind of event {wanted[:40]!r}"
        kinds = sorted(Event.kinds)
        families = [kind.partition(".")[0] for kind in kinds]
        raise ValueError(
            did_you_mean(fact, wanted, [*families, *kinds]) or f"{fact}; the kinds are {', '.join(kinds)}."
        )
    return wanted


class EventsArgs(Args):
    after: Annotated[int, Field(ge=0, lt=1 << 53, description="begin after the event with this id")] | None = None
    follow: Annotated[bool, Field(description="go on printing as things happen; with no --after, from now")] = False
    kind: Annotated[list[Annotated[str, AfterValidator(_known_kind)]], ONE_OR_MANY] = Field(
        default=[], max_length=50, description="only these kinds, such as turn.ended, or card for all of card.*"
    )
    all: Annotated[bool, Field(description="for an agent: every workspace, not just its own")] = False


class EventPage(Prose):
    """Some events, oldest first. The command prints only the events, one on each line."""

    events: list[EventView]
    last: int
    """The id to go on after."""
    more: bool
    """Whether to go on: later events are there already, or the call follows."""

    def plain(self) -> str:
        lines = [event_line(event.model_dump()) for event in self.events]
        return "\n".join([*lines, f"[`events --after {self.last}` goes on.]"])

    def source(self) -> str | None:
        return "other panes" if self.events else None


class ReadingBegun(Result):
    """A reading of the events that has been allowed."""

    after: int


class LaterPage(Call):
    """A call for a further page of one command, which the policy has let begin. No caller can make one by itself."""


class Events(Tool[EventsArgs, ReadingBegun]):
    name = "events"
    description = "Print what happens as JSON lines: states, turns, cards, mail, tasks, landings and pull requests."
    group = Group.READING
    over_mcp = False
    late_outcome = "dropped"
    examples = ("events --follow", "events --after 120 --follow", "events --kind turn.ended,card")
    known_as = ("subscribe", "watch", "stream")

    log: EventLog
    policy: Policy
    features: Features
    resolver: WorkspaceResolver
    groups: list[ReaderGroups]

    async def plan(self, call: Call, args: EventsArgs) -> Plan[ReadingBegun]:
        after = args.after
        if after is None:
            after = self.log.last if args.follow else self.log.before_oldest()
        self.log.check_kept(after)
        risk = Risk(elsewhere=args.all, harmless=isinstance(call, LaterPage))
        sentence = f"{'follow' if args.follow else 'read'} the events of {'every' if args.all else 'its'} workspace"
        return Plan(sentence, giving(lambda: ReadingBegun(after=after)), risk=risk)

    async def follow(self, call: Call, args: EventsArgs, result: ReadingBegun, seconds: float) -> EventPage:
        page = self._page(call, args, result.after)
        # A command that follows from now needs its place at once, in case the host goes.
        while args.follow and args.after is not None and not page.events and page.last == self.log.last:
            timeout = None if isinstance(call, LaterPage) else call.time_left(args)
            if not await self._await_event_after(page.last, timeout):
                break
            page = self._page(call, args, page.last)
        await self.log.synced(page.last)
        return page

    async def _await_event_after(self, last: int, timeout: float | None) -> bool:
        return await until(lambda: self.log.last > last, self.log.grew, timeout=timeout)

    def _page(self, call: Call, args: EventsArgs, after: int) -> EventPage:
        is_open = self._openness(call, args)
        stored = self.log.read(after, PAGE)
        events = [EventView.model_validate_json(one.json) for one in stored if is_open(one)]
        if args.kind:
            events = [one for one in events if any(_is_of(one.kind, wanted) for wanted in args.kind)]
        last = stored[-1].id if stored else after
        return EventPage(events=events, last=last, more=args.follow or last < self.log.last)

    def _openness(self, call: Call, args: EventsArgs) -> Callable[[Stored], bool]:
        """Return the test of what a caller may see now. A wait is long enough for its rights to change."""
        caller = call.caller
        if caller.acts_for_owner:
            return lambda _: True
        self.policy.check(caller, self.name, self.group, Risk())
        own = {caller.key, *(name for groups in self.groups for name in groups.groups_of(caller.key))}
        if (workspace := self.resolver.scope(call)) is not None:
            own.add(in_workspace(workspace))

        @cache
        def is_off(tool: str) -> bool:
            return tool not in self.features.governed or self.policy.decide(tool, self.features.governed[tool]) == "off"

        def is_open(event: Stored) -> bool:
            reaches = any(one in own or (args.all and is_workspace(one)) for one in event.readers)
            return reaches and not is_off(event.tool)

        return is_open
