"""Which values in an environment are secrets."""

from collections.abc import Iterator, Mapping

from covey.base.redact.judges import is_secret_setting
from covey.base.redact.kinds import NameKind, kind_of
from covey.base.redact.names import OUTPUT_RULES
from covey.base.redact.values import has_digit, has_letter, is_code_word, is_default_password, is_location, word_set

# A shorter value would turn up by chance. One that mixes letters and digits is rare sooner.
SHORTEST_PLAIN = 8
SHORTEST_MIXED = 6
# What local databases and test servers are given. To hide these everywhere would spoil ordinary text.
_COMMON = word_set(
    """changeit changeme database development elasticsearch keycloak localhost minioadmin not-needed placeholder
    postgres postgresql production rabbitmq 12345678 123456789 1234567890"""
)


def secret_values(env: Mapping[str, str]) -> list[str]:
    """Return the values of the variables that are named as secrets, and the secrets inside the other values."""
    encoded = {_encoded(name): _encoded(value).strip() for name, value in env.items()}
    secret = {name: value for name, value in encoded.items() if _is_secret_variable(name, value)}
    ordinary = b"\n".join(value for name, value in encoded.items() if name not in secret)
    found = [*secret.values(), *(part for value in encoded.values() for part in _secrets_inside(value))]
    return [value.decode(errors="surrogatepass") for value in found if _is_distinctive(value, ordinary)]


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _is_secret_variable(name: bytes, value: bytes) -> bool:
    """Return whether a variable holds a secret.

    A variable's value is never code or a template, so under a telling name only a secret's location is harmless.
    """
    if kind_of(name) in (NameKind.PASSWORD, NameKind.TOKEN):
        return not is_code_word(value) and not is_location(value)
    return is_secret_setting(name, value)


def _secrets_inside(value: bytes) -> Iterator[bytes]:
    """Yield the secrets inside a value, such as the password in `DATABASE_URL`."""
    return (value[start:end] for start, end in OUTPUT_RULES.find(value))


def _is_distinctive(value: bytes, ordinary: bytes) -> bool:
    """Return whether text that holds this value must have it from the secret."""
    if value.lower().decode(errors="replace") in _COMMON or is_default_password(value):
        return False
    if has_digit(value) and has_letter(value):
        return len(value) >= SHORTEST_MIXED
    # A password that is also the name of the user, the project or its database hides nothing.
    return len(value) >= SHORTEST_PLAIN and not (len(value) < 20 and value in ordinary)
