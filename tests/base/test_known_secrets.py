"""The values of secret variables are found by what they are, and not by what they look like."""

import json
import time
from collections.abc import Iterator
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.base.redact import needs_lines_above, redact, redact_part, redact_prose, set_known_secrets
from covey.base.redact.variables import secret_values
from tests.base.test_redact import NOISE

RANDOM = NOISE[200:232]
PHRASE = 'blue "moon" & tüv/9'
LONG = NOISE * 20


@pytest.fixture(autouse=True, scope="module")
def known() -> Iterator[None]:
    set_known_secrets([RANDOM, PHRASE, "mysecret", LONG[300:]])
    yield
    set_known_secrets([])


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"STRIPE_API_KEY": RANDOM}, [RANDOM]),
        ({"MAPS_KEY": RANDOM}, [RANDOM]),
        ({"API_KEY_PROD": f"{RANDOM}\n"}, [RANDOM]),
        ({"DB_PASSWORD": "swordfish"}, ["swordfish"]),
        ({"DB_PASSWORD": "the ${odd} one"}, ["the ${odd} one"]),
        ({"DATABASE_URL": "postgres://ann:tr0ub4dor@db/app"}, ["tr0ub4dor"]),
        ({"JAVA_OPTS": "-Xmx1g -Ddb.password=tr0ub4dor"}, ["tr0ub4dor"]),
        ({"POSTGRES_PASSWORD": "postgres", "DB_PASSWORD": "password", "PIN_SECRET": "1234"}, []),
        ({"DB_PASSWORD": "storefront", "DB_NAME": "storefront"}, []),
        ({"SSH_AUTH_SOCK": f"/tmp/{RANDOM}", "GITHUB_TOKEN": "/run/secrets/github", "SESSION_ID": RANDOM}, []),
        ({"SECRET_BACKEND": "keychain", "USE_TOKEN": "disabled", "PWD": "/srv1/app2"}, []),
    ],
)
def test_which_values_of_an_environment_are_secrets(env: dict[str, str], expected: list[str]) -> None:
    assert secret_values(env) == expected


@pytest.mark.parametrize("spelling", [RANDOM, PHRASE, json.dumps(PHRASE)[1:-1], quote(PHRASE, safe="")])
def test_a_known_value_leaves_prose_and_output(spelling: str) -> None:
    assert redact(f"got x{spelling}x") == redact_prose(f"got x{spelling}x") == "got x[redacted]x"


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(1, len(RANDOM) - 1), st.sampled_from(["\n", "\r\n    ", " │\n│ ", "\n> "]))
def test_a_value_that_a_program_wrapped_goes(place: int, gap: str) -> None:
    assert redact(f"é it is {RANDOM[:place]}{gap}{RANDOM[place:]}, é") == "é it is [redacted], é"


def test_words_on_one_line_are_not_joined_into_a_value() -> None:
    assert redact("This is my secret.\nKeep it.") == "This is my secret.\nKeep it."


@settings(derandomize=True, database=None, deadline=None)
@given(st.sampled_from([RANDOM, LONG[300:]]), st.data())
def test_no_cut_shows_a_part_of_a_value(value: str, data: st.DataObject) -> None:
    text = f"... {value} ..."
    start = data.draw(st.integers(0, len(text)))
    stop = data.draw(st.integers(start, len(text)))
    assert not redact_part(text, start, stop).replace("[redacted]", "").strip(". ")


def test_the_start_of_a_value_goes_while_the_rest_is_yet_to_be_printed() -> None:
    text = f"$ slow\nit is {RANDOM[:20]}"
    assert redact_part(text, 0, len(text)) == "$ slow\nit is [redacted]"


def test_a_screen_that_begins_inside_a_value_needs_the_lines_above() -> None:
    assert needs_lines_above(f"  {RANDOM[20:]}\n$")
    assert not needs_lines_above("  nothing here\n$")


def test_text_that_is_full_of_a_value_takes_linear_time() -> None:
    text = f"{RANDOM[:9]}\n{RANDOM[9:]} " * 30_000
    started = time.process_time()
    assert redact(text) == "[redacted] " * 30_000
    assert time.process_time() - started < 5
