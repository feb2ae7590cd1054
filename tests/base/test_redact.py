"""Fake secrets are put together at run time, so that no scanner takes this file for a leak."""

import base64
import json
import random
import time
from pathlib import Path

import pytest
import starlette
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.base.redact import redact

NOISE = base64.b64encode(random.Random(1).randbytes(600)).decode().replace("+", "7").replace("/", "q")
HEX = random.Random(2).randbytes(20).hex()
WEAK = "hunter" + "2"

TOKENS = [
    "sk-" + "ant-api03-" + NOISE[:40] + "_-" + NOISE[40:90],
    "sk-" + "proj-" + NOISE[:60],
    "sk-" + NOISE[:48],
    "sk_" + "live_" + NOISE[:24],
    "ghp" + "_" + NOISE[:36],
    "github" + "_pat_" + NOISE[:22] + "_" + NOISE[22:81],
    "glpat" + "-" + NOISE[:20],
    "xoxb" + "-1234567890-1234567890-" + NOISE[:24],
    "AKIA" + NOISE[:16].upper(),
    "AIza" + NOISE[:35],
    "hf" + "_" + NOISE[:34],
    "npm" + "_" + NOISE[:36],
    "pypi" + "-AgE" + NOISE[:60],
    "eyJ" + NOISE[:20] + ".eyJ" + NOISE[20:60] + "." + NOISE[60:103],
    "covey" + "_" + NOISE[:20] + "-_" + NOISE[20:40] + "-",
]

NAMED = [
    ("DB_PASSWORD=@", WEAK),
    ("DB_PASSWORD=@", "a(b;c&d<9"),
    ("export PGPASSWORD=@ && psql", "swordfish"),
    ("export API_TOKEN='@'", NOISE[:12]),
    ("AWS_SECRET_ACCESS_KEY=@", NOISE[:20] + "/" + NOISE[20:39]),
    ("aws_secret_access_key = @", NOISE[:40]),
    ("MAPS_KEY=@", HEX),
    ("password=@", WEAK),
    ("  password: @\n  user: ann", "swordfish"),
    ("password: @", "super" + "secret"),
    ("client_secret: @", NOISE[:30]),
    ('{"password": "@", "user": "ann"}', "correct horse battery"),
    ('{"password": "@"}', 'a\\"b c!d'),
    ('{"password": "@"}', "пароль-один"),
    ('{\\"apiKey\\": \\"@\\"}', NOISE[:24]),
    ('{"auth": "@"}', NOISE[:32]),
    ('password: str = "@"', WEAK),
    ("os.environ['API_KEY'] = '@'", HEX),
    ('cache_key = "password=@"', WEAK),
    ("//registry.example/:_authToken=@", NOISE[:36]),
    ("Server=db;Password=@;Database=app", "swordfish"),
    ("login --password @ --user ann", "swordfish"),
    ("login --password=@", "swordfish"),
    ("login --password '@' now", "two words"),
    ("deploy --api-key @ app", NOISE[:20]),
    ("mysql -u root -p@ app", WEAK),
    ("curl -s -u ann:@ https://example.com", WEAK),
    ("curl -H 'Authorization: Bearer @' example.com", "abc" + "123"),
    ("> authorization: Basic @", "YW5uOnB3" + "=="),
    ('{"Authorization": "token @"}', HEX),
    ("Authorization: @", NOISE[:30]),
    ("Authorization: Digest @", 'username="ann", response="' + HEX + '"'),
    ("X-Api-Key: @", HEX),
    ("Cookie: @\nHost: example.com", "theme=dark; sid=" + HEX),
    ("postgres://ann:@\0db:5432/app", "p@ss:" + WEAK),
    ("redis://:@\0localhost", "secret"),
    ("https://@\0example.com/repo.git", HEX),
    ("https://example.com/?access_token=@&page=2", NOISE[:16]),
    ("https://example.com/blob?sv=1&sig=@", NOISE[:30] + "%3D"),
    ("http://127.0.0.1:7000/#code=@", TOKENS[-1]),
]

ORDINARY = [
    f"commit {HEX}",
    "id: 123e4567-e89b-12d3-a456-426614174000",
    f"image@sha256:{HEX}{HEX[:24]}",
    f'"integrity": "sha512-{NOISE[:86]}=="',
    f"ssh-ed25519 AAAA{NOISE[:64]} ann@example.com",
    f"-----BEGIN CERTIFICATE-----\n{NOISE[:64]}\n-----END CERTIFICATE-----",
    f"CACHE_KEY={HEX}",
    "token = get_token()",
    "token = tokens[0]",
    "self.password = password",
    "connect(password=password)",
    "    password=password",
    "password: str",
    "password: string;",
    "password: Optional[str] = None",
    "private_key: Ed25519PrivateKey",
    "api_key=settings.api_key",
    "api_key = self.oauth2.client_key",
    "SECRET_KEY = os.environ['SECRET_KEY']",
    "const token = process.env.GITHUB_TOKEN;",
    "if password == other:",
    "max_tokens=4096",
    "MAX_TOKEN=100000",
    "echo $TOKEN",
    "TOKEN=$TOKEN",
    'PASSWORD="${DB_PASSWORD}"',
    "PASSWORD=$(cat file)",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "API_KEY=<your key>",
    "API_KEY=your-key-here",
    "PWD=/home/x",
    "OLDPWD=/Volumes/Work2",
    "GOOGLE_APPLICATION_CREDENTIALS=/Users/ann/p1/4f9a7c2e81b3.json",
    'PASSWORD_FIELD = "password"',
    'password = "Enter your password: "',
    "[sudo] password for ann: ",
    "Password: ********",
    "password: the one you chose",
    "  --password PASSWORD  the password",
    "  --password=PASSWORD",
    "Use --password to sign in.",
    "docker login --password-stdin",
    'headers = {"Authorization": f"Bearer {token}"}',
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer token",
    "postgres://ann:${PASSWORD}@db/app",
    "ssh://git@example.com:22/repo",
    "http://localhost:8080/@scope/name",
    "SyntaxError: Unexpected token: identifier",
    "--- PASS: TestSignIn (0.01s)",
    "task-0123456789abcdefghijklmn",
    "covey_test_that_a_rather_long_function_name_is_left_as_it_is",
    'if line == "-----BEGIN ' + 'PRIVATE KEY-----":\n    return True',
]

BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY_ROWS = [NOISE[:64], NOISE[64:128], NOISE[128:192], NOISE[192:202] + "=="]
KEY = [BEGIN, *KEY_ROWS, END]


def fill(template: str, value: str) -> str:
    """`@` stands for the secret and NUL for a real `@`."""
    return template.replace("@", value).replace("\0", "@")


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:8])
@pytest.mark.parametrize("template", ["@", "got @ back", '["@"]', "line\\n@\n", "é@é"])
def test_a_vendor_token_is_known_by_its_shape(template: str, token: str) -> None:
    assert redact(fill(template, token)) == fill(template, "[redacted]")


@pytest.mark.parametrize(("template", "secret"), NAMED, ids=range(len(NAMED)))
def test_a_named_secret_goes_and_its_name_stays(template: str, secret: str) -> None:
    assert redact(fill(template, secret)) == fill(template, "[redacted]")
    assert redact(fill(template, "[redacted]")) == fill(template, "[redacted]")


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text: str) -> None:
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\n".join(["$ cat key", *KEY, "$ ls"]), "$ cat key\n[redacted]\n$ ls"),
        ("\n".join(["$ head key", *KEY[:3], "$ ls"]), "$ head key\n[redacted]\n$ ls"),
        ("\n".join(["$ tail key", *KEY[2:], "$ ls"]), "$ tail key\n[redacted]\n$ ls"),
        ("\n".join([BEGIN, KEY_ROWS[0], KEY_ROWS[1][:9]]), "[redacted]"),
        ("\n".join([*KEY[-2:], "$ ls"]), "[redacted]\n$ ls"),
        ("\n".join([BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00FF", "", *KEY[1:]]), "[redacted]"),
        (json.dumps({"pem": "\n".join(KEY), "id": 1}), '{"pem": "[redacted]", "id": 1}'),
        (" ".join(KEY), "[redacted]"),
    ],
    ids=["whole", "start", "end", "cut", "last row", "encrypted", "json", "one line"],
)
def test_private_keys(text: str, expected: str) -> None:
    assert redact(text) == expected


@pytest.mark.parametrize("gutter", ["+", "-", "    ", "│ ", "  {}\t", "{}→", "keys/id.pem:{}:"])
@pytest.mark.parametrize("part", [KEY, KEY[:4], KEY[2:]], ids=["whole", "start", "end"])
def test_a_private_key_in_a_listing(gutter: str, part: list[str]) -> None:
    redacted = redact("".join(f"{gutter.format(number)}{row}\n" for number, row in enumerate(part, start=8)))
    assert not [row for row in KEY_ROWS if row in redacted]


def test_lone_surrogates_pass_through() -> None:
    assert redact(f"\ud800 {TOKENS[0]} \udcff") == "\ud800 [redacted] \udcff"


def test_a_real_codebase_is_left_alone() -> None:
    sources = [path.read_text() for path in Path(starlette.__file__).parent.rglob("*.py")]
    assert sources
    assert [redact(source) for source in sources] == sources


PIECES = [
    *(fill(template, secret) for template, secret in NAMED),
    *TOKENS,
    *KEY,
    *["password", "TOKEN", "--secret", "Cookie: ", "Authorization: Bearer ", "x://a:", "[redacted]", WEAK, "\ud800"],
    *"=: \n\"'\\@;&([é",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
def test_redacting_twice_changes_nothing(text: str) -> None:
    once = redact(text)
    assert redact(once) == once


@pytest.mark.parametrize(
    "unit", ["key=", "a_key=", "password ", "a", "://a:", "eyJ", "curl ", BEGIN, KEY_ROWS[0] + "\n"]
)
def test_repetitive_input_takes_linear_time(unit: str) -> None:
    text = unit * (400_000 // len(unit))
    started = time.process_time()
    redact(text)
    # Quadratic work on this much would take minutes.
    assert time.process_time() - started < 5
