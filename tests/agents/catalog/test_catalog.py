"""The catalog, the person's own files in it, and agents that Covey knows little about."""

import json
import sys
from pathlib import Path

import pytest

from covey.agents.catalog import Catalog
from covey.agents.launch.launcher import Launcher, LaunchRequest
from covey.base.errors import CoveyError
from tests.lab.panes import listed, report
from tests.lab.waiting import eventually

OWN = 'name = "Mine"\nexecutables = ["mine"]\n'
RULE = '[[rules]]\nname = "{}"\nstate = "working"\nregion = "{}"\npattern = "{}"\n'


def catalog_with(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Catalog(folder)


def install(path, text="#!/bin/sh\nexec cat\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return str(path)


def test_every_agent_is_recognised_as_itself(tmp_path):
    catalog = Catalog(tmp_path)
    assert len(list(catalog)) == 28
    for agent in catalog:
        assert agent.install
        assert all(catalog.recognise([f"/usr/bin/{name}"]) is agent for name in agent.executables)
        assert (agent.tested is None) == (agent.input is None)


def test_a_name_that_other_programs_have_too_proves_nothing(tmp_path):
    catalog = Catalog(tmp_path)
    for name in "pi", "amp", "cn", "goose", "grok", "crush", "kilo", "omp":
        assert catalog.recognise([name], surely=True) is None
    (tmp_path / "cn").symlink_to(install(tmp_path / "node_modules/@continuedev/cli/dist/cn.js"))
    assert catalog.recognise(["node", str(tmp_path / "cn")], surely=True).id == "continue"
    assert catalog.recognise(["claude"], surely=True).id == "claude"


def test_an_override_changes_only_the_keys_that_it_has(tmp_path):
    before = Catalog(tmp_path).named("claude")
    own = '\ufeffmodels = ["mine"]\nlaunch.env.A = "b"\ninput.column = 3\n'
    own += RULE.format("menu", "title", "x") + RULE.format("new", "footer", "y")
    catalog = catalog_with(tmp_path, claude=own.replace("\n", "\r\n"))
    after = catalog.named("claude")
    assert catalog.problems == []
    assert (after.models, after.launch.env, after.input.column) == (["mine"], {"A": "b"}, 3)
    assert (after.launch.files, after.input.above) == (before.launch.files, before.input.above)
    assert [rule.name for rule in after.rules] == ["new", *(rule.name for rule in before.rules)]
    assert next(rule.pattern for rule in after.rules if rule.name == "menu") == "x"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (OWN + "[launch]\nresum = []", "`launch.resum` is not a known key"),
        ('name = "Mine"', "`executables` is missing"),
        (OWN + 'markers = "ONE"', "`markers`: it should be a list"),
        (OWN + RULE.format("a", "title", "(open"), "`rules[0].pattern`: this is not a regular expression"),
        (OWN + RULE.format("a", "footer", "x"), "need an [input] table"),
        (OWN + "[input]\nfirst_row = '['\ncolumn = 2\nbelow = ''", "`input.first_row`: it should be a reg"),
        (OWN + 'hooks = "../mine"', "`hooks`: '../mine' is not one of claude, codex"),
        (OWN + 'transcript = "lines"', "`transcript`: 'lines' is not one of claude, codex"),
        (OWN + 'interrupt = "Escap"', "`interrupt`: "),
        (OWN + "launch.files.'../x'.a = 1", "`launch.files"),
        (OWN + "oops\n", "line 3"),
        (b"\xff\xfe", "it is not UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_its_key_and_passed_over(tmp_path, text, complaint):
    catalog = catalog_with(tmp_path, mine=text, other=OWN.replace("Mine", "Other"), codex="nme = 1")
    assert (catalog.get("mine"), catalog.get("other").name, catalog.get("codex").name) == (None, "Other", "Codex")
    assert [problem.split(".toml")[0] for problem in catalog.problems] == [f"{tmp_path}/codex", f"{tmp_path}/mine"]
    with pytest.raises(CoveyError) as refusal:
        catalog.named("mine")
    assert complaint in str(refusal.value)


@pytest.fixture
def launch(tmp_path, clock):
    def launch(name, **env):
        install(tmp_path / ".nvm/versions/node/v24.1.0/bin" / name)
        launcher = Launcher(str(tmp_path / "state"), "http://127.0.0.1:1/mcp")
        agent = Catalog(tmp_path).named(name)
        env = {"HOME": str(tmp_path), "PATH": "", **env}
        wiring = clock.run(launcher.wiring(agent, env))
        clock.run(wiring.write_files())
        return launcher.program(agent, env, LaunchRequest(), wiring)

    return launch


def test_an_agent_is_found_in_a_usual_folder_and_so_is_its_interpreter(launch, tmp_path):
    program = launch("gemini")
    assert program.argv == [str(tmp_path / ".nvm/versions/node/v24.1.0/bin/gemini")]
    assert program.env["PATH"].endswith(":" + str(Path(program.argv[0]).parent))


def test_settings_in_a_variable_are_added_to(launch):
    theirs = '{"plugin": ["a",], /* mine */ "mcp": {"docs": {"url": "http://x//y,]"}}} // end'
    once = launch("opencode", OPENCODE_CONFIG_CONTENT=theirs).env["OPENCODE_CONFIG_CONTENT"]
    both = json.loads(once)
    assert (both["plugin"][0], len(both["plugin"]), list(both["mcp"])) == ("a", 2, ["docs", "covey"])
    assert both["mcp"]["docs"] == {"url": "http://x//y,]"}
    assert launch("opencode", OPENCODE_CONFIG_CONTENT=once).env["OPENCODE_CONFIG_CONTENT"] == once
    with pytest.raises(CoveyError, match="OPENCODE_CONFIG_CONTENT is not JSON"):
        launch("opencode", OPENCODE_CONFIG_CONTENT="{")


def test_settings_in_a_file_are_added_to_in_a_copy(launch, tmp_path):
    text = '\ufeff{"hooks": {"Stop": ["mine"]},\r\n"ui": {"theme": "x"}}'
    (theirs := tmp_path / "system-defaults.json").write_bytes(text.encode())
    variable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
    for env in {variable: str(theirs)}, {"QWEN_CODE_SYSTEM_SETTINGS_PATH": str(tmp_path / "settings.json")}:
        both = json.loads(Path(launch("qwen", **env).env[variable]).read_text())
        assert (both["ui"], both["hooks"]["Stop"][0], len(both["hooks"]["Stop"])) == ({"theme": "x"}, "mine", 2)
    assert theirs.read_bytes() == text.encode()


TOY = f"""#!{sys.executable}
import os, sys
while True:
    print("\\x1b]7501;state=done\\a\\n----\\n> \\n----\\x1b[A\\x1b[3G", end="", flush=True)
    line = sys.stdin.readline()
    print("\\x1b]7501;state=working\\a\\n\\nHeard:", line.upper(), flush=True)
"""


def test_agents_that_covey_has_never_met(stopped_covey):
    covey, programs = stopped_covey, stopped_covey.user_home / ".local/bin"
    install(programs / "mine", TOY)
    for name in "aider", "cursor-agent":
        install(programs / name)
    catalog_with(covey.home / "agents", mine=OWN + "[input]\nfirst_row = '^>'\ncolumn = 2\nbelow = '-'", bad="nme = 1")
    covey.start()
    assert "bad.toml: " in covey.run("new", "--agent", "bad").stderr

    mine = covey.json("new", "--agent", "mine")["pane"]
    result = covey.json("prompt", mine, "hello")
    assert (result["status"], result["reply"]) == ("answered", "")
    assert "`read` shows its screen" in result["reason"]
    assert "HELLO" in covey.json("read", mine)["text"]

    aider = covey.json("new", "--agent", "aider")["pane"]
    report(covey, aider, "state=working")
    eventually(lambda: listed(covey, aider)["state"] == "working")
    for refused in covey.run("prompt", aider, "hello"), covey.run("new", "--agent", "aider", "--prompt", "hello"):
        assert refused.returncode == 1
        assert "does not know the input box of Aider" in refused.stderr
    turn = covey.json("new", "--agent", "cursor", "--prompt", "hello")["turn"]
    assert "cannot follow its turns" in covey.json("wait", "--turn", turn, code=1)["reason"]
