"""A server's answer, and the sentence for each way in which a request can fail."""

import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from covey.base.errors import CoveyError, ForgeRefusedError, ForgeUnreachableError, NotFoundError, NotSignedInError
from covey.base.text import one_line
from covey.features.pull_requests.forges.gitea.connection import Login
from covey.features.pull_requests.forges.gitea.shapes import Complaint

T = TypeVar("T")
SCOPES = "write:repository, read:issue, read:user and read:organization"
MAX_REASON = 200


@dataclass(frozen=True)
class Answer:
    """What a server sent back, after any redirects within its own site."""

    url: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    def as_shape(self, shape: type[T]) -> T | None:
        """Return the body as a shape, or None if it has another."""
        try:
            parsed: T = _adapter(shape).validate_json(self.body)  # type: ignore[arg-type]
        except ValidationError:
            return None
        return parsed


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def failure(login: Login, answer: Answer, what: str) -> CoveyError:
    """Return the error for an answer that is not the one hoped for. `what` names the thing that was asked about."""
    site = login.url
    if 300 <= answer.status < 400:
        return ForgeUnreachableError(
            f"{site} redirects to an address that may not be given its token; correct the remote's or the login's URL."
        )
    complaint = answer.as_shape(Complaint)
    if answer.status == 401 and not _is_page(answer):
        return NotSignedInError(
            f"{site} does not accept the token; set GITEA_TOKEN to a new one, or run `tea login add`."
        )
    # A proxy's 404 or 403 says nothing about the repository.
    if answer.status < 400 or complaint is None:
        kind = "a web page" if _is_page(answer) else "something that Covey cannot read"
        return ForgeUnreachableError(
            f"{site} answered with {kind} (HTTP {answer.status}); check that it is a working Gitea or Forgejo."
        )
    if answer.status == 404:
        return NotFoundError(f"{site} does not have {what}, or hides it from this login; check the name and the token.")
    if answer.status == 403 and "required scope" in complaint.message:
        return NotSignedInError(f"The token for {site} lacks a scope; make one with {SCOPES}.")
    reason = _quoted(login, complaint.message) or f"HTTP {answer.status}"
    return ForgeRefusedError(
        f"{site} refused the request about {what} ({reason}); put that right there, and try again."
    )


def no_answer(login: Login, error: BaseException) -> ForgeUnreachableError:
    """Return the error for a request that came to no answer."""
    if isinstance(error, TimeoutError):
        return ForgeUnreachableError(f"{login.url} did not answer in time; try again later.")
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return ForgeUnreachableError(
                f"The certificate of {login.url} is not trusted ({_quoted(login, cause.verify_message)}); "
                "name its authority's certificate in SSL_CERT_FILE."
            )
        cause = cause.__cause__ or cause.__context__
    reason = _quoted(login, str(error)) or "the connection broke"
    return ForgeUnreachableError(f"{login.url} cannot be reached ({reason}); check the network, and try again.")


def _is_page(answer: Answer) -> bool:
    return "html" in answer.headers.get("content-type", "")


def _quoted(login: Login, text: str) -> str:
    """Return another's words, fit to be in a sentence. Forgejo repeats a token that it does not know."""
    if token := login.token.strip():
        text = text.replace(token, "the token")
    return one_line(text, MAX_REASON).rstrip(".")
