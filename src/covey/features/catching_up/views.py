"""The news, as the person is given it."""

from collections.abc import Iterator

from pydantic import BaseModel

from covey.base.ids import PaneId, RoomName
from covey.base.text import counted, dated
from covey.features.usage.views import Figures


class Happening(BaseModel):
    """One thing that has finished, failed or landed."""

    time: float
    title: str
    detail: str
    pane: PaneId | None = None
    task: int | None = None
    room: RoomName | None = None

    def line(self) -> str:
        return f"{dated(self.time)} {self.title}{f': {self.detail}' if self.detail else ''}"


class Section(BaseModel):
    """The latest happenings of one kind, newest first."""

    count: int
    latest: list[Happening]


class News(BaseModel):
    """What has happened on one machine since a moment."""

    since: float
    until: float
    is_whole: bool
    """Whether all the events of that time are still kept."""
    finished: Section
    failed: Section
    landed: Section
    usage: Figures | None
    """What agents have used in that time. It is None while that is still being counted, or if it cannot be."""

    def cost_sentence(self) -> str:
        if self.usage is None:
            return "The cost has not been counted yet; `usage` gives it."
        spending = self.usage.spending()
        if not spending.tokens:
            return "No tokens were recorded."
        return f"Cost: {spending.cost_in_words()} for {counted(spending.tokens, 'token')}, estimated at list prices."

    def lines(self) -> Iterator[str]:
        sections = {"Failed": self.failed, "Landed": self.landed, "Finished": self.finished}
        is_quiet = not any(one.count for one in sections.values())
        yield f"Since {dated(self.since)}{', nothing has finished, failed or landed.' if is_quiet else ':'}"
        for title, section in sections.items():
            if section.count:
                yield f"  {title}:"
                yield from (f"    {one.line()}" for one in section.latest)
            if more := section.count - len(section.latest):
                yield f"    …and {more:,} more, which `events` lists."
        if not self.is_whole:
            yield "  The earliest events of that time are no longer kept."
        yield f"  {self.cost_sentence()}"
