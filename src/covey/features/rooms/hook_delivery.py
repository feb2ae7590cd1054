"""What reaches an agent through its hooks, with no typing: its introduction, its mail, and others' claims."""

import time
from dataclasses import dataclass

from covey.access.identity.callers import in_pane
from covey.access.policy.policy import Policy
from covey.access.policy.rules import Group
from covey.agents.hooks.requests import ContextRequest, PreEdit
from covey.agents.json_access import Record
from covey.api.hook_extension import HookExtension
from covey.base.files import real_paths
from covey.base.redact import count_masks, mask_prose, replaced_sentence
from covey.features.rooms import mail_format
from covey.features.rooms.claims import Claims
from covey.features.rooms.mail import HandOver, Mail
from covey.features.rooms.rooms import Member, Rooms
from covey.features.rooms.waking import NOTICE, Waker
from covey.workspace.pane import Pane

# Agents cut what a hook adds, or move it to a file, at about 10,000 characters.
HOOK_CHARACTERS = 7000


@dataclass
class HookDelivery(HookExtension):
    """Answers an agent's hooks with its introduction, its mail and warnings of claims."""

    rooms: Rooms
    mail: Mail
    claims: Claims
    waker: Waker
    policy: Policy

    def heard(self, pane: Pane) -> None:
        self._member(pane)

    async def until_wake(self, pane: Pane) -> bool:
        return await self.waker.listen(pane)

    def wake_text(self, pane: Pane) -> tuple[str, HandOver | None]:
        text, hand_over = self._letters(self._member(pane))
        return text or NOTICE, hand_over

    def _may_deliver(self) -> bool:
        return self.policy.allows("inbox", Group.TALKING)

    def _member(self, pane: Pane) -> Member:
        """Return a pane's member, and count the hook as its activity."""
        member = self.rooms.members[in_pane(pane).key]
        member.active = time.time()
        return member

    async def edit(self, pane: Pane, request: PreEdit) -> Record | None:
        key = self._member(pane).key
        paths = await real_paths([path for path in request.paths if "\0" not in path], pane.record.cwd)
        warning = self.claims.warning(key, paths)
        return request.refuse(warning) if warning else None

    def context(self, pane: Pane, request: ContextRequest) -> tuple[Record | None, HandOver | None]:
        member = self._member(pane)
        mail, hand_over = self._letters(member)
        introduction = self._introduction(pane, member) if self._may_deliver() else None
        text = "\n\n".join(filter(None, [introduction, mail]))
        return request.add(text) if text else None, hand_over

    def _letters(self, member: Member) -> tuple[str | None, HandOver | None]:
        """Take the mail that fits a hook's answer, and return it as text."""
        if not self._may_deliver():
            return None, None
        if hand_over := self.mail.take(member.key, HOOK_CHARACTERS, at_least_one=False):
            text, replaced = count_masks(mask_prose(mail_format.letters(hand_over.letters, hand_over.more)))
            return mail_format.delivery(f"{text}\n{replaced_sentence(replaced)}" if replaced else text), hand_over
        newest = next(reversed(self.mail.waiting(member.key).values()), None)
        if newest and not newest.pointed_out:
            newest.pointed_out = True
            return "You have mail in Covey that is too long to show here; read it with the Covey tool `inbox`.", None
        return None, None

    def _introduction(self, pane: Pane, member: Member) -> str | None:
        """Return an agent's introduction, once for each conversation and again when its name or room changes."""
        room = self.rooms.get(member.room)
        standing = f"{pane.record.conversation} {pane.handle} {room and room.name}"
        if member.introduced == standing:
            return None
        member.introduced = standing
        self.rooms.save_member(member)
        if room is None:
            return mail_format.introduction(pane.handle, None, None)
        return mail_format.introduction(pane.handle, room.name, self.rooms.coordinator_handle(room))
