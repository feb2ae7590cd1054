"""`table`: a conversation between agents that the owner runs."""

import time
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import Field, model_validator

from covey.access.identity.callers import in_pane, pane_key
from covey.access.identity.device_rights import DeviceRule, may_act, may_look
from covey.access.policy.policy import Group, Risk
from covey.api.arguments import MAX_WAIT, Args, Id, PaneRef, RoomRef, only_in_help
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import WAIT_RAN_OUT, UsageError
from covey.base.hints import option
from covey.base.ids import IdKind, Sentence
from covey.base.signals import until
from covey.base.waits import Awaited, awaiting
from covey.features.rooms.membership import Membership
from covey.features.rooms.messages import Message, MessageHistory, Sender, checked_text, new_message
from covey.features.rooms.rooms import Rooms, checked_room_name
from covey.features.round_tables import rules
from covey.features.round_tables.local_speakers import LocalSpeakers
from covey.features.round_tables.rules import MAX_SEATS, Seat
from covey.features.round_tables.tables import RemoteSpeakers, Tables, outcome
from covey.features.round_tables.views import TableView, table_view
from covey.workspace.panes import Panes

_COST = "Every turn is a full turn of an agent, on your account."


class TableArgs(Args):
    panes: list[PaneRef] = Field(default_factory=list, description="the seats, in order; none lists those that run")
    turns: Annotated[int, Field(ge=1, le=100, description="the most turns in all; default 6")] = 6
    room: Annotated[RoomRef, Field(description="made if need be, else continued; default a fresh one")] | None = None
    topic: Annotated[str, Field(description="what they talk about; default the first seat's last answer")] | None = None
    exchange: Annotated[bool, Field(description="the first's last answer to the second, and its reply back")] = False
    no_wait: Annotated[bool, only_in_help("return at once, while they talk")] = False
    wait: Annotated[Id, Field(description="go on waiting for this table")] | None = None
    stop: Annotated[Id, Field(description="end this table")] | None = None
    timeout: Annotated[float, Field(ge=0, le=MAX_WAIT, description="seconds; default until it ends")] = MAX_WAIT

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if sum(map(bool, (self.panes, self.wait, self.stop))) > 1:
            raise ValueError(
                Sentence("`table` takes panes, ", option("wait"), " or ", option("stop"), ", and only one of them.")
            )
        starts = self.panes or self.exchange or self.topic is not None or self.room is not None
        if starts and not 2 <= len(self.panes) <= (2 if self.exchange else MAX_SEATS):
            raise ValueError(f"A round table has 2 to {MAX_SEATS} seats, and an exchange has 2.")
        return self


class TableResult(TableView, Result):
    timed_out: bool = False
    sentence: str = Field(exclude=True)

    def plain(self) -> str:
        return self.sentence

    def exit_code(self) -> int:
        if self.timed_out:
            return WAIT_RAN_OUT
        return 0 if self.ended in (None, "agreed", "turn limit", "stopped") else 1


class TableList(Result):
    tables: list[TableResult]

    def plain(self) -> str:
        return "\n".join(table.plain() for table in self.tables) or "No round table is running."


class RoundTable(Tool[TableArgs, TableResult | TableList]):
    name = "table"
    description = "Have agents talk in turn until they agree or the turns run out."
    group = Group.HOST
    positional = ("panes",)
    from_stdin = ("topic",)
    over_mcp = False
    for_devices = (
        may_look("rooms", "wait", "no_wait", "timeout"),
        may_act("manage-rooms", "stop"),
        DeviceRule(
            ("manage-rooms", "type"), frozenset(("panes", "turns", "room", "topic", "exchange", "no_wait", "timeout"))
        ),
    )
    examples = ("table builder tester --topic 'Should the cart live in the session?'",)
    known_as = ("debate", "discuss")

    speakers: LocalSpeakers
    remote: RemoteSpeakers
    panes: Panes
    rooms: Rooms
    history: MessageHistory
    membership: Membership
    tables: Tables

    def addresses(self, arguments: Mapping[str, object]) -> Mapping[str, IdKind]:
        """Route no call, because a table is held here wherever its seats are."""
        return {}

    def _result(self, table: rules.Table) -> TableResult:
        view = table_view(table, self.rooms)
        going = f"Table {table.id} is at turn {table.taken + 1} of {table.budget}; `table --wait {table.id}` waits."
        sentence = f"{outcome(table) if table.ended else going} Read it with `room read {view.room}`."
        return TableResult(**vars(view), sentence=sentence)

    async def plan(self, call: Call, args: TableArgs) -> Plan[TableResult | TableList]:
        if args.panes:
            return await self._plan_start(call, args)
        if number := args.stop or args.wait:
            table = self.tables.get(number)

            def act() -> TableResult:
                if args.stop:
                    self.tables.stop(table)
                return self._result(table)

            verb = "stop" if args.stop else "wait for"
            return Plan(f"{verb} table {number}", giving(act), risk=Risk(reads=not args.stop))
        listing = TableList(tables=list(map(self._result, self.tables.running.values())))
        return Plan("list the round tables", giving(lambda: listing), risk=Risk(reads=True))

    async def _plan_start(self, call: Call, args: TableArgs) -> Plan[TableResult | TableList]:
        offers = [await self._offer(call, address, index == 0) for index, address in enumerate(args.panes)]
        seats = [seat for seat, _ in offers]
        if len({seat.pane for seat in seats}) < len(seats):
            raise UsageError("A pane can have only one seat.")
        name = None if args.room is None else checked_room_name(args.room)
        opening = self._opening(call, args, *offers[0], name)
        if opening and opening.kind == "turn":
            seats.append(seats.pop(0))
        for seat in seats:
            seat.spoken = opening is not None and opening.sender_key == pane_key(seat.pane)
        table = rules.Table(room=0, seats=seats, budget=2 if args.exchange else args.turns, exchange=args.exchange)
        self.tables.check_free(table)

        def act() -> TableResult:
            self.tables.check_free(table)
            fresh = time.strftime(f"{'exchange' if args.exchange else 'table'}-%Y-%m-%d-%H%M")
            table.room = self.rooms.open(name or self.rooms.free_name(fresh)).id
            return self._result(self.tables.start(table, opening))

        sentence = f"hold a round table of {', '.join(seat.handle for seat in seats)}, for {table.budget} turns"
        return Plan(sentence, giving(act), opening.text if opening else "", risk=Risk(_COST, amounts_to="prompt"))

    async def _offer(self, call: Call, address: str, first: bool) -> tuple[Seat, str | None]:
        """Return the seat for an address, with its last answer if it is the first."""
        if remote := await self.remote.offer(call, address):
            return remote
        watcher = self.speakers.find(address)
        return self.speakers.seat(watcher), await self.speakers.last_answer(watcher) if first else None

    def _opening(
        self, call: Call, args: TableArgs, first: Seat, answer: str | None, name: str | None
    ) -> Message | None:
        """Return the message that a table begins with. A room that has a history is continued with none."""
        if args.topic is not None:
            return new_message(self.membership.sender(call.caller), checked_text(args.topic))
        room = self.rooms.find(name) if name else None
        if room and not args.exchange and any(one.kind != "event" for one in self.history.page(room.id, 100)):
            return None
        pane = self.panes.get(first.pane)
        sender = self.membership.sender(in_pane(pane)) if pane else Sender(first.handle, pane_key(first.pane), "pane")
        return new_message(sender, answer, "turn") if answer else None

    async def follow(
        self, call: Call, args: TableArgs, result: TableResult | TableList, seconds: float
    ) -> TableResult | TableList:
        if not isinstance(result, TableResult) or args.no_wait:
            return result
        call.on_loss(self.name, {"wait": result.table, "timeout": seconds})
        table = self.tables.get(result.table)

        def awaited() -> Awaited:
            now = self.tables.get(table.id)
            words = f"{now.speaker.handle} speaks, in turn {now.taken + 1} of at most {now.budget}"
            return Awaited(words, panes=[now.speaker.pane])

        with awaiting(awaited, self.tables.changed):
            over = await until(lambda: table.id not in self.tables.running, self.tables.changed, timeout=seconds)
        return self._result(table).model_copy(update={"timed_out": not over})
