"""The Gitea client against what a real Gitea will not do on demand: limits, redirects, proxies and nonsense."""

import asyncio
import socket
import ssl
import subprocess
import threading
import time
from email.utils import formatdate

import pytest

from covey.base.errors import FileError, ForgeRefusedError, ForgeUnreachableError, LimitError, NotSignedInError
from covey.features.pull_requests.forges.gitea import api, checks
from covey.features.pull_requests.forges.gitea.probe import is_gitea
from covey.features.pull_requests.forges.interface import Check
from tests.features.pull_requests.gitea_clients import TOKEN, Client, repo_json, serving
from tests.lab.proxy import CERTIFICATE

HTML = {"Content-Type": "text/html"}
CODEBERG = {"RateLimit-Policy": '"baseline";q=2000;w=600'}


@pytest.mark.parametrize(
    ("answer", "error", "words"),
    [
        ((200, HTML, b"<html>"), ForgeUnreachableError, "a web page"),
        ((404, {}, b"404 page not found"), ForgeUnreachableError, "cannot read"),
        ((200, {}, repo_json() | {"full_name": 3}), ForgeUnreachableError, "cannot read"),
        ((200, {}, b"[" * 100_000), ForgeUnreachableError, "cannot read"),
        ((200, {}, b" " * 300_000), ForgeUnreachableError, "more than"),
        ((200, {"Content-Encoding": "gzip"}, b"plain"), ForgeUnreachableError, "cannot be reached"),
        ((502, HTML, b"<html>"), ForgeUnreachableError, r"is failing \(HTTP 502\)"),
        ((302, {"Location": "/api/v1/repos/o/r"}, b""), ForgeUnreachableError, "redirects"),
        ((401, {}, {"message": f"no token [sha: {TOKEN}]"}), NotSignedInError, "does not accept"),
        ((403, {}, {"message": f"not\nfor {TOKEN}\x1b"}), ForgeRefusedError, "not for the token"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_is_one_sentence(monkeypatch, answer, error, words):
    monkeypatch.setattr(api, "MAX_ANSWER_BYTES", 200_000)
    with serving(lambda _: answer) as server, pytest.raises(error, match=words) as raised:
        Client(server.url).repository("o/r")
    assert TOKEN not in str(raised.value)
    assert str(raised.value).isprintable()


def test_no_server_a_silent_one_and_a_token_with_a_line_break(monkeypatch):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(ForgeUnreachableError, match="cannot be reached"):
            asyncio.run(is_gitea(url, {}))
        with pytest.raises(NotSignedInError, match="characters that no token has"):
            Client(url, "two\nlines").repository("o/r")
    monkeypatch.setattr(api, "REQUEST_SECONDS", 0.2)
    given_up = threading.Event()
    with serving(lambda _: (given_up.wait(30) and 200, {}, b"")) as server:
        with pytest.raises(ForgeUnreachableError, match="did not answer in time"):
            Client(server.url).repository("o/r")
        given_up.set()


def test_a_redirect_to_another_site_is_not_followed():
    with serving(lambda _: (200, {}, repo_json())) as other:
        for target in (f"{other.url}/sub/api/v1/repos/o/r", "/beside/api/v1/repos/o/r"):
            with serving(lambda _, target=target: (307, {"Location": target}, b"")) as server:
                with pytest.raises(ForgeUnreachableError, match="redirects"):
                    Client(f"{server.url}/sub").repository("o/r")
                assert [one.headers["Authorization"] for one in server.requests] == [f"token {TOKEN}"]
        assert not other.requests


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        (lambda: {"Retry-After": 300}, 300),
        (lambda: {"Retry-After": formatdate(time.time() + 900, usegmt=True)}, 900),
        (lambda: CODEBERG | {"RateLimit": '"baseline";r=0;t=450'}, 450),
        (lambda: {"X-RateLimit-Limit": 50, "X-RateLimit-Remaining": 0, "X-RateLimit-Reset": time.time() + 200}, 200),
        (lambda: {"Retry-After": "soon", "RateLimit": "?"}, 60),
    ],
)
def test_a_rate_limit_stops_requests_for_as_long_as_it_says(headers, seconds):
    with serving(lambda _: (429, headers(), b"")) as server:
        forge = Client(server.url)
        for _ in range(2):
            with pytest.raises(LimitError, match="try again after"):
                forge.repository("o/r")
    assert len(server.requests) == forge.forge.quota.spent == 1
    assert forge.forge.quota.free_at() >= time.time() + seconds - 20
    assert forge.forge.quota._refused_until <= time.time() + seconds


@pytest.mark.parametrize(("left", "must_wait"), [(1500, False), (400, True)])
def test_a_limit_for_ten_minutes_is_counted_by_the_hour(left, must_wait):
    with serving(lambda _: (200, CODEBERG | {"RateLimit": f'"baseline";r={left};t=500'}, repo_json())) as server:
        forge = Client(server.url)
        forge.repository("o/r")
    assert forge.forge.quota.limit == 12_000
    assert (forge.forge.quota.free_at() > time.time()) == must_wait


def test_the_proxy_is_the_workspaces():
    with serving(lambda _: (200, {}, repo_json())) as proxy, serving(lambda _: (200, {}, repo_json())) as local:
        env = {"HTTP_PROXY": proxy.url}
        Client("http://forge.invalid", env=env).repository("o/r")
        Client(local.url, env=env).repository("o/r")
        assert [one.path for one in proxy.requests] == ["http://forge.invalid/api/v1/repos/o/r"]
        with pytest.raises(ForgeUnreachableError, match=r"The proxy for .* cannot be used") as raised:
            Client("http://forge.invalid", env={"all_proxy": "ftp://me:hush@127.0.0.1"}).repository("o/r")
        assert "hush" not in str(raised.value)


def test_certificates_are_the_workspaces(tmp_path, monkeypatch):
    subprocess.run(CERTIFICATE.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    with serving(lambda _: (200, {}, repo_json()), tls) as server:
        with pytest.raises(ForgeUnreachableError, match=r"certificate of .* is not trusted"):
            Client(server.url).repository("o/r")
        with pytest.raises(FileError, match="No certificates"):
            Client(server.url, env={"SSL_CERT_FILE": str(tmp_path / "none")}).repository("o/r")
        assert Client(server.url, env={"SSL_CERT_FILE": str(tmp_path / "cert.pem")}).repository("o/r").name == "o/r"
        assert Client(server.url, insecure=True).repository("o/r").name == "o/r"


@pytest.mark.parametrize(
    "answer", [(200, HTML, b"<html>"), (200, {}, {"version": "1"}), (403, {}, {"message": "Forbidden"})]
)
def test_another_site_is_not_taken_for_gitea_and_gets_no_token(answer):
    with serving(lambda _: answer) as server:
        assert not asyncio.run(is_gitea(server.url, {"GITEA_TOKEN": TOKEN}))
    assert [one.headers["Authorization"] for one in server.requests] == [None]


def test_the_end_of_a_long_log_is_kept_from_a_server_that_answers_as_forgejo(monkeypatch):
    monkeypatch.setattr(checks, "MAX_LOG_BYTES", 70)
    log = b"".join(b"2026-01-02T03:04:05.0000000Z %05d\n" % line for line in range(9000))
    answers = {
        "/api/v1/settings/api": {"max_response_items": 50},
        "/api/v1/repos/o/r/actions/runs": {"workflow_runs": [{"id": 70, "index_in_repo": 3}]},
        "/api/v1/repos/o/r/actions/runs/70/jobs": [{"id": 500}, {"id": 501}],
        "/api/v1/repos/o/r/actions/jobs/501/logs": log,
    }

    def answer(request):
        body = answers.get(request.path.partition("?")[0])
        return (200, {"Content-Type": "text/plain"}, body) if body else (404, {}, {"message": "not found"})

    with serving(answer) as server:
        assert Client(server.url).log("o/r", Check("ci", "failed", log_key="runs/3/jobs/1")) == b"08998\n08999\n"


@pytest.mark.parametrize(
    ("sign", "commit"),
    [
        ({"diff_hunk": "@@ -3,1 +3,2 @@\n a\n-b\n+c"}, "a" * 40),
        ({"diff_hunk": "@@ -3,1 +8,2 @@\n a\n-b\n+c"}, "b" * 40),
        ({"extra_lines_count": 0}, "b" * 40),
    ],
)
def test_forgejo_counts_a_comments_line_in_the_commit_that_changed_it(sign, commit):
    moment = "2026-01-02T03:04:05Z"
    comment = {"id": 2, "body": "Why?", "path": "f", "position": 4, "commit_id": "b" * 40, "created_at": moment}
    answers = {
        "/api/v1/settings/api": {"max_response_items": 50},
        "/api/v1/repos/o/r/pulls/1/reviews": [
            {"id": 1, "state": "COMMENT", "commit_id": "a" * 40, "comments_count": 1, "submitted_at": moment}
        ],
        "/api/v1/repos/o/r/pulls/1/reviews/1/comments": [comment | sign],
    }
    with serving(lambda request: (200, {}, answers.get(request.path.partition("?")[0], []))) as server:
        (found,) = Client(server.url).comments("o/r", 1)
    assert (found.line, found.commit, found.author, found.can_write) == (4, commit, "Ghost", False)
