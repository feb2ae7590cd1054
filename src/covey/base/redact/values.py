"""What a value looks like, whatever stands before it."""

import re

from covey.base.redact.rules import compile_pattern

_LOCATION = r"^(?:~/|\.\.?/|/(?:[a-z]+|Users)/|[A-Z]:\\|[a-z]+://)|\.(?:pem|key|json|txt|p12|crt)$"

is_location = compile_pattern(_LOCATION).search
is_stand_in = compile_pattern(
    r"^(?:\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d)?$|\$\(|\$env:|<.*>$|%\(|%s\b|%\w+%$)"  # a variable
    r"|^(?:__\w+__|@\w+@|\[[\w -]+\]|%\w+\(.*\)%|(?:env|file|vault|op|secret|arn):.+|ENC[\[(].*)$"  # a reference
    r"|\$\{|\{\{|\{[\w.]*\}|#\{|<%"  # a template
    rf"|{_LOCATION}"
    r"|^(?:[*xX.#_-]|\xe2..)+$|\.\.\.|\xe2\x80\xa6|\*\*\*|(?i:redacted|x{6})"  # a mask, also ••• or …
    r"|(?i:^your[_ -]|[_ -]here$|placeholder|^replace[_ -])|^(?:your|YOUR)[A-Z]"  # an example
).search
is_code_word = compile_pattern(
    r"(?i)(?:true|false|none|null|nil|undefined|yes|no|on|off|str|string|bytes|bool|boolean|int|integer|number|any"
    r"|object|unknown|never|void|text|optional|required|missing|invalid|incorrect|expired|hidden|include|omit|read"
    r"|write|default|value|enabled|disabled|empty|unset|masked|sensitive|prompt|await|function|lambda)[?!.]?"
).fullmatch
is_default_password = compile_pattern(r"(?i)(?:my|your|the)?[_-]?(?:pass(?:word|wd|phrase)?|pwd?)").fullmatch
is_identifier = compile_pattern(r"[*!@&$+]*[A-Za-z_]\w*(?:\$\d)?(?:(?:[?!]?\.|::|->)[A-Za-z_#]\w*)*[.:?]?").fullmatch
is_words = compile_pattern(
    r"[_.:/-]*(?:(?:[A-Z]?[a-z]+|[A-Z]+)\d{0,3}(?:[_.:/-]+|$)|[A-Z]?[a-z]{2,}|To|Of|In|On|Or|As|At|By|Is|If|Id|Up)+"
).fullmatch
_is_opaque = compile_pattern(r"[\w+/=.~:|!@#$%^&*-]+").fullmatch

# These cannot backtrack, and a call to `re` costs a tenth of one to RE2.
has_digit = re.compile(rb"\d").search
has_letter = re.compile(rb"[A-Za-z]").search
_LONG_WORD = re.compile(rb"(?:^[a-z]|[A-Z])[a-z]{3,}")
_WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def words_of(text: bytes) -> list[str]:
    """Return the words of a name or a value in lower case, however they are joined, and without any numbers."""
    return [word.decode().lower() for word in _WORD.findall(text)]


def is_camel_case(value: bytes) -> bool:
    """Return whether the value is mostly whole words in camel case, as `exchangeX509Token` is."""
    words = _LONG_WORD.findall(value)
    return len(words) >= 2 and sum(map(len, words)) >= 0.65 * len(value)


def is_passphrase(value: bytes) -> bool:
    """Return whether the value is three or more capitalised words that run together, as `CorrectHorseBattery` is."""
    return value.isalpha() and value[:1].isupper() and len(_LONG_WORD.findall(value)) >= 3 and is_camel_case(value)


def looks_random(value: bytes, length: int) -> bool:
    """Return whether the value has at least this length, and is no number and no run of words."""
    if len(value) < length or not _is_opaque(value) or not has_letter(value):
        return False
    # Without a digit, only length tells a token from a name in camel case.
    return bool(has_digit(value) or len(value) >= 20) and not is_words(value)
