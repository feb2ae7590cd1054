"""`digest`: a summary of what a member missed in its room."""

from typing import Annotated

from covey.access.policy.policy import Group
from covey.api.arguments import Args, not_over_mcp
from covey.api.linked_machines import LinkedMachines
from covey.api.redaction_kinds import PartlyMasked, Prose
from covey.api.tool import Call, Plan, Tool
from covey.base.durations import moment_in
from covey.base.errors import UsageError
from covey.base.ids import RoomName
from covey.base.redact import mask_prose
from covey.features.catching_up.catching_up import CatchingUp
from covey.features.catching_up.views import News
from covey.features.needs.listing import needs_for
from covey.features.needs.needs import Needs
from covey.features.needs.views import NeedView
from covey.features.rooms import mail_format
from covey.features.rooms.claims import Claims
from covey.features.rooms.mail import Mail
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import Message, MessageHistory, clipped
from covey.features.rooms.rooms import Rooms
from covey.features.rooms.roster import Roster
from covey.features.rooms.task_view import TaskView
from covey.features.rooms.tasks import Tasks
from covey.features.rooms.views import MessageView
from covey.features.usage.tools.usage import Since
from covey.features.worktrees.views import ConflictView, GitViews

_LOOKED_BACK = 200
_RECENT = 8
_LISTED = 10
_NEEDS = 30
_LENGTH = 240


class DigestArgs(Args):
    since: Annotated[Since | None, not_over_mcp("the owner's news from then, such as 8h; default the last look")] = None


class DigestResult(Prose, PartlyMasked):
    needs: list[NeedView]
    """For the owner, all that needs them."""
    news: News | None = None
    """For the owner, what has happened since they last looked."""
    room: RoomName
    unread: int
    unanswered: list[MessageView]
    """The messages to the caller with no later message from it to their sender."""
    recent: list[MessageView]
    blocked: list[str]
    claims: dict[str, list[str]]
    tasks: list[TaskView]
    """The caller's own tasks, then some that are open."""
    conflicts: list[ConflictView]
    """The conflicts between the workspace's worktrees, beginning with those of the caller's own."""
    breaks: list[str]
    """The names in each set of worktrees that merge cleanly and fail the check together."""
    worktree: str | None

    def plain(self) -> str:
        def lines(messages: list[MessageView]) -> list[str]:
            return [
                f"#{one.id} {mail_format.named(one.sender, one.role)} to {one.to}: {' '.join(one.text.split())}"
                for one in messages
            ]

        yours = f" (yours is {self.worktree})" if self.worktree else ""
        sections = {
            "To you, not answered": lines(self.unanswered),
            "Recent": lines(self.recent),
            "Blocked": self.blocked,
            f"Worktrees that would conflict{yours}": [one.line() for one in self.conflicts],
            "Worktrees that fail the check together": self.breaks,
            "Claims": [f"{handle}: {', '.join(paths)}" for handle, paths in self.claims.items()],
            "Tasks": [task.line() for task in self.tasks],
        }
        parts = ["\n  ".join([f"{title}:", *rows]) for title, rows in sections.items() if rows]
        needs = [need.line() for need in self.needs[:_NEEDS]]
        if len(self.needs) > _NEEDS:
            needs.append(f"…and {len(self.needs) - _NEEDS:,} more, which `needs` lists.")
        first = ["\n  ".join(["Needs you:", *needs])] if needs else []
        first += self.news.lines() if self.news else ()
        return "\n".join([*first, f"Room {self.room}. Unread in your inbox: {self.unread}.", *parts])

    def source(self) -> str | None:
        return f"the room {self.room}" if self.recent or self.unanswered or self.tasks else None


class Digest(Tool[DigestArgs, DigestResult]):
    name = "digest"
    description = "Summarise what you missed in your room. Changes nothing."
    group = Group.TALKING
    changes_nothing = True
    examples = ("digest", "digest --since 8h")
    known_as = ("summary", "catchup")

    rooms: Rooms
    membership: Membership
    roster: Roster
    history: MessageHistory
    mail: Mail
    tasks: Tasks
    claims: Claims
    git_views: GitViews
    needs: Needs
    linked: LinkedMachines
    catching_up: CatchingUp

    async def plan(self, call: Call, args: DigestArgs) -> Plan[DigestResult]:
        since = moment_in(args.since) if args.since else None
        if since is not None and not call.caller.is_owner:
            raise UsageError("Only the owner's digest has news since a time; `events` lists what you may see.")

        async def act() -> DigestResult:
            digest = self._digest(call)
            if call.caller.is_owner:
                digest.news = await self.catching_up.news(since)
            return digest

        return Plan("catch up on its room", act)

    def _digest(self, call: Call) -> DigestResult:
        self.membership.enrol(call)
        key = call.caller.key
        room = self.roster.room(call)
        others = self.roster.others(call.caller, room)
        handle = self.rooms.handle
        judgements = ((one, self.roster.judgement(one)) for one in others)
        blocked = [(one, judgement) for one, judgement in judgements if judgement and judgement.state == "blocked"]
        holders = set(self.claims.holders.values())
        seen = [one for one in self.history.page(room.id, _LOOKED_BACK) if one.is_open_to(key)]
        replied = {one.addressee_key: one.id for one in seen if one.sender_key == key}
        answered = {one.answers for one in seen if one.sender_key == key}
        to_me = (one for one in seen if one.addressee_key == key and one.id not in answered)
        unanswered = [one for one in to_me if one.id > replied.get(one.sender_key, 0)][-_LISTED:]
        tasks = [one for one in self.tasks.held_by(key) if one.room == room.id] + self.tasks.open(room.id, _LISTED)
        worktree, conflicts = self.git_views.conflicts_for(call)
        return DigestResult(
            needs=needs_for(call, self.needs, self.linked) if call.caller.is_owner else [],
            conflicts=conflicts[:_LISTED],
            breaks=self.git_views.breaks_for(call)[:_LISTED],
            worktree=worktree,
            room=room.name,
            unread=len(self.mail.unread(key)),
            unanswered=list(map(_short, unanswered)),
            recent=[_short(one) for one in seen[-_RECENT:] if one not in unanswered],
            blocked=[f"{handle(one.key)} ({judgement.reason})" for one, judgement in blocked],
            claims={handle(one.key): self.claims.of(one.key)[:_LISTED] for one in others if one.key in holders},
            tasks=list(map(TaskView.of, tasks[:_LISTED])),
        )


def _short(message: Message) -> MessageView:
    return MessageView.of(message).model_copy(update={"text": clipped(mask_prose(message.text), _LENGTH)})
