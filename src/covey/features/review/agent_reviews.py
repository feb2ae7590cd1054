"""Reviews by an agent: it reads a working tree's diff, and its findings become notes."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from covey.access.approvals.notices import Notices
from covey.access.identity.callers import Caller
from covey.agents.catalog.definition import Agent
from covey.agents.delivery.prompt_text import typeable
from covey.agents.delivery.turns import Turn, Turns
from covey.base.errors import BusyError, CoveyError, NotFoundError, UnsupportedError
from covey.base.ids import Sentence
from covey.base.redact import redact
from covey.base.signals import Signal, background, until
from covey.base.text import one_line, shortened
from covey.base.waits import Awaited, awaiting
from covey.features.panes.starter import PaneLaunch, PaneStarter, record_for
from covey.features.review.comparer import Comparer, Comparison, DiffTarget
from covey.features.review.notes import MAX_NOTES, MAX_TEXT, NoteStore, StoredNote, code_at, read_blob
from covey.features.review.review_text import Finding, Verdict, read_answer, review_prompt
from covey.features.worktrees.titles import WorktreeTitles
from covey.git import diff
from covey.git.program import off_loop
from covey.git.snapshots.snapshots import Snapshot
from covey.store.database import Database
from covey.workspace.closing import Closer
from covey.workspace.panes import Panes
from covey.workspace.tabs import Place
from covey.workspace.workspaces import Workspaces

MAX_KEPT = 200
MAX_SUMMARY = 8000
_NOTICE_LENGTH = 500
ReviewStatus = Literal["reviewing", "failed"] | Verdict


@dataclass(frozen=True)
class AgentReview:
    """One review, from its start to its outcome."""

    id: int
    """The id of the reviewer's turn."""
    pane: int
    agent: str
    workspace: int
    checkout: str
    unread: int
    """How many changed files the prompt only named."""
    notes: Sequence[int] = ()
    status: ReviewStatus = "reviewing"
    summary: str = ""
    """What the reviewer said apart from its notes, or why the review failed."""


@dataclass(frozen=True)
class ReviewRequest:
    """A review that has been checked and not yet started."""

    caller: Caller
    target: DiffTarget
    agent: Agent
    launch: PaneLaunch
    comparison: Comparison
    files: int
    unread: int


@dataclass
class AgentReviews:
    """Starts reviews and sees them through, also past a restart. The policy is the caller's to ask.

    `review = await start(await plan(...))` begins one, and `await outcome(review.id)` waits for its end.
    """

    database: Database
    comparer: Comparer
    store: NoteStore
    starter: PaneStarter
    panes: Panes
    closer: Closer
    turns: Turns
    titles: WorktreeTitles
    workspaces: Workspaces
    notices: Notices

    def __post_init__(self) -> None:
        self.changed: Signal[()] = Signal()
        self._all = {row["id"]: AgentReview(**row) for row in self.database.load("agent_reviews", notes=json.loads)}
        self._waiters = Counter[int]()
        self._starting: set[tuple[str, str]] = set()

    def get(self, number: int) -> AgentReview:
        if number not in self._all:
            raise NotFoundError(Sentence("Turn ", number, " is no review."))
        return self._all[number]

    def under_way(self) -> list[AgentReview]:
        return [one for one in self._all.values() if one.status == "reviewing"]

    def of(self, checkout: str, agent: Agent) -> AgentReview | None:
        """Return the review of a working tree that an agent is busy with."""
        return next((one for one in self.under_way() if (one.checkout, one.agent) == (checkout, agent.id)), None)

    def by(self, caller: Caller, checkout: str) -> AgentReview | None:
        """Return the review of a working tree that a caller was started for."""
        pane = caller.pane.id if caller.pane else None
        return next((one for one in self.under_way() if (one.pane, one.checkout) == (pane, checkout)), None)

    async def plan(
        self, caller: Caller, target: DiffTarget, agent: Agent, against: str | None = None, task: str | None = None
    ) -> ReviewRequest:
        """Read the diff and check that the agent can start. By default a worktree is compared with its base."""
        if not agent.launch.once and agent.input is None:
            raise UnsupportedError(f"Covey cannot get an answer from {agent.name}; choose another agent.")
        comparison = await self.comparer.compare(target, against or ("base" if target.worktree else None))
        files = await off_loop(_masked_diff, comparison)
        if not files:
            raise NotFoundError(
                f"Nothing in {target.top} differs from {comparison.against}, so there is nothing to review."
            )
        prompt, unread = await off_loop(
            review_prompt, files, comparison.against, task or (target.worktree.title if target.worktree else None)
        )
        once = bool(agent.launch.once)
        record = replace(record_for(caller, target.workspace.id, target.top), agent=agent.id, closes=once)
        self.panes.check_room(record, _place(caller, target))
        launch = await self.starter.prepare(caller, record, [], prompt, once=once, skip_approvals=False)
        self.titles.disregard(launch.request.prompt or "")
        return ReviewRequest(caller, target, agent, launch, comparison, len(files), unread)

    async def start(self, request: ReviewRequest, place: Place | None = None) -> AgentReview:
        """Open the reviewer's pane. If that agent is reviewing this working tree already, return that review."""
        target = request.target
        if review := self.of(target.top, request.agent):
            return review
        key = (target.top, request.agent.id)
        if key in self._starting:
            raise BusyError(f"{request.agent.name} is just starting on a review of {target.top}.")
        self._starting.add(key)
        try:
            pane, turn = await self.starter.start(
                request.caller, request.launch, place or _place(request.caller, target)
            )
        finally:
            self._starting.discard(key)
        review = AgentReview(turn or 0, pane.id, request.agent.id, target.workspace.id, target.top, request.unread)
        self._store(review)
        background(self._see_through(review.id, request.comparison.snapshot))
        return review

    async def outcome(self, number: int, seconds: float | None = None) -> AgentReview:
        """Wait for a review to end, and return it as it is then. Giving up here does not stop it."""
        self._waiters[number] += 1
        try:
            with awaiting(lambda: Awaited(f"Waiting for the review by {self.get(number).agent}", turns=[number])):
                await until(lambda: self.get(number).status != "reviewing", self.changed, timeout=seconds)
        finally:
            self._waiters -= Counter([number])
        return self.get(number)

    def credit(self, review: AgentReview, note: int) -> None:
        """Count a note that a reviewer has added by itself."""
        review = self.get(review.id)
        self._store(replace(review, notes=[*review.notes, note]))

    def move(self, checkout: str, to: str) -> None:
        for review in self.under_way():
            if review.checkout == checkout:
                self._store(replace(review, checkout=to))

    def resume(self) -> None:
        for review in self.under_way():
            background(self._see_through(review.id, None))

    def _store(self, review: AgentReview) -> None:
        self.database.insert("agent_reviews", **asdict(review) | {"notes": json.dumps(review.notes)})
        self._all[review.id] = review
        for old in [one for one in self._all.values() if one.status != "reviewing"][:-MAX_KEPT]:
            self.database.execute("DELETE FROM agent_reviews WHERE id = ?", old.id)
            del self._all[old.id]
        self.changed.emit()

    async def _see_through(self, number: int, snapshot: Snapshot | None) -> None:
        """Wait for the answer and store its notes, on the files that were reviewed if that snapshot is still there."""
        try:
            turn = self.turns.get(number)
            await until(lambda: turn.ended is not None, self.turns.ended, timeout=None)
            await self._take_answer(turn, snapshot)
        except CoveyError as error:
            self._fail(number, str(error))
        pane = self.panes.get(self.get(number).pane)
        if pane and not pane.ended and not pane.record.closes:
            await self.closer.close([pane])

    def _fail(self, number: int, reason: str, is_news: bool = True) -> None:
        """Record a failure. The reviewer's pane closes, so the owner gets a notice unless somebody is waiting."""
        is_awaited = self._waiters[number] > 0

        def store() -> None:
            review = replace(self.get(number), status="failed", summary=shortened(reason, MAX_SUMMARY))
            self._store(review)
            if is_news and not is_awaited:
                said = shortened(one_line(redact(reason)), _NOTICE_LENGTH)
                self.notices.give("review", f"The review of {review.checkout} by {review.agent} failed. {said}")

        self.database.write_behind.add(store)

    async def _take_answer(self, turn: Turn, snapshot: Snapshot | None) -> None:
        if turn.status != "answered":
            because = f": {turn.reason}" if turn.reason else "."
            self._fail(turn.id, f"Its turn ended as {turn.status}{because}", turn.status != "interrupted")
            return
        answer = await off_loop(read_answer, typeable(turn.reply or ""))
        review = self.get(turn.id)
        target = self.comparer.target_at(self.workspaces[review.workspace], review.checkout)
        await self.comparer.checkout(target)
        snapshot = snapshot or (await self.comparer.compare(target, None)).snapshot
        anchored = await off_loop(_anchored, answer.findings[:MAX_NOTES], snapshot, target, review.agent)

        def store() -> None:
            review = self.get(turn.id)
            notes = list(review.notes)
            unplaced = []
            for finding in answer.findings:
                if finding in anchored and len(self.store.of(review.checkout)) < MAX_NOTES:
                    note, content = anchored[finding]
                    notes.append(self.store.add_once(replace(note, checkout=review.checkout), content))
                else:
                    unplaced.append(str(finding))
            status = "changes requested" if answer.verdict == "no verdict" and notes else answer.verdict
            summary = shortened("\n".join([*unplaced, answer.rest]).strip(), MAX_SUMMARY)
            self._store(replace(review, notes=list(dict.fromkeys(notes)), status=status, summary=summary))

        self.database.write_behind.add(store)


def _place(caller: Caller, target: DiffTarget) -> Place:
    own = caller.pane
    return Place(None, own.id if own and own.record.workspace == target.workspace.id else None)


def _masked_diff(comparison: Comparison) -> list[diff.FileDiff]:
    files = diff.changed_files(comparison.snapshot, comparison.old)
    diff.fill(comparison.snapshot, comparison.old, files[: diff.MAX_FILES], False)
    diff.mask(files)
    return files


def _anchored(
    findings: list[Finding], snapshot: Snapshot, target: DiffTarget, author: str
) -> dict[Finding, tuple[StoredNote, bytes]]:
    """Return the note for each finding whose line exists, with its file's content. It blocks."""
    anchored = {}
    files: dict[str, tuple[str, bytes]] = {}
    for finding in findings:
        try:
            path = target.relative_path(finding.path)
            if path not in files:
                files[path] = read_blob(snapshot.git, f"{snapshot.commit}:{path}", path)
            blob, content = files[path]
            code = code_at(content, finding.line, path)
        except CoveyError:
            continue
        text = shortened(finding.text, MAX_TEXT)
        anchored[finding] = (
            StoredNote(0, target.top, path, "new", finding.line, blob, code, text, None, author),
            content,
        )
    return anchored
