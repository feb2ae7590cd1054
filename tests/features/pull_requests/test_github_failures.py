"""GitHub's rate limits and failures, and gh's own: each gives one sentence of the right class."""

import time

import pytest

from covey.base.errors import (
    ForgeRefusedError,
    ForgeUnreachableError,
    LimitError,
    NotFoundError,
    NotInstalledError,
    NotSignedInError,
)
from covey.features.pull_requests.forges.github.hosts import github_host
from covey.features.pull_requests.forges.interface import Check
from covey.features.pull_requests.forges.quota import UNSTATED_LIMIT
from tests.lab.clock import advance
from tests.lab.forges.github import GH
from tests.lab.forges.github.scene import scene as scene

JSON = {"Content-Type": "application/json"}


async def fails(work, kind, words):
    with pytest.raises(kind, match=words) as raised:
        await work
    sentence = str(raised.value)
    assert sentence.endswith(".") and ". " not in sentence and sentence.isprintable() and len(sentence) < 400


def ask(scene, **variables):
    return (scene.client(**variables) if variables else scene.forge).repository(scene.hosted.name)


async def assert_waits(scene, seconds):
    """The request is refused, and no other is made for that long."""
    await fails(ask(scene), LimitError, "rate limit of github.localhost")
    assert scene.forge.quota.free_at() - time.time() == pytest.approx(seconds, abs=10)
    asked = len(scene.lab.requests)
    await fails(ask(scene), LimitError, "try again after")
    assert len(scene.lab.requests) == asked
    await advance(seconds + 1)


def wrapper(folder, script):
    """Return a PATH whose gh is a script."""
    (folder / "gh").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "gh").chmod(0o755)
    return f"{folder}:/usr/bin:/bin"


@pytest.mark.real
async def test_the_primary_limit_is_obeyed(scene):
    scene.lab.set_quota(0, reset_in=600)
    await assert_waits(scene, 600)
    assert scene.lab.requests[0].status == 200
    scene.lab.set_quota(1, reset_in=900)
    await ask(scene)
    await assert_waits(scene, 900)
    await ask(scene)
    assert (len(scene.lab.requests), scene.forge.quota.limit) == (3, 5000)


@pytest.mark.real
async def test_a_secondary_limit_is_obeyed_for_longer_each_time(scene):
    for retry_after, status, seconds in (None, 403, 60), (None, 429, 120), (30, 403, 30), (300, 429, 300):
        scene.lab.limit_next(retry_after, status)
        await assert_waits(scene, seconds)
    await ask(scene)
    scene.lab.limit_next(status=200)
    await assert_waits(scene, 60)


async def test_a_server_without_limits_is_counted_by_requests(scene):
    scene.lab.limit = None
    await ask(scene)
    assert (scene.forge.quota.spent, scene.forge.quota.limit) == (1, UNSTATED_LIMIT)


@pytest.mark.real
async def test_what_is_wrong_with_gh_or_its_login_is_told(scene, tmp_path):
    await fails(ask(scene, PATH=str(tmp_path)), NotInstalledError, "install it")
    await fails(ask(scene, GH_TOKEN=""), NotSignedInError, "gh auth login --hostname github.localhost")
    await fails(ask(scene, PATH=wrapper(tmp_path, "exit 9")), ForgeUnreachableError, "exit code 9.*gh auth status")
    token, scene.lab.token = scene.lab.token, "another"
    await fails(ask(scene), NotSignedInError, "no valid login")
    assert scene.forge.quota.limit == UNSTATED_LIMIT
    scene.lab.token = token
    scene.lab.is_offline = True
    await fails(ask(scene), ForgeUnreachableError, "cannot be reached .* check the network")
    scene.lab.is_offline = False
    scene.hosted.needs_sso = True
    await fails(ask(scene), ForgeRefusedError, "single sign-on; run `gh auth refresh")
    await fails(scene.forge.repository("no/such"), NotFoundError, "no repository no/such")
    await fails(scene.forge.log("../user", Check("job", "failed", log_key="1:run")), NotFoundError, "no repository")


@pytest.mark.real
async def test_each_bad_answer_is_told(scene):
    def errors(**error):
        return {"errors": [error]}

    scopes = errors(type="INSUFFICIENT_SCOPES", message="Your token has not been granted the required scopes.")
    unknown = errors(message="Field 'x' doesn't exist", extensions={"code": "undefinedField"})
    invalid = {"message": "Validation Failed", "errors": [{"message": "Bad.\nVery bad. " * 99}, "Worse"]}
    for answer, kind, words in [
        ((403, {"message": "API rate limit exceeded"}, {"X-RateLimit-Limit": 0}), NotSignedInError, "gh auth login"),
        ((403, {"message": "Resource not accessible by integration"}), ForgeRefusedError, "lacks a permission"),
        ((200, scopes), ForgeRefusedError, "--scopes repo"),
        ((200, unknown), ForgeRefusedError, "upgrade the server"),
        ((422, invalid), ForgeRefusedError, "Validation Failed: Bad; Very bad"),
        ((503, b"<html>Unicorn!</html>"), ForgeUnreachableError, "HTTP 503.*try again later"),
        ((200, errors(message="Something went wrong.")), ForgeUnreachableError, "is failing"),
        ((204,), ForgeUnreachableError, "HTTP 204"),
        ((200, b""), ForgeUnreachableError, "cannot be understood"),
        ((200, b'{"data": {"fou', JSON), ForgeUnreachableError, "cannot be understood"),
        ((200, b"<html>Sign in to the hotel's network</html>"), ForgeUnreachableError, "cannot be understood"),
        ((200, {"data": {"found": {"id": 7}, "rateLimit": []}}), ForgeUnreachableError, "cannot be understood"),
    ]:
        scene.lab.answer_next(*answer)
        await fails(ask(scene), kind, words)
    scene.lab.answer_next(200, {"data": {}})
    await fails(scene.pull(), ForgeUnreachableError, "cannot be understood")
    scene.lab.answer_next(200, b"Half a log", {"Content-Length": 999})
    job = Check("job", "failed", log_key="1:run")
    await fails(scene.forge.log(scene.hosted.name, job), ForgeUnreachableError, "cannot be reached")


@pytest.mark.real
async def test_the_persons_settings_for_gh_change_nothing(scene):
    settings = scene.repo.home / ".config/gh"
    settings.mkdir(parents=True)
    (settings / "config.yml").write_text('version: "1"\npager: sed s/^/paged/\ntelemetry: enabled\n')
    loud = {"GH_FORCE_TTY": "80", "CLICOLOR_FORCE": "1", "GH_DEBUG": "api", "DEBUG": "1", "GH_TELEMETRY": "log"}
    elsewhere = {"GH_HOST": "elsewhere.localhost", "GH_REPO": "no/such", "PAGER": "false"}
    assert (await ask(scene, **loud, **elsewhere)).name == scene.hosted.name


@pytest.mark.real
async def test_a_gh_from_before_the_flag_for_escapes_gives_logs(scene, tmp_path):
    scene.open()
    scene.hosted.set_check(scene.head, "job", "failed", log="It broke\n")
    (check,) = (await scene.pull()).checks
    refusal = "echo 'unknown flag: --allow-escape-sequences' >&2; exit 1"
    path = wrapper(tmp_path, f'case "$*" in *--allow-escape*) {refusal};; esac; exec {GH} "$@"')
    assert await scene.client(PATH=path).log(scene.hosted.name, check) == b"It broke\n"


async def test_only_a_host_known_to_be_github_is_given_to_gh(tmp_path):
    (tmp_path / ".config/gh").mkdir(parents=True)
    hosts = 'git.corp.test:\n    users:\n        nested.test:\n"port.test:8443":\n    user: me\n# old.test:\n'
    (tmp_path / ".config/gh/hosts.yml").write_text(hosts)
    env = {"HOME": str(tmp_path), "GH_HOST": "Named.test", "GH_ENTERPRISE_TOKEN": "made-up"}
    known = {
        **dict.fromkeys(["github.com", "GitHub.com", "ssh.github.com", "www.github.com"], "github.com"),
        **dict.fromkeys(["acme.ghe.com", "ssh.acme.ghe.com"], "acme.ghe.com"),
        "named.test": "named.test",
        "git.corp.test": "git.corp.test",
        "port.test": "port.test:8443",
    }
    unknown = ["", "github.com.test", "notgithub.com", "github.corp.test", "ghe.com", "aghe.com", "a.ghe.com.test"]
    unknown += ["nested.test", "old.test", "users", "corp.test", "sub.named.test", "github.localhost"]
    assert {host: await github_host(host, env) for host in [*known, *unknown]} == known | dict.fromkeys(unknown)
    assert await github_host("git.corp.test", {"XDG_CONFIG_HOME": str(tmp_path / ".config")})
    assert await github_host("git.corp.test", env | {"GH_CONFIG_DIR": str(tmp_path)}) is None
