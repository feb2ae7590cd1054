"""What the list of pull requests leaves out: checks, verdicts, conflicts and the commit that was merged.

Each of these takes a request for each pull request. So they are remembered, and read again when something hints at
a change. Some changes leave no hint, such as a check that is run again or a comment that is edited. For those, each
round also reads the few that were read longest ago.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from covey.base.errors import ForgeRefusedError, NotFoundError
from covey.features.pull_requests.forges.gitea.api import Session, each, repo_path
from covey.features.pull_requests.forges.gitea.checks import read_checks
from covey.features.pull_requests.forges.gitea.discussion import read_discussion
from covey.features.pull_requests.forges.gitea.drafts import is_draft, plain_title
from covey.features.pull_requests.forges.gitea.shapes import PullRequest, Ref
from covey.features.pull_requests.forges.gitea.writers import Writers
from covey.features.pull_requests.forges.interface import Check, Pull, PullStatus, ReviewStatus

CHECKS_PER_ROUND = 10
DISCUSSIONS_PER_ROUND = 3
# For this long after a push, a commit without checks is expected to get some.
CHECKS_START_SECONDS = 120
# The API says only "not mergeable", which it also says while it looks for conflicts. That takes a second or two.
CONFLICT_SECONDS = 10
FORGET_SECONDS = 24 * 3600


@dataclass
class _Known:
    """A pull request as it was last listed, with its details."""

    pull: PullRequest
    listed_at: float = 0
    last_commit: str | None = None
    """The last commit of one that is no longer open. Its branch may have moved on."""
    checks: tuple[Check, ...] = ()
    checks_commit: str | None = None
    checks_read_at: float = 0
    pushed_at: float = 0
    review: ReviewStatus = "none"
    activity: str = ""
    discussion_hints: object = None
    discussion_read_at: float = 0
    unmergeable_since: dict[tuple[str, str], float] = field(default_factory=dict)
    """When the present pair of head and base was first found not to be mergeable."""
    has_conflicts: bool | None = None

    @property
    def head(self) -> str:
        return self.last_commit or self.pull.head.sha

    @property
    def expects_checks(self) -> bool:
        if self.checks_commit != self.head or any(check.status == "pending" for check in self.checks):
            return True
        return not self.checks and time.time() < self.pushed_at + CHECKS_START_SECONDS

    @property
    def has_reviews(self) -> bool:
        return bool(self.pull.review_comments or self.pull.requested_reviewers or self.pull.requested_reviewers_teams)

    @property
    def has_discussion(self) -> bool:
        return bool(self.pull.comments) or self.has_reviews

    @property
    def hints(self) -> object:
        # The moment has whole seconds, and a deletion leaves it as it was.
        return self.pull.updated_at, self.pull.comments, self.pull.review_comments, self.has_reviews

    def described(self) -> Pull:
        pull = self.pull
        status: PullStatus = "open" if pull.is_open else "closed"
        return Pull(
            number=pull.number,
            url=pull.html_url,
            title=plain_title(pull.title) if is_draft(pull) else pull.title,
            author=pull.user.login,
            status="merged" if pull.merged else status,
            is_draft=is_draft(pull),
            head=self.head,
            head_repository=pull.head.repo.full_name if pull.head.repo else None,
            head_branch=pull.head.label,
            base_branch=pull.base.label,
            checks=self.checks if self.checks_commit == self.head else (),
            review=self.review,
            has_conflicts=self.has_conflicts,
            activity=self.activity,
        )


class Details:
    """The details of the pull requests of one server."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, int], _Known] = {}

    def remembered(self, pull: PullRequest) -> Pull:
        """Describe a pull request without any request."""
        return self._note(pull).described()

    async def describe(self, session: Session, pulls: Sequence[PullRequest]) -> list[Pull]:
        self._known = {key: one for key, one in self._known.items() if one.listed_at > time.time() - FORGET_SECONDS}
        noted = [self._note(pull) for pull in pulls]
        distinct = list({id(one): one for one in noted}.values())
        await each(lambda one: _read_last_commit(session, one), distinct)
        await each(lambda one: _judge_conflicts(session, one), distinct)

        settled = sorted((one for one in distinct if not one.expects_checks), key=lambda one: one.checks_read_at)
        due = [one for one in distinct if one.expects_checks] + settled[:CHECKS_PER_ROUND]
        await each(lambda one: _read_checks(session, one), due)

        quiet = [one for one in distinct if one.hints == one.discussion_hints and one.has_discussion]
        quiet.sort(key=lambda one: one.discussion_read_at)
        due = [one for one in distinct if one.hints != one.discussion_hints] + quiet[:DISCUSSIONS_PER_ROUND]
        writers = {name: Writers(session, name) for name in {one.pull.base.repo.full_name for one in due}}
        await each(lambda one: _read_discussion(session, one, writers[one.pull.base.repo.full_name]), due)
        return [one.described() for one in noted]

    def _note(self, pull: PullRequest) -> _Known:
        known = self._known.setdefault((pull.base.repo.id, pull.number), _Known(pull))
        if not (known.pull.merged and pull.merged):
            known.last_commit = None
        known.pull = pull
        known.listed_at = time.time()
        return known


async def _read_last_commit(session: Session, known: _Known) -> None:
    pull = known.pull
    if pull.is_open or known.last_commit:
        return
    name = f"refs/pull/{pull.number}/head"
    # Asked for by a prefix, refs come as a list in every version.
    refs = await session.if_allowed(f"{repo_path(pull.base.repo.full_name)}/git/{name[:-1]}", list[Ref])
    known.last_commit = next((ref.object.sha for ref in refs or [] if ref.ref == name), None)


async def _judge_conflicts(session: Session, known: _Known) -> None:
    pull = known.pull
    pair = pull.head.sha, pull.base.sha
    since = known.unmergeable_since.get(pair)
    known.unmergeable_since = {}
    known.has_conflicts = None
    if not pull.is_open:
        return
    # A branch that holds all of its base cannot conflict with it. Nothing else tells for a draft.
    if pull.mergeable or (pull.merge_base and pull.merge_base == pull.base.sha):
        known.has_conflicts = False
    elif since is not None and not is_draft(pull):
        known.unmergeable_since = {pair: since}
        known.has_conflicts = True if time.time() >= since + CONFLICT_SECONDS else None
    elif not is_draft(pull):
        # Gitea puts off the search for one that has been idle for days, until someone asks for it singly.
        await session.if_allowed(f"{repo_path(pull.base.repo.full_name)}/pulls/{pull.number}", PullRequest)
        known.unmergeable_since = {pair: time.time()}


async def _read_checks(session: Session, known: _Known) -> None:
    commit = known.head
    known.checks = await read_checks(session, known.pull.base.repo, commit) if commit else ()
    known.checks_read_at = time.time()
    if known.checks_commit != commit:
        known.checks_commit = commit
        # The last change to the pull request is no earlier than the push.
        known.pushed_at = min(known.pull.updated_at.timestamp(), time.time())


async def _read_discussion(session: Session, known: _Known, writers: Writers) -> None:
    pull = known.pull
    hints = known.hints
    repository = pull.base.repo.full_name
    # The pull request may have been deleted or hidden since it was listed.
    with suppress(NotFoundError, ForgeRefusedError):
        discussion = await read_discussion(session, repository, pull.number, bool(pull.comments), known.has_reviews)
        known.review = await discussion.verdict(writers)
        known.activity = discussion.activity
        known.discussion_hints = hints
        known.discussion_read_at = time.time()
