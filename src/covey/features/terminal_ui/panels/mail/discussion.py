"""The part of a room's discussion that has been read from the host. Reading marks the person's mail as read."""

from dataclasses import dataclass, field

from covey.features.rooms.views import MessageView, RoomView
from covey.features.terminal_ui.ui import Ui

PAGE = 100
MOST_KEPT = 2000


@dataclass
class Discussion:
    """A stretch of posts with no gap, oldest first. Each change gives `posts` a new list."""

    ui: Ui
    room: str
    posts: list[MessageView] = field(default_factory=list)
    is_at_end: bool = True
    """Whether the stretch is the last, so that new posts join it."""

    async def read(self, limit: int = PAGE, **which: object) -> list[MessageView]:
        answer = await self.ui.call("room", action="read", name=self.room, limit=limit, **which)
        return [MessageView.model_validate(one | {"sender": one["from"]}) for one in answer["messages"]]

    async def show_latest(self) -> None:
        self.posts = await self.read()
        self.is_at_end = True

    async def show_around(self, post: int) -> None:
        earlier = await self.read(PAGE // 2, before=post)
        later = await self.read(after=post - 1)
        self.posts = earlier + later
        self.is_at_end = len(later) < PAGE

    async def add_earlier(self) -> None:
        first = self.posts[0].id
        earlier = await self.read(before=first)
        if self.posts and self.posts[0].id == first:
            self.is_at_end = self.is_at_end and len(earlier) + len(self.posts) <= MOST_KEPT
            self.posts = (earlier + self.posts)[:MOST_KEPT]

    async def add_later(self) -> None:
        last = self.posts[-1].id
        later = await self.read(after=last)
        if self.posts and self.posts[-1].id == last:
            self.posts = (self.posts + later)[-MOST_KEPT:]
            self.is_at_end = len(later) < PAGE

    async def catch_up(self, room: RoomView, is_followed: bool) -> None:
        """Drop what has been cleared, and add what is new. Whoever follows the end is taken past a flood."""
        self.posts = [one for one in self.posts if 0 < room.earliest <= one.id]
        if self.posts and self.is_at_end:
            await self.add_later()
            if self.is_at_end or not is_followed:
                return
        elif self.posts:
            return
        await self.show_latest()
