"""`agents` and `connect` from the command line, and what they do for the real agents."""

import json
import subprocess

import pytest

from covey.agents.catalog import Catalog
from covey.agents.launch.connect.connection import HOOK_COMMAND
from tests.lab.panes import Shell
from tests.lab.terminal import Terminal


def known(covey, *args):
    return {one["agent"]: one for one in covey.json("agents", *args)["agents"]}


def test_agents_are_listed_and_connected(stopped_covey):
    covey, runs = stopped_covey, stopped_covey.root / "runs"
    (program := covey.user_home / ".local/bin/aider").parent.mkdir(parents=True)
    program.write_text(f"#!/bin/sh\necho >> {runs}; echo aider v0.86.1.\n")
    program.chmod(0o755)
    covey.start()
    agents = known(covey, "--quick")
    assert len(agents) == 28 and not runs.exists()
    assert [name for name, one in agents.items() if one["installed"]] == ["aider"]
    assert (agents["aider"]["can"], agents["aider"]["tested"]) == (["start"], None)
    assert known(covey)["aider"]["version"] == "0.86.1"
    assert covey.run("agents").stdout.splitlines()[1].split() == ["aider", "0.86.1", "untested", "start", "-", "-"]
    assert runs.read_text() == "\n"
    program.write_text("#!/bin/sh\necho 0.87.0\n")
    assert known(covey)["aider"]["version"] == "0.87.0"

    file, command = covey.user_home / ".gemini/settings.json", str(covey.home / "bin/covey")
    for answer, said in ("n", "Nothing was changed"), ("y", "Gemini CLI is connected"):
        with Terminal(["sh", "-c", f"{covey.exe} connect gemini; cat"], covey.env, covey.folder) as terminal:
            terminal.expect("Make this change? [y/N]")
            assert "+ mcpServers.covey" in terminal.text and not file.exists()
            terminal.send(f"{answer}\r")
            terminal.expect(said)
    assert json.loads(file.read_text())["mcpServers"]["covey"]["command"] == command
    assert "tools" in known(covey, "--quick")["gemini"]["can"] and "tools" not in agents["gemini"]["can"]
    written = file.stat().st_mtime_ns
    assert not covey.json("connect", "gemini")["changed"]
    assert "- mcpServers.covey" in covey.json("connect", "gemini", "--remove", "--dry-run")["change"]
    assert "no longer the one" in covey.json("connect", "gemini", "--remove", "--shown=other", code=1)["error"]
    assert file.stat().st_mtime_ns == written

    # From a pane it takes a card, and the pane's own variables do not choose the file.
    asked = Shell(covey).run("GEMINI_CLI_HOME=/tmp covey connect gemini --remove --timeout 0 --json").json
    assert file.exists()
    covey.json("approve", asked["approval"])
    covey.json("wait", "--approval", asked["approval"])
    assert not file.exists()

    printed = json.loads(covey.run("connect", "--print").stdout)
    assert printed == {"mcpServers": {"covey": {"command": command, "args": ["mcp"]}}}
    assert covey.run("connect", "codex", "--print", "--line").stdout == f"codex mcp add covey -- {command} mcp\n"
    assert "--print" in covey.json("connect", "aider", code=1)["error"]


def test_outside_covey_a_hook_starts_no_program():
    done = subprocess.run(["/bin/sh", "-c", HOOK_COMMAND], env={"PATH": "/nowhere"}, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def calls_status(lab, agent, run):
    """Who Covey takes the agent for."""
    asking, answering = lab.model.say(tool=agent.mcp("status")), lab.model.say("Done.")
    run()
    tools = asking.request.tools
    assert len(tools) == len(set(tools)) and sum("digest" in tool for tool in tools) <= 1
    return answering.request.tool_result


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode", "pi"])
def test_a_connected_agent_calls_covey_from_outside_and_from_a_pane(lab, name):
    covey, agent, definition = lab.covey, lab.agent(name), Catalog().named(name)
    connected = covey.run("connect", name)
    assert connected.returncode == 0 and ("It first runs" in connected.stdout) == bool(definition.connect.add)

    def outside():
        # Codex begins without a server that is slow to start, unless that server is required.
        flags = {"claude": ["--allowedTools=mcp__covey"], "codex": ["-c", "mcp_servers.covey.required=true"]}
        argv = [name, *flags.get(name, []), *(word.replace("{prompt}", "Who") for word in definition.launch.once)]
        done = subprocess.run(argv, env=covey.env, cwd=covey.folder, input="", capture_output=True, text=True)
        assert "Done." in done.stdout and "hook" not in done.stderr.lower(), done.stderr

    def in_a_pane():
        turn = covey.json("new", "--agent", name, "--name", "inside", "--once", "--prompt", "Who")["turn"]
        assert covey.json("wait", "--turn", turn)["reply"] == "Done."

    assert "guest:" in calls_status(lab, agent, outside)
    assert known(covey, "--quick")[name]["last_call"]
    # The test of Gemini CLI's day of work has it connected in a pane.
    if name != "gemini":
        assert "inside" in calls_status(lab, agent, in_a_pane)
    assert covey.json("connect", name, "--remove")["changed"]
    assert known(covey, "--quick")[name]["connection"] == "absent"
