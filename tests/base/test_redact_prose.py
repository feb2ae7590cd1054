"""What an agent wrote loses only values that have a secret's own shape."""

import pytest

from covey.base.redact import find_secret_shapes, redact_prose
from covey.features.rooms.messages import COVEY, new_message
from covey.features.round_tables.rules import record
from tests.base.test_redact import KEY, NOISE, TOKENS

CODE = [
    "password = password1",
    "password: String!",
    'pwd = "src/app"',
    'first_pass = "tokenize"',
    '{"password": "Must be at least 8 characters"}',
    'assert login(password="right-horse-1") and not login(password="wrong-horse-2")',
    "DB_PASSWORD=" + "hunter2",
]


@pytest.mark.parametrize("text", CODE)
def test_no_value_leaves_prose_because_of_its_name(text: str) -> None:
    assert redact_prose(text) == text
    assert not find_secret_shapes(text.encode())


@pytest.mark.parametrize("secret", [*TOKENS, "\n".join(KEY)], ids=lambda secret: secret[:8])
def test_a_value_with_the_shape_of_a_secret_leaves_prose(secret: str) -> None:
    assert redact_prose(f"Use {secret} here.") == "Use [redacted] here."
    assert find_secret_shapes(f"Use {secret} here.".encode()) == [(4, 4 + len(secret))]


@pytest.mark.parametrize("form", ["postgres://ann:§@db/app", "curl -H 'Authorization: Bearer §' example.com"])
def test_a_real_credential_in_a_url_or_a_header_leaves_prose_and_an_example_stays(form: str) -> None:
    assert redact_prose(form.replace("§", NOISE[:24])) == form.replace("§", "[redacted]")
    assert redact_prose(form.replace("§", "password")) == form.replace("§", "password")


def test_a_round_tables_record_says_how_many_values_it_lost() -> None:
    shown = record([new_message(COVEY, f"{CODE[-2]} {TOKENS[0]}")])
    assert shown.endswith(f"> {CODE[-2]} [redacted]\n\n(1 secret value was replaced.)")
