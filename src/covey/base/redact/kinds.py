"""What a name, such as `DB_PASSWORD_2` or `token_url`, says about the value that it is given."""

import re
from enum import Enum, auto
from functools import lru_cache

from covey.base.redact.values import word_set, words_of


class NameKind(Enum):
    """How surely a name stands for a secret, and for which kind."""

    PASSWORD = auto()
    """A person may have chosen the value, so it need not look random."""
    MAYBE_PASSWORD = auto()
    """The name has other meanings too, as `pwd` and `first_pass` do."""
    TOKEN = auto()
    """A machine made the value."""
    MAYBE_TOKEN = auto()
    """The name has other meanings too, as `MAPS_KEY` and `auth` do."""
    HARMLESS = auto()


_KEY_KINDS = (
    "api|access|secret|private|account|signing|encryption|master|license|preshared|shared|subscription|auth|app|client"
    "|consumer|hmac|admin"
)
_TELLING = rf"pass(?:word|wd|phrase|code)?|pwd?|psk|secret|token|masterauth|credentials?|(?:{_KEY_KINDS})[_.-]?key"
_VAGUE = r"key|auth|creds?|pat|salt|pepper"
_SUFFIX = r"(?:[_.\dA-Z-][\w.-]*)?"

# Patterns for a name from its keyword on. Together they match every name whose kind may be other than harmless.
TELLING_END = rf"(?i:{_TELLING}){_SUFFIX}"
VAGUE_END = rf"(?i:{_VAGUE}){_SUFFIX}"
NAME_END = rf"(?i:{_TELLING}|{_VAGUE}){_SUFFIX}"

_PASSWORD_WORD = re.compile(
    r".*(?:password|passwd|passphrase|passcode|secret)|psk|(?:require|store|key|ssh|smtp|db)pass"
)
_SHORT_PASSWORD_WORD = re.compile(
    r"pass|pwd|pw|.{2,}pwd|(?:root|bind|admin|user|db)pw|(?:admin|user|root|auth|control)pass"
)
_TOKEN_WORD = re.compile(rf".*token|.+salt|(?:{_KEY_KINDS})key|masterauth")
_VAGUE_WORDS = word_set("key auth cred creds pat salt pepper")


# Before `pass` or `pwd`, these say whose password it is.
_OWNERS = word_set(
    """db database sql mysql pg postgres mongo redis smtp mail email imap ftp ssh ldap bind proxy user admin root login
    auth become sudo store keystore wifi vpn mqtt default"""
)
# After the keyword, these say which of several secrets it is.
_VARIANTS = word_set(
    """prod production dev development stage staging test qa uat live local old new current previous next primary
    secondary backup main ro rw readonly admin root v b base data value plain plaintext confirm confirmation"""
)
# After the keyword, these make it a name for something else than the secret.
_ASPECTS = word_set(
    """file files path dir url uri endpoint host port id ids name names ref arn type types kind length len size count
    min max limit ttl timeout expiry expires expiration lifetime age at time field fields header prefix suffix label
    prompt hint message msg error text title description placeholder policy regex pattern rule rules required enabled
    mode method format algorithm alg encoding version provider manager store source command cmd env var param reset
    change arg input class stdin helper validator strength hasher encoder sock socket user username domain issuer
    audience scope address fingerprint checksum sha digest region project location alias usage backend"""
)
# Before the keyword, these do the same.
_NOT_SECRET = word_set(
    """public pub publishable cache gpg idempotency page next continuation cancellation sync primary foreign sort
    partition existing pull is has no use show hide enable allow ask forgot invalid missing
    bos eos pad unk sep cls mask"""
)


@lru_cache(maxsize=1024)
def _kind_of(name: bytes) -> NameKind:
    words = words_of(name)
    if name in (b"PWD", b"OLDPWD"):
        return NameKind.HARMLESS
    for index in reversed(range(len(words))):
        previous = words[index - 1] if index else ""
        if kind := _kind_of_word(words[index], previous, name.isupper()):
            return NameKind.HARMLESS if previous in _NOT_SECRET else _qualified(kind, words[index + 1 :])
    return NameKind.HARMLESS


def kind_of(name: bytes) -> NameKind:
    """Return the kind of secret that the last keyword in a name stands for, given the words around it."""
    return _kind_of(name[-100:])


def _kind_of_word(word: str, previous: str, capitals: bool) -> NameKind | None:
    if _PASSWORD_WORD.fullmatch(word) or (previous, word) in (("secret", "key"), ("pass", "phrase")):
        return NameKind.PASSWORD if word != "key" or capitals else NameKind.TOKEN
    if _SHORT_PASSWORD_WORD.fullmatch(word):
        return NameKind.PASSWORD if previous in _OWNERS or len(word) > len("pass") else NameKind.MAYBE_PASSWORD
    if word in ("credential", "credentials"):
        return NameKind.MAYBE_PASSWORD
    if _TOKEN_WORD.fullmatch(word) or (word == "key" and _TOKEN_WORD.fullmatch(previous + word)):
        return NameKind.TOKEN
    return NameKind.MAYBE_TOKEN if word in _VAGUE_WORDS else None


def _qualified(kind: NameKind, following: list[str]) -> NameKind:
    if _VARIANTS.issuperset(following):
        return kind
    if not _ASPECTS.isdisjoint(following):
        return NameKind.HARMLESS
    # An unknown word may be either, as in `API_KEY_STRIPE` and `PASSWORD_BOX`.
    return NameKind.MAYBE_PASSWORD if kind is NameKind.PASSWORD else NameKind.MAYBE_TOKEN
