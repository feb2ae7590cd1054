"""What people have said on a pull request: its comments, and its reviewers' verdicts."""

import hashlib
import re
from dataclasses import dataclass, replace
from datetime import datetime

from covey.features.pull_requests.forges.gitea.api import Session, each, repo_path
from covey.features.pull_requests.forges.gitea.shapes import IssueComment, LineComment, Remark, Review, User
from covey.features.pull_requests.forges.gitea.writers import Writers
from covey.features.pull_requests.forges.interface import MAX_COMMENTS, Comment, ReviewStatus

# The comments on lines take a request for each review, so only those of the newest reviews are read.
MAX_REVIEWS_WITH_LINES = 200
APPROVED = "APPROVED"
CHANGES = "REQUEST_CHANGES"
REQUESTED = "REQUEST_REVIEW"
_HUNK = re.compile(r"@@ -[\d,]+ \+(\d{1,9})")


@dataclass(frozen=True)
class _Said:
    """A comment whose author's rights have not been looked up yet."""

    moment: datetime
    author: User
    comment: Comment


@dataclass(frozen=True)
class Discussion:
    """A pull request's reviews, and the comments that are still of interest, oldest first."""

    reviews: list[Review]
    said: list[_Said]

    @property
    def activity(self) -> str:
        if not self.said:
            return ""
        return hashlib.sha256(ascii([one.comment for one in self.said]).encode()).hexdigest()[:16]

    async def comments(self, writers: Writers) -> list[Comment]:
        return [replace(one.comment, can_write=await writers.wrote(one.author, one.moment)) for one in self.said]

    async def verdict(self, writers: Writers) -> ReviewStatus:
        latest: dict[int, Review] = {}
        states = set()
        for review in self.reviews:
            if review.team:
                # A team's request is removed once one of its members has answered.
                states.add(REQUESTED)
            elif review.state in (APPROVED, CHANGES, REQUESTED) and not review.dismissed:
                latest[review.user.id] = review
        for review in latest.values():
            # A review is official if it counts for the branch's protection, which may leave some writers out.
            if review.state == REQUESTED or review.official or await writers.include(review.user):
                states.add(review.state)
        if CHANGES in states:
            return "changes requested"
        if APPROVED in states:
            return "approved"
        return "requested" if REQUESTED in states else "none"


async def read_discussion(
    session: Session, repository: str, number: int, has_comments: bool = True, has_reviews: bool = True
) -> Discussion:
    """Read a discussion. A part that it is known not to have costs no request."""
    what = f"pull request {number} of {repository}"
    path = f"{repo_path(repository)}/pulls/{number}/reviews"
    reviews: list[Review] = []
    if has_reviews:
        async for page in session.pages(path, list[Review], what, len):
            reviews += [review for review in page.content if review.state != "PENDING"]
        reviews.sort(key=lambda review: review.id)
    said = []
    if has_comments:
        # This list has no pages.
        general = await session.get(f"{repo_path(repository)}/issues/{number}/comments", list[IssueComment], what)
        said += [_Said(one.created_at, one.user, _comment("comment", one)) for one in general]

    async def on_lines(review: Review) -> list[_Said]:
        # The review may have been deleted since it was listed.
        return _unresolved(review, await session.if_allowed(f"{path}/{review.id}/comments", list[LineComment]) or [])

    said += [_Said(review.submitted_at, review.user, _comment("review", review)) for review in reviews]
    for found in await each(on_lines, [one for one in reviews if one.comments_count][-MAX_REVIEWS_WITH_LINES:]):
        said += found
    said = sorted((one for one in said if one.comment.text.strip()), key=lambda one: one.moment)
    return Discussion(reviews, said[-MAX_COMMENTS:])


def _comment(kind: str, remark: Remark) -> Comment:
    return Comment(f"{kind}-{remark.id}", remark.user.login, False, remark.body, remark.html_url)


def _unresolved(review: Review, comments: list[LineComment]) -> list[_Said]:
    """A conversation is a review's comments on one line, with the replies. Only its first is marked as resolved."""
    resolved = {(one.path, one.position, one.original_position) for one in comments if one.resolver}
    return [
        _Said(one.created_at, one.user, _on_line(review, one))
        for one in sorted(comments, key=lambda one: one.id)
        if (one.path, one.position, one.original_position) not in resolved
    ]


def _on_line(review: Review, comment: LineComment) -> Comment:
    commit = comment.commit_id if _counts_in_own_commit(comment) else review.commit_id
    return replace(
        _comment("comment", comment),
        path=comment.path,
        line=comment.position or comment.original_position or None,
        commit=commit or None,
        is_removed_line=not comment.position and bool(comment.original_position),
    )


def _counts_in_own_commit(comment: LineComment) -> bool:
    """Whether a comment's line is counted in the commit that last changed it, as in newer versions of Forgejo.

    Gitea names that commit too, but counts in the one that was reviewed, where the comment's hunk ends at the line.
    """
    if not comment.position:
        return False
    if comment.extra_lines_count is not None:
        return True
    header, *lines = comment.diff_hunk.rstrip("\n").split("\n")
    start = _HUNK.match(header)
    # The note about a missing last line break upsets the numbers in the header.
    if not start or any(line.startswith("\\") for line in lines):
        return False
    return int(start[1]) + sum(not line.startswith("-") for line in lines) - 1 != comment.position
