"""Making what comes from a forge fit to be stored and shown: with no secret, nothing hidden, and a limited size."""

import re
from dataclasses import replace

from covey.access.approvals.cards import spelled_out
from covey.base.errors import ForgeUnreachableError
from covey.base.redact import redact_prose
from covey.base.text import one_line, valid
from covey.features.pull_requests.forges.interface import WORST_FIRST, Pull

MAX_CHECKS = 300
"""How many checks of a pull request are kept. Those that have not passed come first."""
_LINK = re.compile(r"https?://[!-~]{1,2000}")
_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_CUT = "… [The rest is on the forge.]"


def as_paragraphs(text: str, length: int) -> str:
    """Return a forge's text with no secret in it, and nothing that hides or acts as a key."""
    text = spelled_out(redact_prose(valid(text[: 4 * length]).replace("\r\n", "\n")).strip())
    return text if len(text) <= length else text[: length - len(_CUT)] + _CUT


def as_line(text: str, length: int = 300) -> str:
    """Return a forge's text as one line that holds no secret, and nothing that would act on a terminal."""
    return one_line(redact_prose(valid(text[:10_000])), length)


def as_link(url: str | None) -> str | None:
    """Return an address from a forge, if it is one that a page can safely lead to."""
    return url if url and _LINK.fullmatch(url) else None


def is_commit(text: str | None) -> bool:
    return _COMMIT.fullmatch(text or "") is not None


def cleaned(pull: Pull) -> Pull:
    """Return a forge's answer in the form in which it is stored and shown."""
    if not is_commit(pull.head) or not as_link(pull.url):
        raise ForgeUnreachableError(f"The forge's answer about #{pull.number} has no valid commit or address.")
    checks = sorted(pull.checks, key=lambda check: (WORST_FIRST.index(check.status), check.name))[:MAX_CHECKS]
    checks = [
        replace(one, name=as_line(one.name), summary=as_line(one.summary), url=as_link(one.url)) for one in checks
    ]
    return replace(pull, title=as_line(pull.title), author=as_line(pull.author), checks=tuple(checks))
