"""A host's services in one process with a test, for what no door shows: its memory, or a disk that fills mid-call.

That process is one of its own, since a host takes over its folder, its descriptors and its children.
"""

import asyncio
import importlib
import os
import subprocess
import sys
import traceback
from pathlib import Path

from covey.access.identity.callers import OWNER, in_pane
from covey.access.policy.rules import DEFAULTS
from covey.api.dispatch import Dispatch
from covey.api.lifecycle import HostLifecycle
from covey.api.tool import Call
from covey.home import DATABASE, Home
from covey.keeper.link import KeeperLink
from covey.server.build import build_host, read_settings
from covey.store.database import Database, migrations
from covey.workspace.panes import Panes
from covey.workspace.workspaces import Workspaces
from tests.lab.host import COMMAND_TIMEOUT

URL = "http://127.0.0.1:1"


class Host:
    """A host that serves no socket, with a real keeper."""

    def __init__(self):
        self.folder = os.getcwd()
        home = Home.find()
        os.makedirs(home.state, exist_ok=True)
        os.chdir(home.state)
        self.services = build_host(home, URL, read_settings(home), Database(DATABASE, migrations()), KeeperLink())
        self.dispatch = self.services[Dispatch]
        self.services[Workspaces].open(self.folder, os.environ)

    async def call(self, tool, by=None, **arguments):
        caller = in_pane(self.services[Panes].find(by)) if by else OWNER
        return (await self.dispatch.call(Call(caller, self.folder), tool, arguments)).fields()

    def fill_disk(self, full=True):
        """SQLite then refuses every write, with the same kind of error."""
        self.services[Database].execute(f"PRAGMA query_only = {int(full)}")


def run_inside(covey, *stories):
    """Tell some stories in turn to one host. Each is a module's async function, and is given a `Host`."""
    names = [f"{story.__module__}:{story.__name__}" for story in stories]
    env = covey.env | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with open(covey.root / "inside.log", "w+") as log:
        command = [sys.executable, "-m", __name__, *names]
        done = subprocess.run(command, env=env, cwd=covey.folder, stdout=log, stderr=log, timeout=COMMAND_TIMEOUT)
        log.seek(0)
        said = log.read()
    assert not (done.returncode or said), said


async def main():
    host = Host()
    try:
        for group in DEFAULTS:
            await host.call("policy", action="group", name=group.key, rule="allow")
        for module, _, story in (name.partition(":") for name in sys.argv[1:]):
            await asyncio.wait_for(getattr(importlib.import_module(module), story)(host), COMMAND_TIMEOUT / 2)
    except BaseException:
        traceback.print_exc()
    host.fill_disk(False)
    await host.services[HostLifecycle].stop()
    os._exit(0)


if __name__ == "__main__":
    asyncio.run(main())
