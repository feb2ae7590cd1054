"""The database's migrations, and `config.toml`."""

import asyncio
from contextlib import closing

import pytest

from covey.base.errors import CoveyError
from covey.store.database import Database, migrations
from covey.store.settings_file import SettingsFile
from tests.lab.panes import only_card


def test_a_migration_keeps_the_data_and_a_failed_one_changes_nothing(tmp_path):
    path, first = str(tmp_path / "db"), migrations()
    with closing(Database(path, first)) as database:
        database.set_fact("port", 1234)
    with pytest.raises(CoveyError, match="cannot be opened"):
        Database(path, [*first, "DELETE FROM facts; nonsense"])
    with pytest.raises(CoveyError, match="cannot be opened"):
        Database(path, [*first, "DELETE FROM facts -- This one works.", "nonsense"])
    with closing(Database(path, [*first, "ALTER TABLE facts ADD COLUMN since REAL"])) as database:
        assert database.fact("port") == 1234
    with pytest.raises(CoveyError, match="written by a newer Covey"):
        Database(path, first)


def test_a_damaged_database_is_named_and_left_alone(stopped_covey):
    stopped_covey.home.mkdir()
    (file := stopped_covey.home / "covey.db").write_text("not a database " * 100)
    assert f"{file} is damaged: file is not a database" in stopped_covey.json("start", code=1)["error"]
    assert file.read_text() == "not a database " * 100


def settings_file(folder, content):
    (folder / "config.toml").write_bytes(content)
    return SettingsFile(str(folder), ["send", "read"], ["acting"])


def test_a_file_saved_on_windows(tmp_path):
    settings = settings_file(tmp_path, b'\xef\xbb\xbfport = 8000\r\n[policy.tools]\r\nsend = "Allow"\r\n').read()
    assert (settings.port, settings.policy.tools) == (8000, {"send": "allow"})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"port = 1\nshell = ", "line 2"),
        (b"port = 1\nport = 2\n", "line 2"),
        (b"# prot = 2\nprot = 1", "line 2, at prot: there is no such setting; did you mean port"),
        (b"[app]\nchat = true\n[notifications]\nchat = true", "line 4, at notifications.chat"),
        (b"\n[polcy.tools]\nsend = 'off'", "line 2, at polcy: there is no such setting; did you mean policy"),
        (b"[policy]\r\nenabled = 'no'", "line 2, at policy.enabled: it should be true or false"),
        (b"[policy]\npreset = 'readonly'", "line 2, at policy.preset: .*did you mean read-only"),
        (b"policy = { groups = { 'Acting' = 'off' } }", "line 1, .* no such group; did you mean acting"),
        (b"policy = 'read-only'", "line 1, at policy: it should be a table"),
        (b"port = 1\n# caf\xe9", "line 2: it is not UTF-8"),
        pytest.param(b"#" * 300_000, "larger than 256 KiB", id="huge"),
        (b'port = "80"', "at port: it should be a whole number"),
        (b'policy.tools.sned = "off"', "no such tool; did you mean send"),
        (b'policy.tools.send = "of"', "allow, ask or off"),
        ("port = 1".encode("utf-16"), "not UTF-8"),
    ],
)
def test_nothing_wrong_in_the_file_is_ignored(tmp_path, content, words):
    with pytest.raises(CoveyError, match=words):
        settings_file(tmp_path, content).read()


@pytest.mark.parametrize(
    "before",
    ["", "port = 1", "[policy.tools]\nread = 'ask'", "policy.tools.read = 'ask'\nport = 1", "policy = {tools = {}}"],
)
def test_setting_a_rule_keeps_comments_and_links(tmp_path, before):
    (tmp_path / "dotfiles").mkdir()
    (tmp_path / "config.toml").symlink_to("dotfiles/covey.toml")
    file = settings_file(tmp_path, f"# Mine.\n{before}".encode())
    expected = file.read()
    expected.policy.tools["send"] = "off"
    asyncio.run(file.save({"policy.tools.send": "off"}))
    assert file.read() == expected
    assert (tmp_path / "dotfiles/covey.toml").read_text().startswith("# Mine.\n")
    asyncio.run(file.save({"policy.tools.send": None, "policy.groups.acting": None}))
    assert "send" not in file.read().policy.tools


def test_a_change_never_takes_the_file_past_its_limit(tmp_path):
    file = settings_file(tmp_path, full := b"#" * ((256 << 10) - 1) + b"\n")
    with pytest.raises(CoveyError, match="over its limit of 256 KiB"):
        asyncio.run(file.save({"app.theme": "dark"}))
    assert ((tmp_path / "config.toml").read_bytes(), file.read().app.theme) == (full, "system")


def test_restart_refuses_a_broken_file_and_the_old_host_stays(covey):
    host = covey.json("status")["host_pid"]
    (covey.home / "config.toml").write_text("shell = ")
    assert "config.toml" in covey.json("restart", code=1)["error"]
    assert covey.json("status")["host_pid"] == host
    (covey.home / "config.toml").write_text("shell = '/bin/sh'")
    covey.json("restart")
    assert covey.json("new")["command"] == "/bin/bash"
    covey.json("approve", only_card(covey)["id"])
    assert covey.json("new")["command"] == "/bin/sh"


async def test_changes_that_are_saved_at_once_are_all_kept(tmp_path):
    file = settings_file(tmp_path, b"# Mine.\n")
    by_owner = []
    file.edited.connect(by_owner.append)
    await asyncio.gather(file.save({"port": 8000}), file.save({"app.theme": "dark"}))
    assert (file.read().port, file.read().app.theme, by_owner) == (8000, "dark", [True, True])
    assert [path.name for path in tmp_path.iterdir()] == ["config.toml"]
