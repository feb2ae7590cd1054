"""Drafts, which Gitea marks by a prefix to the title."""

import re

from covey.features.pull_requests.forges.gitea.shapes import PullRequest

# The prefixes that a server has unless its administrator has set others.
_PREFIX = re.compile(r"\A(?:(?:WIP:|\[WIP\])\s*)+", re.IGNORECASE)


def is_draft(pull: PullRequest) -> bool:
    return bool(_PREFIX.match(pull.title)) if pull.draft is None else pull.draft


def plain_title(title: str) -> str:
    return _PREFIX.sub("", title)


def marked_title(title: str, as_draft: bool) -> str:
    return f"WIP: {plain_title(title)}" if as_draft else plain_title(title)
