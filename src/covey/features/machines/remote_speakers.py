"""Seats on other machines at a round table. The table, its room and its record stay on the machine that began it."""

from dataclasses import dataclass

from covey.access.policy.policy import Group, Policy, Risk
from covey.agents.delivery.prompt_text import checked_prompt
from covey.agents.delivery.queue import TypingQueue
from covey.agents.delivery.turns import Turn, Turns
from covey.agents.detect.watchers import Watchers
from covey.api.numbering import own_id
from covey.api.tool import Call
from covey.base.errors import NotAllowedError, NotFoundError, UnsupportedError
from covey.base.signals import until
from covey.base.text import one_line, printable
from covey.features.machines.channel import Incoming, LinkLost
from covey.features.machines.machines import Machine, Machines, describe_caller, describe_guest
from covey.features.machines.protocol import LinkMessage, SeatOffer, SeatRequest, SpeakRequest
from covey.features.machines.routing import Router
from covey.features.rooms.messages import MAX_TEXT, clipped
from covey.features.round_tables.local_speakers import LocalSpeakers
from covey.features.round_tables.rules import Seat, Table
from covey.features.round_tables.tables import TURN_SECONDS, RemoteSpeakers, SpeechEnded, Spoken


class _Speech(LinkMessage):
    spoken: Spoken | None
    """The outcome, or None if the seat is in another conversation."""


def _key(table: Table) -> str:
    return f"table {table.id} turn {table.taken}"


@dataclass
class RemoteSpeakerClient(RemoteSpeakers):
    """Seats and prompts the panes of far machines, for a table on this one."""

    machines: Machines
    router: Router

    async def offer(self, call: Call, address: str) -> tuple[Seat, str | None] | None:
        """Return the seat and its last answer, if the address is on another machine."""
        machine, pane = self.router.locate_pane(address)
        if machine is None:
            return None
        if call.relayed or machine.target is None or pane is None:
            raise UnsupportedError(f"{address!r} is not a pane that this machine can seat.")
        wanted = SeatRequest(who=describe_caller(call.caller), pane=str(pane))
        offer = await self.machines.ask(machine, "seat", wanted.packed(), SeatOffer)
        numbering = machine.numbering
        seat = Seat(
            pane=numbering.id(offer.pane),
            handle=machine.caller(describe_guest(f"pane {offer.pane}", offer.handle)).name,
            agent=one_line(offer.agent, 40).replace("]", ""),
            conversation=offer.conversation,
            far=True,
        )
        return seat, offer.last_answer and _printable_answer(offer.last_answer)

    async def speak(self, table: Table, text: str) -> Spoken:
        """Prompt the speaker and return its answer. After a dropped link, ask again."""
        seat = table.speaker
        request = SpeakRequest(key=_key(table), pane=own_id(seat.pane), conversation=seat.conversation, text=text)
        while machine := self.machines.by_remote_id(seat.pane):
            if not await self.machines.await_link(machine, TURN_SECONDS):
                raise machine.down()
            try:
                spoken = (await self.machines.ask(machine, "speak", request.packed(), _Speech)).spoken
            except LinkLost:
                continue
            if spoken is None:
                raise SpeechEnded("conversation changed", f"{seat.handle} is in another conversation than it began in")
            reason = spoken.reason and one_line(spoken.reason, 200)
            conversation = spoken.conversation and spoken.conversation[:300]
            return Spoken(
                spoken.status,
                _printable_answer(spoken.reply or ""),
                reason,
                spoken.running,
                conversation,
            )
        raise NotFoundError(f"The machine of {seat.handle} has been removed.")

    def cancel(self, table: Table) -> None:
        if machine := self.machines.by_remote_id(table.speaker.pane):
            machine.tell("cancel-turn", _key(table).encode(), own_id(table.speaker.pane))


def _printable_answer(text: str) -> str:
    return printable(clipped(text, MAX_TEXT))


@dataclass
class RemoteSpeakerServer:
    """Lets this machine's panes speak at the tables of near machines."""

    machines: Machines
    speakers: LocalSpeakers
    watchers: Watchers
    queue: TypingQueue
    turns: Turns
    policy: Policy

    def __post_init__(self) -> None:
        self.machines.from_near.questions |= {"seat": self._offer, "speak": self._speak}
        self.machines.from_near.notes["cancel-turn"] = self._cancel_turn

    async def _offer(self, machine: Machine, incoming: Incoming) -> bytes:
        wanted = SeatRequest.model_validate_json(incoming.body)
        if refusal := self.policy.refusal(machine.caller(wanted.who), "table", Group.HOST, Risk(amounts_to="prompt")):
            raise NotAllowedError(refusal)
        watcher = self.speakers.find(wanted.pane)
        seat = self.speakers.seat(watcher)
        answer = await self.speakers.last_answer(watcher)
        fields = seat.model_dump(include={"pane", "handle", "agent", "conversation"})
        return SeatOffer(**fields, last_answer=answer).packed()

    def _turn(self, machine: Machine, pane: int, key: str) -> Turn | None:
        return self.turns.sent_by(f"{key} of {machine.identity}", pane)

    async def _speak(self, machine: Machine, incoming: Incoming) -> bytes:
        request = SpeakRequest.model_validate_json(incoming.body)
        if (turn := self._turn(machine, request.pane, request.key)) is None:
            pane = self.speakers.find(str(request.pane)).pane
            if request.conversation not in (None, pane.record.conversation):
                return _Speech(spoken=None).packed()
            sender = f"a round table on {machine.name}"
            key = f"{request.key} of {machine.identity}"
            turn = self.queue.add(pane, sender, key, checked_prompt(request.text), raw=False)
        await until(lambda: turn.ended, self.turns.changed, timeout=None)
        return _Speech(spoken=Spoken.of(turn, self.speakers.panes.get(request.pane), self.watchers)).packed()

    def _cancel_turn(self, machine: Machine, incoming: Incoming) -> None:
        turn = self._turn(machine, incoming.number, incoming.body.decode())
        if turn and turn.ended is None and turn.typed is None:
            self.queue.cancel(turn, "its round table has ended")
