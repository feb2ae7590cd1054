"""The far end of a link: `covey relay` joins another machine's host to this one."""

import asyncio
import os
from contextlib import suppress
from dataclasses import dataclass, field

from covey import __version__, wire
from covey.api.answer import Answer
from covey.api.dispatch import Dispatch
from covey.api.page_commands import PageCommand, PageCommands, RunAction
from covey.api.streaming import StreamedResult
from covey.api.tool import Call
from covey.base.errors import CoveyError
from covey.base.signals import Throttle
from covey.features.machines.channel import Breach, Channel, Heard, check_answer
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.numbering import Numbering
from covey.features.machines.protocol import MARK, Greeting, Hello, Invocation, Reply, Sequel, Stored
from covey.features.panes.starter import PaneStarter
from covey.features.waiting.tools.wait import Wait
from covey.server.cli.arguments import CommandLine, parse
from covey.server.disconnects import HungUp
from covey.server.http.uploads import MAX_UPLOAD, Uploads
from covey.server.page.overview import Overviews
from covey.server.page.pages import Pages
from covey.server.socket.connection import Connection
from covey.workspace.closing import Closer

# The near host reads and checks each overview whole, so it gets fewer than a page does.
OVERVIEW_DELAY = 0.05


@dataclass
class LinkServer:
    machines: Machines
    dispatch: Dispatch
    overviews: Overviews
    pages: Pages
    stage: PageCommands
    closer: Closer
    starter: PaneStarter
    uploads: Uploads
    _starting: set[Machine] = field(default_factory=set, init=False)
    _last: bytes = field(default=b"", init=False)
    _stale: bool = field(default=False, init=False)

    def __post_init__(self) -> None:
        self._later = Throttle(self._publish)
        self.machines.from_near.questions |= {"ready": self._ready, "call": self._call, "upload": self._upload}
        self.pages.stirred.connect(self._stirred)
        self.stage.cued.connect(self._cue)

    async def serve(self, connection: Connection, call: Call) -> None:
        """Whoever holds a relay says who each caller is, so it must be the owner's."""
        if not call.caller.is_owner:
            raise CoveyError(f"Only the owner can link a machine, and this call is from {call.caller.name}.")
        connection.send(wire.RELAY)
        connection.writer.write(MARK + Greeting(version=__version__, identity=self.machines.identity).packed() + b"\n")
        with suppress(asyncio.IncompleteReadError, asyncio.LimitOverrunError, ValueError, Breach, CoveyError):
            hello = Hello.model_validate_json(await connection.reader.readuntil())
            channel = Channel(connection.reader, connection.writer, MAX_UPLOAD + 4096)
            try:
                machine = self.machines.admit(hello.identity, hello.name)
            except CoveyError as error:
                await channel.refuse(error)
                raise
            machine.numbered_as = Numbering(hello.your_number, hello.your_name)
            (self._starting.add if hello.start else self._starting.discard)(machine)
            self.stage.links += 1
            try:
                await self.machines.serve(machine, channel)
            finally:
                self.stage.links -= 1
        raise HungUp

    async def _ready(self, machine: Machine, heard: Heard) -> bytes:
        if machine in self._starting:
            if not list(self.starter.workspaces):
                self.starter.workspaces.open(os.path.realpath(os.path.expanduser("~")), {})
            await asyncio.shield(self.closer.wake_dormant(self.starter.relaunch))
        self.machines.mark(machine, "connected")
        self._last = b""
        self._publish()
        return b""

    def _linked(self) -> list[Machine]:
        return [one for one in self.machines if one.target is None and one.state == "connected"]

    def _stirred(self) -> None:
        if self.stage.links:
            self._stale = True
            self._later.ask(OVERVIEW_DELAY)

    def _publish(self) -> None:
        self._later.cancel()
        self._stale, body = False, self.overviews.sight().packed()
        if body != self._last:
            self._last = body
            for machine in self._linked():
                machine.tell("overview", body)

    def _catch_up(self) -> None:
        """Before saying anything about a pane that the near end may not have heard of."""
        if self._stale:
            self._publish()

    def _cue(self, cue: PageCommand) -> None:
        for machine in self._linked() if not isinstance(cue, RunAction) else ():
            self._catch_up()
            machine.tell("cue", cue.model_dump_json().encode())

    async def _call(self, machine: Machine, heard: Heard) -> bytes:
        asked, channel, numbering = Invocation.model_validate_json(heard.body), machine.channel, machine.numbered_as

        def on_loss(command: list[str]) -> None:
            if channel and command[0] == Wait.name:
                channel.report(
                    heard,
                    Sequel.model_validate(
                        parse(self.dispatch.command(Wait.name), CommandLine.split(command)).arguments
                    ).packed(),
                )

        caller = machine.caller(asked.who)
        call = Call(caller, on_loss=on_loss, relayed=True)
        result = (await self.dispatch.call(call, asked.tool, asked.arguments)).result
        if isinstance(result, StreamedResult):
            check_answer(result.characters())
        result = numbering.apply(result) if numbering else result
        answer = Answer(result, caller)
        fields = answer.fields()
        fields.pop("notice", None)
        self._catch_up()
        return Reply(plain=answer.forwarded(), fields=fields, exit_code=result.exit_code()).packed()

    async def _upload(self, machine: Machine, heard: Heard) -> bytes:
        name, _, data = heard.body.partition(b"\0")
        return Stored(path=await self.uploads.store(name.decode(), data)).packed()
