"""A host that runs out of descriptors says so, leaves no process behind, and is whole again afterwards."""

import asyncio
import importlib
import logging
import os
import resource
from contextlib import contextmanager, suppress

import psutil
import pytest

from covey.agents.catalog import Catalog
from covey.base.file_watching import path_watch
from covey.base.signals import Signal, until
from covey.server.mcp.loader import McpLoader
from covey.store.settings_file import SettingsFile
from tests.lab.clients import Web, call, mcp_over_http
from tests.lab.host import running
from tests.lab.inside import run_inside
from tests.lab.panes import Shell
from tests.lab.waiting import eventually


@contextmanager
def no_descriptors():
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limit[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limit)


async def the_first_client(host):
    """The SDK is loaded, but it imports more as its server is made."""
    # The host's own watches may complain meanwhile.
    logging.disable(logging.WARNING)
    await asyncio.to_thread(importlib.import_module, "covey.server.mcp.server")
    with no_descriptors():
        opening = asyncio.create_task(McpLoader(host.dispatch, host.services[Catalog]).server())
        await asyncio.wait([opening], timeout=0.1)
        assert not opening.done()
    await opening


@pytest.mark.linux
def test_the_mcp_door_opens_once_there_are_descriptors_again(stopped_covey):
    run_inside(stopped_covey, the_first_client)


@pytest.mark.parametrize("text", [None, "port = 1234"])
def test_settings_that_could_not_be_read_for_want_of_descriptors_are_read_again(tmp_path, text):
    if text:
        (tmp_path / "config.toml").write_text(text)

    async def check():
        settings = SettingsFile(str(tmp_path), (), ())
        with no_descriptors():
            settings.reload()
        assert "Too many open files" in settings.problem
        settings.refresh()
        assert settings.problem is None

    asyncio.run(check())


@pytest.mark.linux
def test_a_watch_that_could_not_begin_begins_later(tmp_path, monkeypatch):
    monkeypatch.setattr(path_watch, "STARVED_SECONDS", 0.01)
    path, seen, looked = tmp_path / "file", [], Signal()

    def look():
        seen.append(path.exists())
        looked.emit()

    async def check():
        with no_descriptors():
            following = asyncio.create_task(path_watch.follow([path], look))
            assert await until(lambda: seen, looked, timeout=20)
        path.touch()
        assert await until(lambda: seen[-1], looked, timeout=20)
        following.cancel()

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
