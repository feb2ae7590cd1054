"""Turning the comments on a pull request into review notes."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field, replace

from covey.base.errors import CoveyError
from covey.base.text import counted
from covey.features.notifications.alerts import Alerts
from covey.features.pull_requests.followed import SENDER, FollowedPull, FollowedPulls
from covey.features.pull_requests.forge_text import as_line, as_link, as_paragraphs, is_commit
from covey.features.pull_requests.forges.interface import Comment, Forge
from covey.features.pull_requests.links import Links
from covey.features.review.notes import MAX_TEXT, NoteStore, StoredNote, code_at, read_blob
from covey.features.worktrees.worktrees import Worktree, Worktrees
from covey.git.program import Git, off_loop

MAX_FROM_FORGE = 150
"""How many notes of a worktree can be comments at one time, which leaves room for the person's own."""
MAX_HELD = 50
_Made = tuple[StoredNote, bytes]


def _digest(comment: Comment) -> str:
    return hashlib.sha256(comment.text.encode(errors="replace")).hexdigest()[:16]


def _as_note(git: Git, worktree: Worktree, base: str | None, url: str, comment: Comment) -> _Made:
    """Return a comment's note and the file that it is on. If git lacks that, the note has only a place. It blocks."""
    note = StoredNote(
        id=0,
        checkout=worktree.path,
        path=as_line(comment.path or "", 4096),
        side="old" if comment.is_removed_line else "new",
        line=max(comment.line or 0, 0) if comment.path else 0,
        blob="",
        code="",
        text=as_paragraphs(comment.text, MAX_TEXT),
        author=as_line(comment.author, 100),
        url=as_link(comment.url) or url,
        is_held=not comment.can_write,
    )
    commit = comment.commit if note.line and is_commit(comment.commit) else None
    if commit and comment.is_removed_line:
        commit = git.maybe("merge-base", base, commit) if base else None
    if commit:
        with suppress(CoveyError):
            blob, content = read_blob(git, f"{commit}:{note.path}", note.path)
            return replace(note, blob=blob, code=code_at(content, note.line, note.path)), content
    return note, b""


@dataclass
class CommentNotes:
    """Makes a note of each comment once. A note follows its comment for as long as it has not been sent."""

    followed: FollowedPulls
    notes: NoteStore
    links: Links
    worktrees: Worktrees
    alerts: Alerts
    _waiting: dict[FollowedPull, tuple[str, list[Comment]]] = field(default_factory=dict)
    """The comments of pull requests that have more than there is room for, with the activity that they are of."""

    async def bring_in(self, followed: FollowedPull, forge: Forge) -> bool:
        """Bring a pull request's notes up to date, and return whether any is new."""
        activity = followed.pull.activity
        self._waiting = {one: waiting for one, waiting in self._waiting.items() if one in self.followed}
        if activity == followed.activity:
            return False
        read_at, comments = self._waiting.get(followed, (None, []))
        if read_at != activity:
            if not forge.quota.is_free:
                return False
            with forge.quota.charging():
                comments = await forge.comments(followed.destination.repository, followed.pull.number)
        worktree = self.followed.worktree_of(followed)
        self._drop_outdated(followed, worktree, comments)
        fresh = [one for one in comments if _is_fresh(followed, one)]
        fitting = self._fitting(worktree, fresh)
        made = await self._as_notes(followed, worktree, fitting)
        for comment, (note, content) in zip(fitting, made, strict=True):
            path = self.followed.worktree_of(followed).path
            followed.notes[comment.key] = self.notes.add_once(replace(note, checkout=path), content)
            followed.comments[comment.key] = _digest(comment)
        if len(fitting) < len(fresh):
            self._waiting[followed] = activity, comments
        else:
            self._waiting.pop(followed, None)
            followed.activity = activity
        self.followed.save(followed)
        if fitting and not followed.is_for_review:
            self.alerts.tell_owner(SENDER, f"{followed.label} has {counted(len(fitting), 'new comment')}.")
        return bool(fitting)

    def _drop_outdated(self, followed: FollowedPull, worktree: Worktree, comments: list[Comment]) -> None:
        """Remove the unsent notes whose comments have been deleted, resolved or edited. An edited one comes anew."""
        current = {comment.key: _digest(comment) for comment in comments}
        stored = {note.id: note for note in self.notes.of(worktree.path) if note.url}
        for key, number in list(followed.notes.items()):
            note = stored.get(number)
            if note is None:
                del followed.notes[key]
            elif note.turn is None and current.get(key) != followed.comments.get(key):
                self.notes.remove([note])
                del followed.notes[key]
                followed.comments.pop(key, None)

    def _fitting(self, worktree: Worktree, fresh: list[Comment]) -> list[Comment]:
        """Return the comments that there is room for. Strangers cannot crowd out those who have write access."""
        stored = self.notes.of(worktree.path)
        room = max(0, MAX_FROM_FORGE - len(stored))
        room_for_held = max(0, MAX_HELD - sum(note.is_held for note in stored))
        held = [comment for comment in fresh if not comment.can_write][:room_for_held]
        return [*(comment for comment in fresh if comment.can_write), *held][:room]

    async def _as_notes(self, followed: FollowedPull, worktree: Worktree, comments: list[Comment]) -> list[_Made]:
        git = (await self.worktrees.existing(worktree, changing=False)).git.offline()
        base = worktree.base
        if any(comment.path for comment in comments):
            # Someone else may have pushed the commit that a comment is on.
            needs_base = any(comment.is_removed_line for comment in comments)
            base = await self.links.fetch_quietly(worktree, followed, needs_base) or base
        return await off_loop(lambda: [_as_note(git, worktree, base, followed.pull.url, one) for one in comments])


def _is_fresh(followed: FollowedPull, comment: Comment) -> bool:
    """Whether a comment needs a note. A bot edits its own again and again, so a stranger's edit is no news."""
    known = followed.comments.get(comment.key)
    return known is None or (known != _digest(comment) and comment.can_write)
