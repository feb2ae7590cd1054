"""Which login is meant for which remote."""

import asyncio
import subprocess
import sys
from pathlib import Path
from shutil import which

import pytest

from covey.base.errors import FileError, NotSignedInError
from covey.features.pull_requests.forges.addresses import RemoteAddress
from covey.features.pull_requests.forges.gitea.logins import Login, find_login
from covey.features.pull_requests.forges.gitea.probe import is_gitea

TEA = which(str(Path(__file__).parents[3] / ".tools/tea/bin/tea")) or which("tea")
CONFIG = """logins:
  - {url: "https://forge.invalid", token: first, ssh_host: forge.invalid, token_expiry: }
  - {url: "https://Forge.invalid:443/", token: "0123", default: true}
  - {url: "https://forge.invalid:3000/sub", token: sub, ssh_host: "forge.invalid:2222", insecure: true}
  - {url: "https://web.invalid", token: web, ssh_host: ssh.invalid, token_expiry: 99999999999}
  - {url: "https://keys.invalid", token: "", ssh_agent: true}
  - {url: "https://old.invalid", token: old, token_expiry: 1}
"""


def found(remote, env):
    return find_login(RemoteAddress.parse(remote), env)


def configured(folder, text=CONFIG, name="tea/config.yml"):
    (folder / name).parent.mkdir(parents=True)
    (folder / name).write_bytes(text.encode())
    return {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}


@pytest.mark.parametrize("variable", ["HOME", "XDG_CONFIG_HOME"])
def test_a_login_that_tea_wrote_is_found(gitea, tmp_path, variable):
    env = {"HOME": str(tmp_path / "home"), variable: str(tmp_path)}
    token = gitea.env["GITEA_TOKEN"]
    assert found(f"{gitea.url}/o/r.git", env) is None
    subprocess.run([TEA, "login", "add", "-n", "lab", "-u", gitea.url, "-t", token], env=env, cwd=tmp_path, check=True)
    assert found(f"{gitea.url}/o/r.git", env) == found("git@127.0.0.1:o/r", env) == Login(gitea.url, token)
    assert token not in repr(Login(gitea.url, token))
    assert asyncio.run(is_gitea(gitea.url, {}))


@pytest.mark.parametrize(
    ("remote", "login"),
    [
        ("https://forge.invalid/o/r", Login("https://forge.invalid", "0123")),
        ("git@forge.invalid:o/r", Login("https://forge.invalid", "0123")),
        ("https://forge.invalid:3000/sub/o/r", Login("https://forge.invalid:3000/sub", "sub", insecure=True)),
        ("ssh://git@forge.invalid:2222/o/r", Login("https://forge.invalid:3000/sub", "sub", insecure=True)),
        ("git@ssh.invalid:o/r", Login("https://web.invalid", "web")),
        ("https://ssh.invalid/o/r", None),
        ("http://forge.invalid/o/r", None),
        ("https://forge.invalid:3000/o/r", None),
        ("https://forge.invalid.other.invalid/o/r", None),
    ],
)
def test_a_login_is_only_for_its_own_server(tmp_path, remote, login):
    assert found(remote, configured(tmp_path, "\ufeff" + CONFIG.replace("\n", "\r\n"))) == login


def test_the_variables_count_only_for_the_server_that_they_name(tmp_path):
    env = configured(tmp_path) | {"GITEA_TOKEN": "mine"}
    assert found("https://web.invalid/o/r", env).token == "web"
    env |= {"GITEA_INSTANCE_URL": "https://web.invalid/", "GITEA_INSTANCE_SSH_HOST": "git.invalid"}
    assert (
        found("https://web.invalid/o/r", env) == found("git.invalid:o/r", env) == Login("https://web.invalid", "mine")
    )
    assert found("https://web.invalid/o/r", env | {"GITEA_INSTANCE_INSECURE": "true"}).insecure
    assert found("https://other.invalid/o/r", env) is None


@pytest.mark.parametrize("name", ["Library/Application Support/tea/config.yml", ".tea/tea.yml"])
def test_the_other_places_of_teas_file(tmp_path, monkeypatch, name):
    configured(tmp_path, name=name)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert found("https://web.invalid/o/r", {"HOME": str(tmp_path)}).token == "web"


@pytest.mark.parametrize(("host", "words"), [("keys.invalid", "has no token"), ("old.invalid", "has expired")])
def test_a_login_that_cannot_be_used_says_so(tmp_path, host, words):
    with pytest.raises(NotSignedInError, match=words):
        found(f"https://{host}/o/r", configured(tmp_path))


@pytest.mark.parametrize("text", ["logins: [{token: hush", "logins: hush", "hush\0", "a: &a [*a, hush]"])
def test_a_broken_file_is_named_and_not_quoted(tmp_path, text):
    with pytest.raises(FileError, match=r"config\.yml cannot be read") as raised:
        found("https://forge.invalid/o/r", configured(tmp_path, text))
    assert "hush" not in str(raised.value).replace(str(tmp_path), "")
