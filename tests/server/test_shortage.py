"""A host that runs out of descriptors says so, leaves no process behind, and is whole again afterwards."""

import asyncio
import os
import resource
from contextlib import suppress

import psutil
import pytest

from covey.store.settings_file import SettingsFile
from tests.lab.clients import Web, call, mcp_over_http
from tests.lab.host import running
from tests.lab.panes import Shell
from tests.lab.waiting import eventually


@pytest.mark.parametrize("text", [None, "port = 1234"])
def test_settings_that_could_not_be_read_for_want_of_descriptors_are_read_again(tmp_path, text):
    if text:
        (tmp_path / "config.toml").write_text(text)

    async def check():
        settings, limit = SettingsFile(str(tmp_path), (), ()), resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, limit[1]))
        try:
            settings.reload()
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limit)
        assert "Too many open files" in settings.problem
        settings.refresh()
        assert settings.problem is None

    asyncio.run(check())


@pytest.mark.linux
def test_a_host_that_ran_out_of_descriptors_recovers(covey):
    shell, web = Shell(covey), Web(covey)
    token, owner, host = shell.token, web.sign_in(), covey.host()
    keeper, limit = psutil.Process(covey.json("panes")["panes"][0]["pid"]).parent(), host.rlimit(psutil.RLIMIT_NOFILE)

    def errors():
        """One descriptor is for the request's connection, and with each more the work fails at a later step."""
        answers = []
        for spare in range(1, 4):
            used = {int(name) for name in os.listdir(f"/proc/{host.pid}/fd")}
            free = [number for number in range(max(used) + 20) if number not in used]
            host.rlimit(psutil.RLIMIT_NOFILE, (free[spare], limit[1]))
            with suppress(ConnectionError):
                answers.append(web.request("/api/tools/new", {"command": ["sleep", "600"]}, owner)[1])
        return [answer["error"].lower() for answer in answers if "error" in answer]

    found = eventually(errors)
    host.rlimit(psutil.RLIMIT_NOFILE, limit)
    assert all("too many open files" in error for error in found), found
    shown = {pane["pid"] for pane in covey.json("panes")["panes"]}
    eventually(lambda: {child.pid for child in keeper.children() if running(child)} == shown)

    async def use():
        async with mcp_over_http(covey, token) as session:
            return await call(session, "status")

    assert "shell-1" in asyncio.run(use())
