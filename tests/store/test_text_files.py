"""Every file that people write for Covey is read alike, however their editor saved it."""

import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from covey.agents.catalog import Catalog
from covey.base.errors import CoveyError
from covey.features.lsp.definitions import Languages
from covey.features.worktrees import commands, worktreeinclude
from covey.store.settings_file import SettingsFile
from covey.store.text_file import read_toml


def read_settings(path: Path):
    return SettingsFile(str(path.parent), [], []).read().shell


def read_agent(path: Path):
    return Catalog(path.parent).named("mine").name


def read_language(path: Path):
    languages = Languages(path.parent)
    languages.refresh()
    return languages.required_for("main.py").name


def read_commands(path: Path):
    return commands._from_file(str(path))["check"]


def read_included(path: Path):
    def names(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=path.parent, text=True).split("\0")[:-1]

    subprocess.run(["git", "init", "--quiet"], cwd=path.parent, check=True)
    (path.parent / "café").touch()
    (name,) = worktreeinclude.to_copy(SimpleNamespace(folder=str(path.parent), names=names), "")
    return name


FILES = {
    "config.toml": ('# Mine\nshell = "café"\n', read_settings),
    "mine.toml": ('# Mine\nname = "café"\nexecutables = ["mine"]\n', read_agent),
    "python.toml": ('# Mine\nname = "café"\n', read_language),
    ".covey.toml": ('[worktree]\ncheck = "café"\n', read_commands),
    ".worktreeinclude": ("# Mine\ncafé\n", read_included),
}


def read_saved(folder, name, encoding, newline):
    text, read = FILES[name]
    (folder / name).write_text(text, encoding, newline=newline)
    return read(folder / name)


@pytest.mark.parametrize("name", FILES)
def test_a_byte_order_mark_and_crlf_are_read(tmp_path, name):
    assert read_saved(tmp_path, name, "utf-8-sig", "\r\n") == "café"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("encoding", "newline", "cause"),
    [
        ("utf-16", "\r\n", "line 1: it is not UTF-8 text; save it as UTF-8."),
        ("cp1252", "\r\n", "line 2: it is not UTF-8 text; save it as UTF-8."),
        ("utf-8", "\r", "line 1: it ends with CR alone; save it with LF or CRLF at the ends of lines."),
    ],
)
def test_a_file_that_cannot_be_read_gives_its_line_cause_and_remedy(tmp_path, name, encoding, newline, cause):
    with pytest.raises(CoveyError) as raised:
        read_saved(tmp_path, name, encoding, newline)
    assert str(raised.value) == f"{tmp_path / name}, {cause}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name = 'x'".encode("utf-16-le"), "line 1: it is not UTF-8"),
        (b"a = 1\nname = ", "not valid TOML: .* the end of line 2"),
        pytest.param(b"a = " + b"[" * 5000, "nested too deeply", id="deep"),
        pytest.param(b"#" * (2 << 20), "larger than 1,024 KiB", id="huge"),
    ],
)
def test_a_broken_agent_file_is_passed_over_with_its_cause(tmp_path, content, cause):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(CoveyError, match=cause):
        Catalog(tmp_path).named("mine")


def test_a_pipe_in_place_of_a_file_does_not_hang_the_host(tmp_path):
    os.mkfifo(tmp_path / "mine.toml")
    assert read_toml(tmp_path / "mine.toml") == {}
