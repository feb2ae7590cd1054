"""Tokens for panes and browsers, and one-time sign-in codes. Only their hashes are kept."""

import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from covey.store.database import Database

CredentialKind = Literal["pane", "browser", "sign-in", "rooms"]
SIGN_IN_SECONDS = 15 * 60


@dataclass(frozen=True)
class Credential:
    """What a token stands for, and until when."""

    kind: CredentialKind
    pane: int | None
    expires: float | None


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


def new_token() -> str:
    return "covey_" + secrets.token_urlsafe(32)


class Credentials:
    """The tokens that are valid, by their hashes."""

    def __init__(self, database: Database) -> None:
        self._database = database
        rows = database.execute("SELECT hash, kind, pane, expires FROM credentials")
        self._known = {row[0]: Credential(*row[1:]) for row in rows}

    def issue(self, kind: CredentialKind, pane: int | None = None) -> str:
        """Make and store a token, and return it. Only its hash is kept."""
        token = new_token()
        now = time.time()
        self._remove(self._where(lambda one: one.expires is not None and one.expires < now))
        expires = now + SIGN_IN_SECONDS if kind == "sign-in" else None
        self._database.insert("credentials", hash=digest(token), kind=kind, pane=pane, expires=expires)
        self._known[digest(token)] = Credential(kind, pane, expires)
        return token

    def find(self, token: str) -> Credential | None:
        found = self._known.get(digest(token))
        return found if found and (found.expires is None or found.expires > time.time()) else None

    def sign_in(self, code: str) -> str | None:
        """Trade a sign-in code, once, for a browser's token."""
        if (found := self.find(code)) is None or found.kind != "sign-in":
            return None
        self._remove([digest(code)])
        return self.issue("browser")

    def hash_for_pane(self, pane: int) -> bytes | None:
        """Return the hash of the token that a pane's program was given."""
        return next(iter(self._where(lambda one: one.pane == pane)), None)

    def revoke_pane(self, pane: int) -> None:
        """Revoke a pane's token. This never fails, since the pane's program has ended by then."""
        hashes = self._where(lambda one: one.pane == pane)
        self._drop(hashes)
        self._database.write_behind.add(lambda: self._delete(hashes))

    def revoke_all(self, kind: CredentialKind) -> None:
        self._remove(self._where(lambda one: one.kind == kind))

    def _where(self, test: Callable[[Credential], bool]) -> list[bytes]:
        return [hashed for hashed, credential in self._known.items() if test(credential)]

    def _remove(self, hashes: list[bytes]) -> None:
        self._delete(hashes)
        self._drop(hashes)

    def _delete(self, hashes: list[bytes]) -> None:
        with self._database.transaction():
            for hashed in hashes:
                self._database.execute("DELETE FROM credentials WHERE hash = ?", hashed)

    def _drop(self, hashes: list[bytes]) -> None:
        for hashed in hashes:
            del self._known[hashed]
