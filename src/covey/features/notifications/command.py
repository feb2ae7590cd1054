"""`notifications.command`: the person's own program, which is run for each notification."""

import asyncio
import logging
import os
from asyncio.subprocess import STDOUT
from contextlib import suppress

from covey.base.errors import StorageError
from covey.base.redact import redact
from covey.base.signals import background
from covey.base.subprocesses import capture
from covey.base.text import printable
from covey.features.events.event import event_line
from covey.features.events.log import EventLog, Recorded
from covey.features.needs.unseen import UnseenNeeds
from covey.features.notifications.events import OwnerEvent
from covey.store.settings_file import SettingsFile
from covey.workspace.workspaces import Workspaces

SETTING = "notifications.command"
SECONDS = 30.0
MAX_RUNNING = 4
MAX_WAITING = 100
_OUTPUT_BYTES = 2000
log = logging.getLogger(__name__)


class NotificationCommand:
    """Records each notification as an event, and gives that to the program as data. No shell is involved."""

    def __init__(self, events: EventLog, settings: SettingsFile, workspaces: Workspaces, unseen: UnseenNeeds) -> None:
        self._events = events
        self._settings = settings
        self._workspaces = workspaces
        self._unseen = unseen
        self._places = asyncio.Semaphore(MAX_RUNNING)
        self._unfinished = 0

    @property
    def is_set(self) -> bool:
        return bool(self._settings.current.notifications.command)

    def announce(self, event: OwnerEvent) -> None:
        recorded = self._events.record(event)
        if not self.is_set:
            return
        if self._unfinished >= MAX_RUNNING + MAX_WAITING:
            self._complain(f"It is too slow: {MAX_WAITING} notifications wait for it, so later ones are left out.")
            return
        self._unfinished += 1
        background(self._run_in_turn(recorded))

    async def _run_in_turn(self, recorded: Recorded) -> None:
        try:
            async with self._places:
                # A full disk must not keep a notification from the person.
                with suppress(StorageError):
                    await self._events.synced(recorded.id)
                if self.is_set and (problem := await self._run(recorded)):
                    self._complain(problem)
        finally:
            self._unfinished -= 1

    async def _run(self, recorded: Recorded) -> str | None:
        """Run the program, and return what went wrong, if anything did."""
        program, *arguments = self._settings.current.notifications.command
        fields = recorded.fields()
        variables = {
            "COVEY_EVENT_KIND": fields["kind"],
            "COVEY_EVENT_PANE": str(fields["pane"] or ""),
            "COVEY_EVENT_TITLE": printable(fields["details"]["title"]),
            "COVEY_EVENT_TEXT": printable(fields["details"]["text"]),
        }
        argv = [os.path.expanduser(program), *arguments]
        env = self._workspaces.latest_environment() | variables
        line = f"{event_line(fields)}\n".encode()
        try:
            ran = await capture(argv, env, SECONDS, STDOUT, stdin=line, tail=_OUTPUT_BYTES)
        except OSError as error:
            return f"{program} cannot be run: {error.strerror}."
        if ran is None:
            return f"{program} was ended, as it had not finished after {SECONDS:g} s."
        if ran.code:
            said = redact(ran.stdout[-_OUTPUT_BYTES:].decode(errors="replace")).strip().rpartition("\n")[2]
            return f"{program} exited with code {ran.code}{f': {said}' if said else '.'}"
        return None

    def _complain(self, problem: str) -> None:
        """Keep a notice of a failure. It is no notification itself, or it would fail in its turn."""
        log.warning("%s: %s", SETTING, printable(problem))
        self._unseen.keep_notice(SETTING, problem)
