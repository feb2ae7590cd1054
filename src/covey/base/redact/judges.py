"""Whether a value that follows a secret's name is a secret, or else code, a label or a sentence."""

import re

from covey.base.redact.kinds import NameKind, kind_of
from covey.base.redact.rules import Candidate, compile_pattern
from covey.base.redact.values import (
    has_digit,
    has_letter,
    is_camel_case,
    is_code_word,
    is_identifier,
    is_passphrase,
    is_stand_in,
    is_words,
    looks_random,
    word_set,
    words_of,
)

_KEYWORDS = word_set("password passwords passwd passphrase pass pwd pw secret token key")
_SENTENCE_WORDS = word_set(
    "a an the is are be must should not at to of for or and in your you please enter with this that de du le la"
)
# A test's made-up passwords say so.
_MADE_UP_WORDS = word_set("wrong right incorrect invalid valid bad fake dummy mock test sample")
_is_type = compile_pattern(
    r"(?:\w+\.)*_?(?:[A-Z]\w*)?(?:Key|Token|Secret|Password|Passphrase|Credential|Auth|Str|String|Bytes|Buffer|Data|Type"
    r"|Field|Value|Input|Options?|Config|Schema|Array|Any|Final|Callable|Incomplete|Optional|Text|Char|Hash)[A-Za-z]*[!?]?"
).fullmatch
# Kubernetes and Compose refer to a secret by such a name.
_is_resource_name = compile_pattern(r"(?:[a-z]+-)+(?:secrets?|creds|credentials|tls|certs?|auth|config)").fullmatch
_is_path = compile_pattern(r"[\w.~-]*(?:[/\\]+[\w.-]*)+").fullmatch
# Before a name that begins its line: indentation, a list's dash, a comment's mark, the gutter of a listing or of grep.
_begins_line = compile_pattern(r"(?:[\w./-]+:)?(?:[\s#>|:+\x80-\xff-]|\d)*").fullmatch
_is_assertion = re.compile(rb"\b(?:assert|expect)").search
_is_session_name = re.compile(rb"(?i)sess|sid|token|auth|jwt|[cx]srf|login|remember").search
_is_member_of_result = re.compile(rb"[)\]][.?!]").search
_has_symbol = re.compile(rb"[!@#$%^&*+=~?]").search


def is_literal(found: Candidate) -> bool:
    """Return whether the value is anything else than a variable, a template, a mask or a usage line's capitals."""
    return not is_stand_in(found.value) and not _is_metavar(found.value)


def is_random(found: Candidate) -> bool:
    return looks_random(found.value, 8)


def is_password_like(found: Candidate) -> bool:
    """Return whether the value could hardly be anything but a password, for places where the name proves little."""
    value = found.value
    if len(value) < 6 or b" " in value or is_stand_in(value) or not has_letter(value) or _only_names_a_secret(value):
        return False
    if is_words(value):
        return (value.isalnum() and bool(has_digit(value))) or is_passphrase(value)
    return bool(has_digit(value) or _has_symbol(value[1:-1]) or looks_random(value, 20))


def is_assigned_secret(found: Candidate) -> bool:
    """Return whether the value that is assigned to a name, in code or in a settings file, is a secret."""
    kind = kind_of(found.name)
    value = found.value
    if kind is NameKind.HARMLESS or is_stand_in(value) or is_code_word(value) or _is_expression(found):
        return False
    if found.before.endswith(b"${"):
        # A variable's default has a rule of its own.
        return False
    if _is_setting(found):
        return is_secret_setting(found.name, value)
    if found.bare and (_is_reference(value) or _is_variable_in_code(found)):
        return False
    if kind is NameKind.PASSWORD:
        return _is_bare_password(found) if found.bare else _is_quoted_password(found)
    if kind is NameKind.MAYBE_PASSWORD:
        return is_password_like(found) and not (found.bare and is_words(value) and not _is_config_line(found))
    if kind is NameKind.TOKEN:
        return looks_random(value, 8) or (found.name.isupper() and _is_yaml_line(found) and len(value) >= 8)
    # In code, a lone `key` is as often a hash or a lookup's key.
    is_telling = found.name.isupper() or words_of(found.name)[-1] != "key" or _is_config_line(found)
    return is_telling and looks_random(value, 20)


def is_punctuated_password(found: Candidate) -> bool:
    """Return whether the rest of a line, with a bracket or a comma in it, is a password and not code."""
    value = found.value
    if kind_of(found.name) is not NameKind.PASSWORD or value[-1:] in b",;()[]{}<>\\" or is_stand_in(value):
        return False
    return len(value) >= 8 and bool(has_digit(value)) and not _is_member_of_result(value)


def is_secret_setting(name: bytes, value: bytes) -> bool:
    """Return whether a value is a secret, where it is surely a literal: in a variable, an option or a settings file."""
    kind = kind_of(name)
    if kind is NameKind.HARMLESS or is_stand_in(value) or is_code_word(value):
        return False
    if kind is NameKind.PASSWORD:
        return len(value) >= 3 and not _is_sentence(value)
    if kind is NameKind.MAYBE_PASSWORD:
        is_ordinary = (_is_path(value) and is_words(value)) or (value.isalpha() and value.islower())
        return len(value) >= 6 and bool(has_letter(value)) and not is_ordinary and not _is_sentence(value)
    if kind is NameKind.TOKEN:
        return len(value) >= 6 and not value.isdigit() and not _is_sentence(value)
    return looks_random(value, 16)


def is_paired_secret(found: Candidate) -> bool:
    """Return whether a value is a secret, where markup pairs it with a name: in XML, or in a list of pairs."""
    if kind_of(found.name) is not NameKind.PASSWORD and not found.name.isupper():
        return is_argument_secret(found)
    return is_secret_setting(found.name, found.value) and not _repeats_name(found)


def is_argument_secret(found: Candidate) -> bool:
    """Return whether a value is a secret, where it merely comes next after a name: in a call, a table or a sentence."""
    kind = kind_of(found.name)
    if kind is NameKind.PASSWORD and found.name.isupper() and not found.bare:
        return _is_quoted_password(found) and is_literal(found)
    if kind is NameKind.HARMLESS or _is_expression(found) or (found.bare and _is_reference(found.value)):
        return False
    if kind in (NameKind.PASSWORD, NameKind.MAYBE_PASSWORD):
        return is_password_like(found) and not _is_made_up(found)
    return not is_stand_in(found.value) and looks_random(found.value, 16 if kind is NameKind.TOKEN else 32)


def is_directive_secret(found: Candidate) -> bool:
    """Return whether a line that holds only a name and a value, as in `redis.conf`, gives a secret."""
    is_compound = found.name.lower() not in (b"password", b"secret", b"passphrase", b"passwd")
    if kind_of(found.name) is NameKind.PASSWORD and (is_compound or not found.bare) and not _is_type(found.value):
        is_name = found.bare and is_identifier(found.value) and not found.value.isalnum()
        return not is_name and is_paired_secret(found) and not _only_names_a_secret(found.value)
    return is_argument_secret(found)


def is_option_secret(found: Candidate) -> bool:
    """Return whether a secret follows `--password` and a space, and not the next word of a sentence or usage line."""
    kind = kind_of(found.name)
    value = found.value
    if kind is NameKind.HARMLESS or not is_literal(found) or is_code_word(value) or value.startswith(b"-"):
        return False
    if kind in (NameKind.TOKEN, NameKind.MAYBE_TOKEN):
        return looks_random(value, 8 if kind is NameKind.TOKEN else 20)
    if kind is NameKind.MAYBE_PASSWORD:
        return is_password_like(found)
    if not found.bare or not value.rstrip(b".:").isalpha():
        return len(value) >= 3
    return len(value) >= 6 and value.isalpha() and (not found.after or found.after.startswith((b" -", b" \\")))


def is_header_secret(found: Candidate) -> bool:
    """Return whether a secret follows `Authorization: Bearer`, and not the next word of a sentence."""
    value = found.value
    if not is_literal(found) or _only_names_a_secret(value):
        return False
    return len(value) >= 16 or not value.rstrip(b".").isalpha() or not value[1:].islower()


def is_session_cookie(found: Candidate) -> bool:
    """Return whether a `Cookie` header holds anything that could sign someone in."""
    if not is_literal(found):
        return False
    cookies = [cookie.partition(b"=") for cookie in found.value.split(b";")]
    return any(_is_session_name(name) or looks_random(value.replace(b"=", b""), 8) for name, _, value in cookies)


def _is_metavar(value: bytes) -> bool:
    return value.isupper() and value.replace(b"_", b"").isalpha()


def _is_expression(found: Candidate) -> bool:
    """Return whether the value is the start of a call, an index or a type, or the code between two strings."""
    if found.bare:
        return found.after[:1] in (b"(", b"[", b"<") or bool(_is_type(found.value))
    return found.value[:1] in b" ,)" or found.value.endswith((b" ", b"("))


def _is_reference(value: bytes) -> bool:
    """Return whether an unquoted value is an attribute, a dereference or a number in hexadecimal."""
    if value.startswith(b"0x") and len(value) <= 18:
        return True
    if not is_identifier(value) or value.isalnum():
        return False
    if b"." in value or b"::" in value:
        return len(value) < 80
    return value[-2:-1] == b"$" or (value[:1] in b"*!@&$+" and not looks_random(value[1:], 8))


def _is_variable_in_code(found: Candidate) -> bool:
    if _is_ini_line(found) or (_is_yaml_line(found) and kind_of(found.name) is NameKind.PASSWORD):
        return False
    return bool(is_identifier(found.value)) and is_camel_case(found.value) and not _is_bare_passphrase(found)


def _is_bare_passphrase(found: Candidate) -> bool:
    """Return whether capitalised words are assigned to a password, with none of the punctuation of code around them."""
    if kind_of(found.name) is not NameKind.PASSWORD or b"=" not in found.sign or not is_passphrase(found.value):
        return False
    return b"(" not in found.before and found.after != b"," and found.after[:1] in (b"", b" ", b",")


def _is_setting(found: Candidate) -> bool:
    """Return whether the value is surely a literal, since `NAME=`, `--name=` and `?name=` are no code."""
    if found.sign != b"=" or (found.bare and found.after[:1] in (b",", b")")):
        return False
    if found.name.startswith(b"-"):
        return not _is_metavar(found.value)
    return found.name.isupper() or found.before[-1:] in (b"?", b"&", b";")


def _is_config_line(found: Candidate) -> bool:
    """Return whether the name and its value are all that is on the line, apart from a comment."""
    return found.after.lstrip()[:1] in (b"", b"#") and bool(_begins_line(found.before))


def _is_yaml_line(found: Candidate) -> bool:
    return found.sign.rstrip() == b":" and _is_config_line(found)


def _is_ini_line(found: Candidate) -> bool:
    """Return whether this is a line of an INI file.

    An assignment in code is nearly always indented, or a constant's.
    """
    return b"=" in found.sign and found.before in (b"", b"+") and not found.name.isupper() and _is_config_line(found)


def _is_quoted_password(found: Candidate) -> bool:
    """Return whether a string is a password. It need not look random, so all but labels, messages and tests' count."""
    value = found.value
    if len(value) < 4 or _is_sentence(value) or _repeats_name(found) or _is_made_up(found):
        return False
    # A field's name, a variable's name or a label.
    return not (is_words(value) and not has_digit(value) and words_of(value)[-1] in _KEYWORDS) or _is_yaml_line(found)


def _is_bare_password(found: Candidate) -> bool:
    """Return whether a value without quotes is a password, and not a variable."""
    value = found.value
    if len(value) < 4 or _repeats_name(found) or not (has_letter(value) or len(value) >= 6):
        return False
    if found.name.lower().endswith(b"secret") and not found.name.isupper() and _is_resource_name(value):
        return False
    if not is_identifier(value) or looks_random(value, 8):
        return True
    if _is_yaml_line(found) and found.name.isupper():
        return True
    if _only_names_a_secret(value):
        return False
    if _is_yaml_line(found):
        return len(value) >= 6 or bool(has_digit(value))
    if (_is_ini_line(found) and b"_" not in value) or _is_bare_passphrase(found):
        return True
    return value.isalnum() and len(value) >= 6 and bool(has_digit(value))


def _is_sentence(value: bytes) -> bool:
    if b" " not in value:
        return False
    words = value.lower().decode(errors="replace").split()
    return value[:1].isupper() or not (_SENTENCE_WORDS | _KEYWORDS).isdisjoint(words)


def _repeats_name(found: Candidate) -> bool:
    """Return whether a value repeats its name, as in `password = password1` or `"new_password": "New password:"`."""
    value = found.value.lower().rstrip(b": ")
    if found.bare and len(value) - len(value.rstrip(b"0123456789")) == 1:
        value = value[:-1]
    return found.name.lower().endswith(value)


def _only_names_a_secret(value: bytes) -> bool:
    """Return whether a value is only a secret's name, as `new_password2` and `accessToken` are."""
    if not is_words(value) or value[-2:].isdigit():
        return False
    return not _KEYWORDS.isdisjoint(words_of(value))


def _is_made_up(found: Candidate) -> bool:
    """Return whether the value is one of a test's passwords, which the reader needs to tell apart."""
    if (_is_config_line(found) and not found.before) or looks_random(found.value, 12):
        return False
    words = words_of(found.value)
    is_labelled = not _MADE_UP_WORDS.isdisjoint(words) or ("correct" in words and b"(" in found.before)
    return is_labelled or bool(_is_assertion(found.before))
