"""What GitHub's failures mean, and the sentence for each."""

import re

from covey.base.errors import CoveyError, ForgeRefusedError, ForgeUnreachableError, NotFoundError, NotSignedInError
from covey.base.text import one_line
from covey.features.pull_requests.forges.github.messages import Envelope, Problem, Reply

HIDDEN = ("NOT_FOUND", "FORBIDDEN")
"""The types of error that mean only that something is missing, or is not for this login to see."""
# GitHub's manual asks for at least a minute when it names no time.
PAUSE_SECONDS = 60
_REFUSALS = ("FORBIDDEN", "UNPROCESSABLE", "INSUFFICIENT_SCOPES", "ARCHIVED", "VALIDATION", "UNAUTHORIZED")
_SECONDARY_LIMIT = re.compile(r"secondary rate|abuse detection|submitted too quickly", re.IGNORECASE)
_TIMEOUT = re.compile(r"timeout|in time", re.IGNORECASE)


class OverloadedError(ForgeUnreachableError):
    """GitHub gave up on a query as too much work, so a smaller one may succeed."""


def unreachable(host: str, cause: str) -> CoveyError:
    return ForgeUnreachableError(f"{host} cannot be reached ({cause}); check the network and try again.")


def not_signed_in(host: str) -> CoveyError:
    return NotSignedInError(
        f"gh has no valid login for {host}; run `gh auth login --hostname {host}`, or replace a token that is set in "
        "the environment."
    )


def malformed(host: str) -> CoveyError:
    return ForgeUnreachableError(
        f"The answer from {host} cannot be understood; try again, and check any proxy if that goes on."
    )


def not_found(host: str, thing: str) -> CoveyError:
    return NotFoundError(f"{host} has no {thing} that gh's login can see; check that, and `gh auth status`.")


def is_signed_out(reply: Reply) -> bool:
    # Without a login the limit for GraphQL is nothing, and GitHub calls that a rate limit.
    return reply.status == 401 or (reply.status == 403 and reply.number("x-ratelimit-limit") == 0)


def limited_until(reply: Reply, envelope: Envelope, now: float, pause: float) -> float | None:
    """Return when to ask again, if a rate limit refused the request. `pause` is for a reply that does not say."""
    is_spent = reply.number("x-ratelimit-remaining") == 0
    retry_after = reply.number("retry-after")
    is_limited = (
        reply.status == 429
        or (reply.status == 403 and (is_spent or retry_after is not None or "rate limit" in envelope.message))
        or any(problem.type in ("RATE_LIMITED", "RATE_LIMIT") for problem in envelope.problems)
        or _SECONDARY_LIMIT.search(_messages(envelope))
    )
    if not is_limited:
        return None
    if retry_after is not None:
        return now + max(retry_after, 1)
    reset = reply.number("x-ratelimit-reset") or 0
    if reset > now and (is_spent or not _SECONDARY_LIMIT.search(_messages(envelope))) and reply.status != 429:
        return reset
    return now + pause


def status_failure(host: str, reply: Reply, envelope: Envelope, thing: str) -> CoveyError:
    """Return the error for a status that is not a success."""
    said = _messages(envelope)
    if reply.status in (404, 410):
        return not_found(host, thing)
    if 400 <= reply.status < 500 and reply.status not in (407, 408, 499):
        return _refusal(host, said or f"HTTP {reply.status}")
    is_overloaded = reply.status == 504 or (reply.status == 502 and _TIMEOUT.search(said))
    kind = OverloadedError if is_overloaded else ForgeUnreachableError
    return kind(f"{host} is failing (HTTP {reply.status}); try again later.")


def query_failure(host: str, problem: Problem, thing: str, is_change: bool) -> CoveyError:
    """Return the error for a problem that a GraphQL answer lists."""
    said = _quoted(problem.message)
    # A problem below a mutation's own field arose in describing a change that has been made.
    if is_change and len(problem.path or []) > 1:
        return ForgeUnreachableError(f"{host} made the change but could not describe it ({said}); look at it there.")
    if problem.type == "NOT_FOUND":
        return not_found(host, thing)
    if problem.type in _REFUSALS:
        return _refusal(host, problem.message)
    if problem.type is None and (problem.extensions or {}).get("code") in ("undefinedField", "argumentNotAccepted"):
        return ForgeRefusedError(f"{host} does not know Covey's query ({said}); upgrade the server, or Covey.")
    is_overloaded = problem.type == "RESOURCE_LIMITS_EXCEEDED" or _TIMEOUT.search(problem.message)
    kind = OverloadedError if is_overloaded else ForgeUnreachableError
    return kind(f"{host} is failing ({said}); try again later.")


def _refusal(host: str, message: str) -> CoveyError:
    if "SAML" in message:
        return ForgeRefusedError(
            f"The organization requires single sign-on; run `gh auth refresh --hostname {host}`, or authorize your "
            "token for it."
        )
    if "required scopes" in message:
        return ForgeRefusedError(f"gh's login lacks a scope; run `gh auth refresh --hostname {host} --scopes repo`.")
    if "not accessible by" in message:
        return ForgeRefusedError(f"gh's token for {host} lacks a permission; grant it, or use `gh auth login`.")
    return ForgeRefusedError(f"{host} refused ({_quoted(message)}); put that right and try again.")


def _messages(envelope: Envelope) -> str:
    return ": ".join(filter(None, [envelope.message, *(problem.message for problem in envelope.problems)]))


def _quoted(message: str) -> str:
    """Return GitHub's words in a form that fits inside one sentence."""
    return one_line(message, 240).rstrip(". ").replace(". ", "; ") or "no reason given"
