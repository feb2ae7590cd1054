"""The far end of a link: `covey relay` joins another machine's host to this one."""

import asyncio
import os
from collections.abc import Collection, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field

from covey import __version__, wire
from covey.api.answer import Answer
from covey.api.disconnects import HungUp
from covey.api.dispatch import Dispatch
from covey.api.hold_ups import MAX_WORDS, HoldUps, Standing, following
from covey.api.numbering import SPAN, Numbering
from covey.api.page_commands import PageCommand, PageCommands, RunAction
from covey.api.socket_commands import CommandRun, SocketCommand
from covey.api.streaming import StreamedResult
from covey.api.tool import Call
from covey.api.topic_values import TopicValues
from covey.api.topics import AnyTopic, StaleTopic
from covey.base.errors import CoveyError, NotAllowedError
from covey.base.redact import redact
from covey.base.signals import Throttle
from covey.base.text import one_line, valid
from covey.base.waits import Waits
from covey.features.machines.channel import Channel, Incoming, ProtocolViolation, check_answer
from covey.features.machines.machines import Machine, Machines
from covey.features.machines.protocol import (
    MARK,
    MAX_HOLDING_CARDS,
    CallStanding,
    FarGreeting,
    FollowUpWait,
    NearGreeting,
    RemoteCall,
    RemoteReply,
)
from covey.features.machines.snapshots import SnapshotFormat
from covey.features.panes.starter import PaneStarter
from covey.features.uploads.uploads import MAX_UPLOAD
from covey.features.waiting.tools.wait import Wait
from covey.workspace.closing import Closer
from covey.workspace.workspaces import Workspaces

# The near host reads and checks each snapshot whole, so it gets fewer than a page does.
SNAPSHOT_DELAY = 0.05
_LINK_ENDS = (asyncio.IncompleteReadError, asyncio.LimitOverrunError, ValueError, ProtocolViolation, CoveyError)


@dataclass
class LinkServer(SocketCommand):
    """Serves the machines that reach this one: answers their calls, and sends them its topics."""

    name = "relay"

    machines: Machines
    dispatch: Dispatch
    topics: TopicValues
    snapshots: SnapshotFormat
    page_commands: PageCommands
    closer: Closer
    starter: PaneStarter
    workspaces: Workspaces
    hold_ups: HoldUps
    _last_snapshot: bytes = field(default=b"", init=False)
    _changed: set[AnyTopic] = field(default_factory=set, init=False)

    def __post_init__(self) -> None:
        self._throttle = Throttle(self._publish)
        self.machines.from_near.questions |= {"ready": self._ready, "call": self._call}
        self.topics.changed.connect(self._note_changes)
        self.page_commands.sent.connect(self._forward_command)

    async def serve(self, run: CommandRun) -> None:
        """Serve one link. Whoever holds a relay says who each caller is, so it must be the owner's."""
        connection = run.connection
        caller = run.call.caller
        if not caller.is_owner:
            raise NotAllowedError(f"Only the owner can link a machine, and this call is from {caller.name}.")
        connection.send(wire.RELAY)
        greeting = FarGreeting(version=__version__, identity=self.machines.identity)
        connection.writer.write(MARK + greeting.packed() + b"\n")
        with suppress(*_LINK_ENDS):
            hello = NearGreeting.model_validate_json(await connection.reader.readuntil())
            channel = Channel(connection.reader, connection.writer, MAX_UPLOAD + 4096)
            try:
                machine = self.machines.admit(hello.identity, hello.name)
            except CoveyError as error:
                await channel.refuse(error)
                raise
            self.machines.set_numbering(machine, Numbering(hello.your_number, hello.your_name))
            machine.asked_to_start = hello.start
            self.page_commands.links += 1
            try:
                await self.machines.serve(machine, channel)
            finally:
                self.page_commands.links -= 1
        raise HungUp

    async def _ready(self, machine: Machine, incoming: Incoming) -> bytes:
        if machine.asked_to_start:
            home = await asyncio.to_thread(os.path.realpath, os.path.expanduser("~"))
            if not list(self.workspaces):
                self.workspaces.open(home, {})
            await asyncio.shield(self.closer.wake_dormant(self.starter.relaunch))
        await self.topics.prepare()
        self.machines.mark(machine, "connected")
        self._last_snapshot = b""
        self._changed.update(self.snapshots.stale_topics)
        self._publish()
        return b""

    def _linked(self) -> list[Machine]:
        return [one for one in self.machines if one.target is None and one.state == "connected"]

    def _note_changes(self, topics: Collection[AnyTopic]) -> None:
        if not self.page_commands.links:
            return
        crossing = [*self.snapshots.crossings, *self.snapshots.stale_topics]
        self._changed.update(one for one in topics if one in crossing)
        if self._changed:
            self._throttle.ask(SNAPSHOT_DELAY)

    def _publish(self) -> None:
        self._throttle.cancel()
        stale = [topic for topic in self._changed if isinstance(topic, StaleTopic)]
        self._changed.clear()
        body = self.snapshots.pack({topic: self.topics.for_link(topic) for topic in self.snapshots.crossings}, stale)
        if stale or body != self._last_snapshot:
            self._last_snapshot = body
            for machine in self._linked():
                machine.tell("snapshot", body)

    def _catch_up(self) -> None:
        """Send any change now, before saying anything about a pane that the near end may not have heard of."""
        if self._changed:
            self._publish()

    def _forward_command(self, command: PageCommand) -> None:
        if isinstance(command, RunAction):
            return
        for machine in self._linked():
            self._catch_up()
            machine.tell("command", command.model_dump_json().encode())

    async def _call(self, machine: Machine, incoming: Incoming) -> bytes:
        asked = RemoteCall.model_validate_json(incoming.body)
        channel = machine.channel
        numbering = machine.numbered_as

        def on_loss(tool: str, arguments: Mapping[str, object]) -> None:
            if channel and tool == Wait.name:
                channel.report(incoming, FollowUpWait.model_validate(arguments).packed())

        def tell(standing: Standing) -> None:
            if channel:
                # The cards of a third machine do not cross this link.
                cards = [card.id for card in standing.cards if card.id < SPAN][:MAX_HOLDING_CARDS]
                words = standing.words if caller.is_owner else redact(standing.words)
                channel.report(incoming, CallStanding(words=one_line(valid(words), MAX_WORDS), cards=cards).packed())

        caller = machine.caller(asked.who)
        call = Call(caller, on_loss=on_loss, relayed=True, door=asked.door, columns=asked.columns)
        with following(self.hold_ups, Waits(asked.tool), tell) if asked.is_attended else nullcontext():
            result = (await self.dispatch.call(call, asked.tool, asked.arguments)).result
        if isinstance(result, StreamedResult):
            check_answer(result.characters())
        result = numbering.model(result) if numbering else result
        answer = Answer(result, caller, self.dispatch.reader(call))
        fields = answer.fields()
        fields.pop("notice", None)
        self._catch_up()
        reply = RemoteReply(
            result=type(result).__name__, plain=answer.forwarded(), fields=fields, exit_code=result.exit_code()
        )
        return reply.packed()
