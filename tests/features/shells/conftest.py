"""One host for all the tests of a file, and shells in it that each have a home of their own."""

import itertools
import json
import shutil
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import pytest

from covey.terminal.shell import startup
from tests.conftest import throwaway_covey
from tests.lab.clients import Web
from tests.lab.host import Covey

PROMPTS = {
    "bash": (".bashrc", "PS1='$ '\n"),
    # Old bash has no bracketed paste either.
    "bash3": (".bashrc", "PS1='$ '; bind 'set enable-bracketed-paste off'\n"),
    "zsh": (".zshrc", "PS1='$ '\n"),
    "fish": (".config/fish/config.fish", "set fish_greeting; function fish_prompt; echo '$ '; end\n"),
    "dash": (".shinit", "PS1='$ '\n"),
}


class Pane:
    """Calls go over HTTP as the owner, which takes a tenth of the time that starting the command does."""

    def __init__(self, host: "Host", number: int, home: Path) -> None:
        self.host, self.id, self.home = host, number, home

    def call(self, tool, **arguments):
        return self.host.call(tool, pane=self.id, **arguments)

    def run(self, command, **options):
        ran = self.call("run", command=command, **{"timeout": 8} | options)
        assert "error" not in ran, f"{ran}\n{self.screen}"
        return ran

    def outcome(self, command):
        ran = self.run(command)
        assert ran["status"] == "finished", self.screen
        return ran["output"], ran["exit_code"]

    def refusal(self):
        return self.call("run", command="echo typed", timeout=1)["error"]

    def enter(self, text):
        """Type a line as a person would, and wait for the response."""
        return self.call("send", text=text, enter=True, wait=True, timeout=8)

    def see(self, regex):
        assert self.call("wait", regex=regex, timeout=8)["match"] is not None, self.screen

    @property
    def screen(self):
        return self.call("read")["text"]

    @property
    def log(self):
        return self.call("commands")["commands"]


class Host:
    def __init__(self, covey: Covey) -> None:
        self.covey, self._web, self._numbers = covey, Web(covey), itertools.count()
        self._token = self._web.sign_in()

    def call(self, tool, **arguments):
        return self._web.request(f"/api/tools/{tool}", arguments, self._token)[1]

    def as_agent(self, tool, **arguments):
        """The answer as a pane's program gets it."""
        flags = [f"--{name}={value}" for name, value in arguments.items() if name != "pane"]
        return json.loads(self.covey.run(tool, arguments["pane"], "--json", *flags, env=self._pane_caller).stdout)

    @cached_property
    def _pane_caller(self):
        return {"COVEY_TOKEN": self.shell("bash").outcome("printf $COVEY_TOKEN")[0]}

    def open(self, *argv, home=None):
        opened = self.call("new", command=list(map(str, argv)))
        return Pane(self, opened["pane"], home or self.covey.user_home)

    def shell(self, kind, rc="", marks=True, program=None):
        """A shell whose start-up file sets a plain prompt and then holds `rc`."""
        home = self.covey.root / f"home-{next(self._numbers)}"
        name, prompt = PROMPTS[kind]
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(prompt + rc + "\n")
        # Without this folder fish starts a long job that reads every manual page.
        (home / ".local/share/fish/generated_completions").mkdir(parents=True)
        (home / ".cache/fish/generated_completions").mkdir(parents=True)
        program = program or shutil.which(kind.rstrip("3"))
        assert program, f"There is no {kind} to test with; run scripts/setup."
        argv, env = [str(program)], {"HOME": str(home), "ENV": str(home / name)}
        if marks:
            argv, env = startup.integrate(argv, env)
        if kind == "bash3":
            argv[-1] = _as_old_bash(Path(argv[-1]), home / "old.bash")
        return self.open("env", *(f"{name}={value}" for name, value in env.items()), *argv, home=home)

    def relayed_shell(self, kind, relay, marks=True):
        """A shell behind the Python program `relay`, which is called `ssh` so that Covey expects a shell there."""
        folder = self.covey.root / f"relay-{next(self._numbers)}"
        folder.mkdir()
        (folder / "ssh").symlink_to(sys.executable)
        (folder / "relay.py").write_text(relay)
        name = kind.rstrip("3")
        (folder / name).write_text(f'#!/bin/sh\nexec {folder}/ssh {folder}/relay.py {name} "$@"\n')
        (folder / name).chmod(0o755)
        return self.shell(kind, marks=marks, program=folder / name)


def _as_old_bash(script: Path, copy: Path) -> Path:
    """No registry has bash 3.2, so the script is told that this bash is one. On macOS, /bin/bash really is."""
    version = "$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1]))"
    assert version in script.read_text()
    copy.write_text(script.read_text().replace(version, "302"))
    return copy


@pytest.fixture(scope="module")
def host(request: pytest.FixtureRequest, system_programs: Path) -> Iterator[Host]:
    with throwaway_covey(request.node, [system_programs]) as covey:
        covey.start()
        yield Host(covey)
