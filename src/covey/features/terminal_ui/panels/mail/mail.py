"""The panel that shows a room's discussion, with the mail for the person and the mail that is held."""

import time
from bisect import bisect_left, bisect_right
from functools import partial

from covey.api.views import PaneView
from covey.base.text import counted, dated
from covey.features.needs.views import NeedView
from covey.features.panes.topics import PANES
from covey.features.rooms.mail_format import named
from covey.features.rooms.topics import ROOMS
from covey.features.rooms.views import MessageView, RoomView
from covey.features.terminal_ui.drawing.geometry import Rect
from covey.features.terminal_ui.drawing.text import ACCENT, BOLD, DIM, PLAIN, WARNING, Part, joined, line, paragraphs
from covey.features.terminal_ui.panels.full_screen.commands import Button, Command, add_buttons
from covey.features.terminal_ui.panels.full_screen.full_panel import PANE_KEY, FullPanel, problem_rows
from covey.features.terminal_ui.panels.full_screen.query_line import QueryLine
from covey.features.terminal_ui.panels.full_screen.rooms import choose_room, room_named, shown_room
from covey.features.terminal_ui.panels.full_screen.scroller import Block, Scroller, one_row, text_blocks
from covey.features.terminal_ui.panels.mail.discussion import PAGE, Discussion
from covey.features.terminal_ui.panels.mail.writing import handle_in, held_commands, write
from covey.features.terminal_ui.panels.panel import Sheet, Work
from covey.features.terminal_ui.panels.simple import PAGER_KEYS
from covey.features.terminal_ui.ui import Ui

MOST_HELD_ROWS = 3
WIDEST_TEXT = 120
_HINTS = [("↑↓", "choose a post"), ("PgUp PgDn", "scroll"), ("End", "latest"), ("Esc", "closes")]


def open_mail(ui: Ui, room: str | None = None, held_for: int | None = None) -> None:
    name = shown_room(ui, "mail", room)
    ui.close_all()
    ui.open(MailPanel(ui, name, held_for))


def open_mail_need(ui: Ui, need: NeedView) -> None:
    """Show the room that has the person's mail from a sender, or that of a pane whose mail is held."""
    pane = ui.topics.pane(need.pane)
    own = pane.room if pane else None
    if pane and pane.held and need.workspace is not None:
        open_mail(ui, own, pane.pane)
        return
    unread = [room for room in ui.topics[ROOMS] if room.for_owner]
    senders = (
        room.name for room in unread if room.name == own or any(one.handle == need.title for one in room.members)
    )
    open_mail(ui, next(senders, unread[0].name if unread else own))


def _summary(room: RoomView) -> str:
    return f"{room.for_owner} for you" if room.for_owner else counted(len(room.members), "member")


def _post_blocks(post: MessageView) -> list[Block]:
    when = dated(post.time).removeprefix(dated(time.time())[:11])
    if post.kind == "event":
        return text_blocks(f"{when} {post.text}", DIM, "")
    sender = "you" if post.role == "owner" else named(post.sender, post.role)
    reader = ("you", f"1;{WARNING}") if post.to == "owner" else (post.to, PLAIN)
    facts = [when, f"#{post.id}", f"answers #{post.answers}" if post.answers else ""]
    if post.kind != "message":
        facts.insert(0, post.kind)
    heading = one_row((sender, BOLD), (" → ", DIM), reader, (f"  {' · '.join(filter(None, facts))}", DIM))
    # The indent keeps a sender's text from passing for a heading.
    return [heading, *text_blocks(post.text, PLAIN, "  ")]


class MailPanel(FullPanel):
    """The view follows the end of the discussion until the person moves away from it."""

    action = "mail"

    def __init__(self, ui: Ui, room: str, held_for: int | None) -> None:
        super().__init__(ui)
        self._name = room
        self._held_for = held_for
        self._discussion = Discussion(ui, room)
        self._news = self.fetch(self._catch_up)
        self._query = QueryLine("Words, or a sender")
        self._found = self.fetch(lambda: self._discussion.read(search=self._query.text))
        self._only_mine = False
        self._scroller = Scroller()
        self._scroller.follows_end = True
        self._laid_out: tuple[list[MessageView] | None, bool] = None, False
        self._posts: list[MessageView] = []
        self._starts: list[int] = []
        self._selected: int | None = None
        """The id of the chosen post. None stands for the last."""
        shown = room_named(ui, room)
        self._unread = shown.for_owner if shown else 0
        """How many posts for the person were unread at first, until the oldest of them has been chosen."""

    async def _catch_up(self) -> bool:
        if room := room_named(self.ui, self._name):
            await self._discussion.catch_up(room, self._scroller.follows_end)
        return True

    @property
    def _is_searching(self) -> bool:
        return bool(self._query.text) and not self._query.is_open

    def _lay_out(self) -> None:
        """Lay out the posts if they have changed, and keep the place among them."""
        source = self._found.value if self._is_searching else self._discussion.posts
        if source is self._laid_out[0] and self._only_mine == self._laid_out[1]:
            return
        self._laid_out = source, self._only_mine
        at = self._post_at(self._scroller.index)
        kept = {self._posts[at].id: self._scroller.index - self._starts[at]} if self._posts else {}
        self._posts = [one for one in source or [] if not self._only_mine or one.to == "owner" or one.role == "owner"]
        self._starts = []
        blocks: list[Block] = []
        index = 0
        for post in self._posts:
            if post.id in kept:
                index = len(blocks) + kept[post.id]
            self._starts.append(len(blocks))
            blocks += _post_blocks(post)
        self._scroller.replace(blocks, index)

    def _post_at(self, block: int) -> int:
        return bisect_right(self._starts, block) - 1

    @property
    def _position(self) -> int:
        last = len(self._posts) - 1
        if self._selected is None:
            return last
        return min(last, bisect_left(self._posts, self._selected, key=lambda post: post.id))

    def _held(self) -> list[PaneView]:
        panes = (one for one in self.ui.topics[PANES] if one.held)
        here = [one for one in panes if one.room == self._name or one.pane == self._held_for]
        return sorted(here, key=lambda one: one.pane != self._held_for)

    def _has_earlier(self, room: RoomView | None) -> bool:
        posts = self._discussion.posts
        return bool(room and posts and posts[0].id > room.earliest) and not self._is_searching

    def draw_body(self, width: int, height: int) -> Sheet:
        room = room_named(self.ui, self._name)
        sheet = Sheet(f"{'Your mail' if self._only_mine else 'Mail'} in {self._name}", [], _HINTS)
        if room is None:
            sheet.rows = paragraphs("This room has been deleted or renamed. # shows the others.", width, DIM)
            return sheet
        if self._is_searching:
            self._found.get((self._query.text, room.earliest))
        elif self.ui.is_attentive:
            # Reading the posts marks them as read.
            self._news.get((room.earliest, room.latest))
        self._lay_out()
        self._draw_head(sheet, room, width)
        if not self._posts:
            sheet.rows += paragraphs(self._why_empty(), width, DIM)
        room_for_text = min(width - 2, WIDEST_TEXT)
        size = room_for_text, max(1, height - len(sheet.rows))
        if self._unread and self._posts:
            self._scroller.shown(*size)
            self._choose_unread()
        position = self._position
        for block, row in self._scroller.shown(*size):
            at = self._post_at(block)
            sheet.clicks.append((Rect(0, len(sheet.rows), width, 1), partial(self._click, self._posts[at].id)))
            gutter = line([("▌" if at == position else " ", ACCENT)], 2)
            sheet.rows.append(joined([gutter, row], [2, room_for_text]))
        return sheet

    def _choose_unread(self) -> None:
        if mine := [at for at, post in enumerate(self._posts) if post.to == "owner"][-self._unread :]:
            self._choose(mine[0])
            self._scroller.follows_end = self._scroller.is_at_end
        self._unread = 0

    def _draw_head(self, sheet: Sheet, room: RoomView, width: int) -> None:
        sheet.note = counted(len(room.members), "member")
        if self._is_searching and (found := self._found.value):
            sheet.note = f"the latest {PAGE} that match" if len(found) == PAGE else f"{len(found)} found"
        elif room.for_owner and self._news.is_current:
            sheet.note = f"{room.for_owner} unread out of view"
        elsewhere: list[Button] = [
            ([(f"◆ {one.for_owner} for you in {one.name}", WARNING)], partial(open_mail, self.ui, one.name))
            for one in self.ui.topics[ROOMS]
            if one.for_owner and one.name != room.name
        ]
        if elsewhere:
            add_buttons(sheet, width, elsewhere[1:], elsewhere[:1])
        for pane in self._held()[:MOST_HELD_ROWS]:
            if held := pane.held:
                parts: list[Part] = [(f" ! {counted(held.count, 'message')} held for {pane.handle}: ", WARNING)]
                sheet.rows.append(line([*parts, held.reason], width))
        self._query.add_to(sheet, width)
        sheet.rows += problem_rows((self._found if self._is_searching else self._news).problem, width)

    def _why_empty(self) -> str:
        if (self._found if self._is_searching else self._news).value is None:
            return "Reading…"
        if self._is_searching:
            return "Nothing matches. Try fewer words."
        return "None of these posts is to or from you." if self._only_mine else "Nothing has been said yet. w writes."

    def commands(self) -> list[Command]:
        ui = self.ui
        room = room_named(ui, self._name)
        rooms = Command("#", "Rooms", partial(choose_room, ui, _summary, partial(open_mail, ui)))
        if room is None:
            return [rooms]
        self._lay_out()
        post = self._posts[self._position] if self._posts else None
        commands = [one for at, pane in enumerate(self._held()) for one in held_commands(ui, pane, is_first=at == 0)]
        if post and self._is_searching:
            commands.append(Command("Enter", "Show in place", partial(self._show_in_place, post.id)))
        commands.append(Command("w", "Write", partial(write, ui, room, self._after_sending)))
        if post and post.kind != "event":
            commands.append(Command("r", "Reply", partial(write, ui, room, self._after_sending, post)))
        commands += [Command("/", "Search", self._query.open), rooms]
        commands.append(Command("m", "Show all" if self._only_mine else "Only mine", self._toggle_mine))
        if self._has_earlier(room):
            commands.append(Command("o", "Older", self._show_older))
        if post:
            commands.append(Command("", "Copy the post", partial(ui.copy, post.text)))
            if pane := next((one.pane for one in room.members if one.handle == handle_in(room, post.sender)), None):
                commands.append(Command(PANE_KEY, "Go to its sender", partial(ui.go_to_pane, pane)))
        return commands

    def _toggle_mine(self) -> None:
        self._only_mine = not self._only_mine
        self._follow_end()

    def _follow_end(self) -> None:
        self._selected = None
        self._scroller.follows_end = True

    def _after_sending(self) -> None:
        self._query.clear()
        self.ui.start(self._go_to_latest())

    async def _go_to_latest(self) -> None:
        if not (self._discussion.is_at_end or self._is_searching):
            await self._discussion.show_latest()
        self._follow_end()

    async def _show_in_place(self, post: int) -> None:
        await self._discussion.show_around(post)
        self._query.clear()
        self._only_mine = False
        self._lay_out()
        self._selected = post
        if self._posts:
            self._scroller.go_to(self._starts[self._position])
            self._scroller.scroll(-3)

    async def _show_older(self) -> None:
        first = self._discussion.posts[0].id if self._discussion.posts else 0
        await self._step_to(first, -1)

    async def _step_to(self, post: int, step: int) -> None:
        """Choose the post before or after one, and read more if that is the first or the last."""
        await self._read_more(
            step, is_at_edge=not self._posts or (self._posts[0 if step < 0 else -1].id - post) * step <= 0
        )
        if self._posts:
            find = bisect_left if step < 0 else bisect_right
            self._choose(find(self._posts, post, key=lambda one: one.id) + min(step, 0))

    async def _read_more(self, step: int, is_at_edge: bool) -> None:
        if not is_at_edge or self._is_searching or not self._discussion.posts:
            return
        if step < 0 and self._has_earlier(room_named(self.ui, self._name)):
            self._scroller.follows_end = False
            await self._discussion.add_earlier()
        elif step > 0 and not self._discussion.is_at_end:
            await self._discussion.add_later()
        self._lay_out()

    def _choose(self, position: int) -> None:
        if position >= len(self._posts) and self._discussion.is_at_end:
            self._follow_end()
            return
        position = max(0, min(position, len(self._posts) - 1))
        self._selected = self._posts[position].id
        end = self._starts[position + 1] if position + 1 < len(self._starts) else len(self._scroller.blocks)
        self._scroller.reveal(self._starts[position], end - 1)

    def _click(self, post: int) -> Work:
        if post == self._selected and self._is_searching:
            return self._show_in_place(post)
        self._selected = post
        return None

    def press(self, key: str) -> Work:
        was_searching = self._is_searching
        if not self._query.press(key):
            return super().press(key)
        if was_searching != self._is_searching:
            self._found.stop()
            self._found.value = None
            self._follow_end()
        return None

    def paste(self, text: str) -> None:
        self._query.paste(text)

    def move(self, key: str) -> Work:
        key = PAGER_KEYS.get(key, key)
        if key == "End":
            return self._go_to_latest()
        if key in ("PgUp", "PgDn"):
            return self.scroll(self._scroller.page * (-1 if key == "PgUp" else 1))
        if self._posts and key in ("Up", "Down"):
            return self._step_to(self._posts[self._position].id, -1 if key == "Up" else 1)
        if self._posts and key == "Home":
            self._choose(0)
        return None

    async def scroll(self, rows: int) -> None:
        scroller = self._scroller
        await self._read_more(rows, scroller.index == 0 if rows < 0 else scroller.is_at_end)
        scroller.scroll(rows)
        if scroller.is_at_end and self._discussion.is_at_end:
            self._follow_end()
        elif self._posts:
            self._selected = self._posts[self._post_at(scroller.index)].id
