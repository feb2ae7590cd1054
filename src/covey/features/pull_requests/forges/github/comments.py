"""A pull request's comments, which GitHub keeps in three lists: on the whole, in reviews, and in threads on lines."""

from dataclasses import replace
from typing import Generic, TypeVar

from covey.features.pull_requests.forges.github.api import Api
from covey.features.pull_requests.forges.github.messages import Node, Page, name_of
from covey.features.pull_requests.forges.github.queries import BACKWARDS, Lookup
from covey.features.pull_requests.forges.github.writers import AUTHORSHIP, Access, Authored, Writers
from covey.features.pull_requests.forges.interface import MAX_COMMENTS, Comment

T = TypeVar("T")
MAX_PAGES = 2 * MAX_COMMENTS // 100
"""Further pages read of one list. Some of the items will be left out, as empty or resolved."""

_TEXT = f"id url body isMinimized createdAt publishedAt {AUTHORSHIP}"


def _list(name: str, fields: str, before: str = "$cursor") -> str:
    return f"{name}(last: 100, before: {before}) {{ {BACKWARDS} nodes {{ {fields} }} }}"


_LINE_TEXT = f"{_TEXT} state originalCommit {{ oid }}"
_REPLIES = _list("comments", _LINE_TEXT)
_COMMENTS = _list("comments", _TEXT)
_REVIEWS = _list("reviews", f"{_TEXT} state authorCanPushToRepository")
_THREADS = _list(
    "reviewThreads", f"id isResolved path originalLine diffSide subjectType {_list('comments', _LINE_TEXT, 'null')}"
)
_ALL = f"nameWithOwner viewerPermission pullRequest(number: $number) {{ id {_COMMENTS} {_REVIEWS} {_THREADS} }}"


class _Text(Authored):
    id: str
    url: str
    body: str
    is_minimized: bool
    created_at: str
    published_at: str | None
    state: str | None = None


class _Review(_Text):
    author_can_push_to_repository: bool


class _Commit(Node):
    oid: str


class _LineText(_Text):
    original_commit: _Commit | None


class _Thread(Node):
    id: str
    is_resolved: bool
    path: str
    original_line: int | None
    diff_side: str
    subject_type: str
    comments: Page[_LineText]


class _Pull(Node):
    id: str
    comments: Page[_Text]
    reviews: Page[_Review]
    review_threads: Page[_Thread]


class _Repository(Access):
    pull_request: _Pull


class _Earlier(Node, Generic[T]):
    page: Page[T]


async def read_comments(api: Api, writers: Writers, repository: str, number: int) -> list[Comment]:
    thing = f"pull request {number} in {repository}"

    async def whole(page: Page[T], node: str, kind: str, field: str, model: type[_Earlier[T]]) -> list[T]:
        items = page.items
        cursors: set[str] = set()
        while page.next_cursor and page.next_cursor not in cursors and len(cursors) < MAX_PAGES:
            cursors.add(page.next_cursor)
            lookup = Lookup.in_node(node, kind, f"page: {field}", cursor=page.next_cursor)
            page = (await api.look_up(lookup, model, thing)).page
            items = page.items + items
        return items

    found = await api.look_up(Lookup.in_repository(repository, _ALL, number=number, cursor=None), _Repository, thing)
    pull = found.pull_request
    general = await whole(pull.comments, pull.id, "PullRequest", _COMMENTS, _Earlier[_Text])
    reviews = await whole(pull.reviews, pull.id, "PullRequest", _REVIEWS, _Earlier[_Review])
    texts: list[tuple[_Text, Comment]] = [(text, _comment(text)) for text in [*general, *reviews]]
    for thread in await whole(pull.review_threads, pull.id, "PullRequest", _THREADS, _Earlier[_Thread]):
        if not thread.is_resolved:
            replies = await whole(thread.comments, thread.id, "PullRequestReviewThread", _REPLIES, _Earlier[_LineText])
            texts += [(reply, _line_comment(reply, thread, replies[0])) for reply in replies]

    texts = [(text, comment) for text, comment in texts if _is_shown(text)]
    texts.sort(key=lambda pair: pair[0].published_at or pair[0].created_at)
    texts = texts[-MAX_COMMENTS:]
    # Each comment on a line belongs to a review, so this covers their authors at no cost, and for any login.
    stated = {
        review.author.login: review.author_can_push_to_repository
        for review in reviews
        if review.author and review.author.kind == "User"
    }
    logins = await writers.among(found, [text for text, _ in reversed(texts)], stated)
    return [replace(comment, can_write=text.is_by(logins)) for text, comment in texts]


def _is_shown(text: _Text) -> bool:
    return bool(text.body.strip()) and not text.is_minimized and text.state != "PENDING"


def _comment(text: _Text) -> Comment:
    return Comment(text.id, name_of(text.author), False, text.body, text.url)


def _line_comment(text: _LineText, thread: _Thread, first: _LineText) -> Comment:
    """Return a comment at the place where its thread began. The thread's line is a line of that commit."""
    line = thread.original_line if thread.subject_type == "LINE" else None
    return replace(
        _comment(text),
        path=thread.path,
        line=line,
        commit=first.original_commit.oid if first.original_commit else None,
        is_removed_line=line is not None and thread.diff_side == "LEFT",
    )
