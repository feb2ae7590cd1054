"""Editing an agent's settings, as people really keep them."""

import asyncio
import json
import os
from pathlib import Path

import pytest
import tomlkit
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from covey.agents.catalog import Catalog
from covey.agents.launch.connect import changes
from covey.agents.launch.connect.connection import AgentConnection
from covey.agents.launch.connect.document import edited, syntax_of
from covey.base.errors import CoveyError

CATALOG = Catalog()
COMMAND = "/a folder/é/bin/covey"
FILES = {
    "claude": ".claude.json",
    "codex": ".codex/config.toml",
    "crush": ".config/crush/crush.json",
    "gemini": ".gemini/settings.json",
    "grok": ".grok/config.toml",
    "hermes": ".hermes/config.yaml",
    "omp": ".omp/agent/mcp.json",
    "opencode": ".config/opencode/opencode.jsonc",
    "pi": ".pi/agent/mcp.json",
}
GEMINI = """\
// Mine
{
\t"url": "http://a//b /* no comment */",
\t"mcpServers": {
\t\t"other": { "command": "other" } // the last
\t\t// "old": {}
\t},
\t"hooks": {"BeforeTool": [{"hooks": [{"command": "lint"}]}], "AfterTool": [
\t\t/* none yet */
\t]}
}
"""
HERMES = """\
# Mine
mcp_servers:
    # The clock
    time:
        args:
        - a   # why
        note: |
            text

# About the model
model: 'é'
"""
THEIRS = [
    ("claude", '{"n":1.50,"mcpServers":{"other":{"command":"x"}},"projects":{"/p":{"mcpServers":{"covey":{}}}}}'),
    ("codex", '# Mine\nmodel = "x"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n# About the UI\n[tui]\na = nan\n'),
    ("codex", 'mcp_servers.other.command = "x"\n'),
    ("codex", 'mcp_servers = {other = {command = "x"}}\n'),
    ("crush", '{"mcp": {"other": {"type": "http"}}}'),
    ("gemini", GEMINI),
    ("grok", '[permission]\nallow = [\n  "Read",  # safe\n]\n'),
    ("grok", '[permission]\ndeny = ["Bash"]\n'),
    ("hermes", HERMES),
    ("hermes", "model: x\n# The end\n"),
    ("hermes", "mcp_servers: {time: {command: x}}\n"),
    ("omp", '{\n    "mcpServers": {\n        "other": {}\n    }\n}\n'),
    ("opencode", '{\n  "mcp": {\n    "other": {},\n  }, // mine\n}\n'),
    ("pi", '{"$schema": "é"}'),
]


def connection(home, agent, command=COMMAND, **env):
    return AgentConnection(CATALOG.named(agent), {"HOME": str(home), "PATH": ""} | env, command)


def change(connection, remove=False):
    asyncio.run(connection.carry_out(connection.propose(remove), remove))


def write(home, agent, content):
    (path := home / FILES[agent]).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize(("agent", "text"), THEIRS)
def test_removing_gives_back_every_byte(agent, text, windows, tmp_path):
    before = ("\ufeff" + text.replace("\n", "\r\n") if windows else text).encode()
    path, ours = write(tmp_path, agent, before), connection(tmp_path, agent)
    path.rename(kept := tmp_path / "dotfile")
    path.symlink_to(kept)
    kept.chmod(0o640)
    assert ours.state() == "absent"
    change(ours)
    assert (ours.state(), list(ours.programs()), ours.propose(False).edits) == ("connected", [COMMAND], [])
    assert path.is_symlink() and kept.stat().st_mode & 0o777 == 0o640
    after = iter(kept.read_bytes())
    assert all(byte in after for byte in before)
    change(ours, remove=True)
    assert kept.read_bytes() == before


@pytest.mark.parametrize("agent", FILES)
def test_a_file_that_was_made_goes_again(agent, tmp_path):
    change(ours := connection(tmp_path, agent))
    assert {path: path.read_text() for path in tmp_path.rglob("*") if path.is_file()} == ours.as_text()
    moved = connection(tmp_path, agent, "/new/covey")
    assert moved.state() == "stale"
    change(moved)
    assert (moved.state(), list(moved.programs())) == ("connected", ["/new/covey"])
    change(ours, remove=True)
    assert not any(path.is_file() for path in tmp_path.rglob("*"))


@pytest.mark.parametrize(
    ("agent", "text"),
    [
        *(("hermes", f"mcp_servers:{empty}  # mine\nmodel: x") for empty in ("", " null", " {}")),
        *((agent, "# mine") for agent in ("hermes", "codex")),
        ("gemini", "// mine"),
        ("gemini", '{"mcpServers": null, "hooks": {/* mine */}}'),
    ],
)
def test_an_empty_place_is_filled(agent, text, tmp_path):
    path, ours = write(tmp_path, agent, text), connection(tmp_path, agent)
    change(ours)
    assert ours.state() == "connected" and "mine" in path.read_text()
    change(ours, remove=True)
    assert ours.state() == "absent" and "mine" in path.read_text()


def test_what_the_person_adds_later_stays(tmp_path):
    change(codex := connection(tmp_path, "codex", CODEX_HOME="~/elsewhere"))
    path = tmp_path / "elsewhere/config.toml"
    path.write_text(path.read_text().replace("86500.0", "5.0") + "\n# About the UI\n[tui]\na = 1\n")
    assert codex.state() == "connected"
    change(codex, remove=True)
    assert path.read_text().strip() == "# About the UI\n[tui]\na = 1"

    theirs = {"command": "my-covey-notes"}
    path = write(
        tmp_path, "gemini", json.dumps({"hooks": {"AfterTool": [{"hooks": [{"command": "covey hook"}, theirs]}]}})
    )
    change(gemini := connection(tmp_path, "gemini"))
    assert len(json.loads(path.read_text())["hooks"]["AfterTool"]) == 1
    change(gemini, remove=True)
    assert json.loads(path.read_text()) == {"hooks": {"AfterTool": [{"hooks": [theirs]}]}}


@pytest.mark.parametrize(
    ("agent", "content", "why"),
    [
        ("gemini", '{\n"a": }', "not valid JSON .*line 2"),
        ("gemini", "{} /* open", "not valid JSON"),
        pytest.param("gemini", "[" * 100_000, "not valid JSON", id="deep"),
        ("gemini", "[]", "does not hold a table"),
        ("gemini", '{"hooks": {"BeforeTool": {}}}', "`hooks.BeforeTool` is not a list"),
        ("gemini", "{}".encode("utf-16"), "not UTF-8"),
        ("claude", "{} // mine", "has a comment"),
        ("pi", '{"mcpServers": []}', "`mcpServers` is not a table"),
        ("codex", "a = 1\nb", "not valid TOML"),
        ("codex", "[mcp_servers.covey]\nurl = 'http://127.0.0.1:1'", "is not Covey's"),
        ("hermes", "a: 1\n b: [", "not valid YAML .*line 2"),
        ("hermes", "all: &all\n  a: {b: 1}\nmcp_servers: *all\n", "cannot be edited safely"),
    ],
)
def test_a_file_that_cannot_be_edited_is_refused(agent, content, why, tmp_path):
    path = write(tmp_path, agent, content)
    before = path.read_bytes()
    with pytest.raises(CoveyError, match=why) as refusal:
        change(connection(tmp_path, agent))
    assert str(path) in str(refusal.value) and path.read_bytes() == before


def test_one_bad_file_stops_the_change_to_the_other(tmp_path):
    (tmp_path / ".grok/hooks").mkdir(parents=True)
    os.mkfifo(tmp_path / ".grok/hooks/covey.json")
    with pytest.raises(CoveyError, match="cannot be written"):
        change(connection(tmp_path, "grok"))
    assert not (tmp_path / ".grok/config.toml").exists()


WORDS = st.text('ab"\\/*#,:{}[] \né', max_size=5)
VALUES = st.recursive(
    WORDS | st.integers(0, 9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
WRITERS = {
    "a.json": json.dumps,
    "b.json": lambda data: json.dumps(data, indent=1),
    "a.toml": tomlkit.dumps,
    "a.yaml": yaml.safe_dump,
}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(
    theirs=st.dictionaries(WORDS, VALUES, max_size=3), servers=st.dictionaries(WORDS, VALUES, min_size=1, max_size=2)
)
def test_any_settings_take_the_server_and_give_it_back(name, theirs, servers):
    syntax, data, server = syntax_of(Path(name)), theirs | {"servers": servers}, {"command": COMMAND, "args": ["mcp"]}
    ours = {"servers": {"covey": server}}
    text = edited(syntax, WRITERS[name](data), changes.to_add(data, ours))
    assert syntax.parse(text) == theirs | {"servers": servers | {"covey": server}}
    assert syntax.parse(edited(syntax, text, changes.to_remove(syntax.parse(text), ours))) == data
