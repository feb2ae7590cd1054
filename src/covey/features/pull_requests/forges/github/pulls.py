"""What is asked about a pull request, and what the answer means.

GitHub charges a point for every hundred lists that a query may have to read, whatever their length. The fragment has
six and none inside another, so fifty pull requests cost three points. A nested list would count once for each parent.
"""

import hashlib
from typing import Literal

from pydantic import JsonValue

from covey.features.pull_requests.forges.github.checks import CHECKS_FRAGMENT, Rollup, checks_of
from covey.features.pull_requests.forges.github.messages import Actor, Named, Node, Nodes, name_of
from covey.features.pull_requests.forges.github.queries import ACTOR
from covey.features.pull_requests.forges.interface import Pull, PullStatus, ReviewStatus

_PULL_FRAGMENT = f"""fragment Pull on PullRequest {{
  id number url title state isDraft mergeable reviewDecision updatedAt totalCommentsCount
  headRefOid headRefName baseRefName
  author {ACTOR}
  headRepository {{ nameWithOwner }}
  statusCheckRollup {{ id state contexts(first: 100) {{ ...Checks }} }}
  reviewRequests(first: 1) {{ totalCount }}
  latestOpinionatedReviews(first: 100, writersOnly: true) {{ nodes {{ state }} }}
  comments(first: 20, orderBy: {{ field: UPDATED_AT, direction: DESC }}) {{
    totalCount nodes {{ id lastEditedAt isMinimized }}
  }}
  reviews(last: 30, states: [COMMENTED, APPROVED, CHANGES_REQUESTED, DISMISSED]) {{
    totalCount nodes {{ id updatedAt lastEditedAt isMinimized }}
  }}
  reviewThreads(last: 100) {{ totalCount nodes {{ isResolved }} }}
}}"""
PULL_FRAGMENTS = (_PULL_FRAGMENT, CHECKS_FRAGMENT)
_STATUSES: dict[str, PullStatus] = {"OPEN": "open", "MERGED": "merged", "CLOSED": "closed"}


class _Tally(Node):
    """A list whose items matter only in that they change."""

    total_count: int
    nodes: JsonValue = None


class _Opinion(Node):
    state: str


class PullNode(Node):
    id: str
    number: int
    url: str
    title: str
    state: Literal["OPEN", "MERGED", "CLOSED"]
    is_draft: bool
    mergeable: str
    review_decision: str | None
    updated_at: str
    total_comments_count: int | None
    head_ref_oid: str
    head_ref_name: str
    base_ref_name: str
    author: Actor | None
    head_repository: Named | None
    status_check_rollup: Rollup | None
    review_requests: _Tally | None
    latest_opinionated_reviews: Nodes[_Opinion] | None
    comments: _Tally
    reviews: _Tally | None
    review_threads: _Tally


class PullHolder(Node):
    """A repository, or the result of a mutation, with the pull request that was asked for."""

    pull_request: PullNode | None


def pull_of(node: PullNode) -> Pull:
    return Pull(
        number=node.number,
        url=node.url,
        title=node.title,
        author=name_of(node.author),
        status=_STATUSES[node.state],
        is_draft=node.is_draft,
        head=node.head_ref_oid,
        head_repository=node.head_repository.name_with_owner if node.head_repository else None,
        head_branch=node.head_ref_name,
        base_branch=node.base_ref_name,
        checks=checks_of(node.status_check_rollup) if node.status_check_rollup else (),
        review=_review(node),
        has_conflicts={"CONFLICTING": True, "MERGEABLE": False}.get(node.mergeable),
        activity=_activity(node),
    )


def _review(node: PullNode) -> ReviewStatus:
    """Return the state of review. GitHub decides it only where a rule requires reviews."""
    reviews = node.latest_opinionated_reviews
    opinions = {review.state for review in reviews.items} if reviews else set()
    if node.review_decision in ("APPROVED", "CHANGES_REQUESTED"):
        opinions = {node.review_decision}
    if "CHANGES_REQUESTED" in opinions:
        return "changes requested"
    if node.review_decision == "REVIEW_REQUIRED":
        return "requested"
    if "APPROVED" in opinions:
        return "approved"
    return "requested" if node.review_requests and node.review_requests.total_count else "none"


def _activity(node: PullNode) -> str:
    lists = [node.comments, node.reviews, node.review_threads]
    if not any(one and one.total_count for one in lists):
        return ""
    # Comments on lines are a nested list, too dear to read here, so the total and the time stand in for them.
    signs = repr([lists, node.total_comments_count, node.updated_at])
    return hashlib.sha256(signs.encode()).hexdigest()[:16]
