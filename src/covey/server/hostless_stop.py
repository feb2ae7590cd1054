"""`covey stop` for when no host can do it: the keeper was killed, the host cannot start, or a socket has gone.

Arguments: the settings folder, the state folder, the code and the sentence that say why there is no host, and then
the command's own. If nothing of that home is running after all, that error is the answer.
"""

import asyncio
import json
import os
import signal
import sys
from functools import partial
from pathlib import Path

import psutil

from covey import home, home_processes
from covey.base import processes
from covey.base.errors import ERRORS_BY_CODE, CoveyError, NotAllowedError
from covey.server.hostless_failure import fail
from covey.store.database_file import checkpoint_unused
from covey.workspace import stray_processes


def _check_owner(settings: str, keepers: list[psutil.Process]) -> None:
    """Refuse on any sign of an agent or of a pane, since with no host there is no policy and no card."""
    # Imported here, so that `stop` is quick to say that nothing is running.
    from covey.agents.catalog import Catalog

    catalog = Catalog(Path(settings, "agents"))
    markers = {"COVEY_TOKEN", *(name for agent in catalog for name in agent.markers)}
    is_owner = not any(map(os.environ.get, markers))
    try:
        for process in processes.ancestry(os.getppid()):
            if process in keepers or catalog.recognise(processes.command_line(process)):
                is_owner = False
    except psutil.Error:
        is_owner = False
    if not is_owner:
        raise NotAllowedError("With no host, only the owner may stop Covey, from a terminal outside any pane or agent.")


async def _end_everything(state: str, hosts: list[psutil.Process], keepers: list[psutil.Process]) -> None:
    # A keeper that ran on would start another host in place of one that had to be killed.
    processes.signal_each(keepers, signal.SIGSTOP)
    try:
        await processes.end_all(lambda: list(filter(processes.is_alive, hosts)), signals=[signal.SIGTERM])
        await processes.end_all(partial(stray_processes.find, state, keepers))
    finally:
        await processes.end_all(lambda: list(filter(processes.is_alive, keepers)), signals=[signal.SIGKILL])


def stop(settings: str, state: str) -> str | None:
    """End all that runs of a home, and say so. None means that nothing did."""
    hosts = home_processes.find(home_processes.HOST, state)
    keepers = home_processes.find(home_processes.KEEPER, state)
    was_killed = not keepers and home.keeper_was_killed(state)
    left_over = stray_processes.find(state)
    if not (hosts or keepers or was_killed or left_over):
        return None
    _check_owner(settings, keepers)
    lines = [f"{home.KEEPER_KILLED}."] if was_killed else []
    if left_over:
        lines.append(f"Ended what still ran in no pane: {stray_processes.describe(left_over)}.")
    asyncio.run(_end_everything(state, hosts, keepers))
    for name in home.REVIVES, home.KEEPS:
        home.set_flag(os.path.join(state, name), False)
    checkpoint_unused(os.path.join(state, home.DATABASE))
    return "\n".join([*lines, "Covey has stopped."])


def main(settings: str, state: str, code: str, why_no_host: str, *argv: str) -> int:
    # Any other word, such as another machine's name, is for a host to make sense of.
    is_plain_stop = set(argv) <= {"stop", "--json", "--"}
    try:
        done = stop(settings, state) if is_plain_stop else None
        if done is not None:
            print(json.dumps({"done": done}) if "--json" in argv else done)
            return 0
    except CoveyError as error:
        return fail(argv, error)
    return fail(argv, ERRORS_BY_CODE[code](why_no_host))


sys.exit(main(*sys.argv[1:]))
