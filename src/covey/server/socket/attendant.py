"""Keeping a waiting command informed: what it waits for, and the cards that hold it up, which the owner can decide."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from covey import wire
from covey.access.approvals.views import ApprovalView
from covey.api.connection import Connection
from covey.api.disconnects import HungUp
from covey.api.dispatch import Dispatch
from covey.api.hold_ups import MAX_WORDS, HoldUps, Standing, following
from covey.api.tool import Call
from covey.base.errors import CoveyError
from covey.base.redact import redact
from covey.base.signals import background
from covey.base.text import one_line
from covey.base.waits import Waits


class _Response(BaseModel):
    """What a command says of an offer. With none of the optional fields, it leaves the card."""

    id: int
    is_shown: bool = False
    choice: str | None = None
    answers: list[list[str]] = []


class Attendant:
    """Attends one call of a command. It offers one card at a time, and each card once."""

    def __init__(self, connection: Connection, call: Call, name: str, dispatch: Dispatch, hold_ups: HoldUps) -> None:
        self._connection = connection
        self._call = call
        self._dispatch = dispatch
        self._hold_ups = hold_ups
        self._waits = Waits(name)
        self._words = ""
        """The status that the command has, which is empty before the first and after the call."""
        self._offered: ApprovalView | None = None
        self._past: set[int] = set()
        """The cards that have been offered, and need not be again."""

    @contextmanager
    def attending(self) -> Iterator[None]:
        """Attend the call that the present task makes during a block."""
        try:
            with following(self._hold_ups, self._waits, self._update):
                yield
        finally:
            self._take_back()
            self._show("")

    def _show(self, words: str) -> None:
        if words != self._words:
            self._words = words
            self._send(wire.STATUS, words)

    def _update(self, standing: Standing) -> None:
        is_owner = self._call.caller.is_owner
        words = standing.words if is_owner else redact(standing.words)
        if standing.cards:
            first = standing.cards[0]
            words = f"Card {first.id} waits for you: {first.sentence}" if is_owner else "Waiting for the owner"
        self._show(one_line(words, MAX_WORDS))
        if self._offered not in standing.cards:
            self._take_back()
        fresh = next((card for card in standing.cards if card.id not in self._past), None)
        if is_owner and fresh and not self._offered:
            self._offered = fresh
            self._connection.on_response = self._hear
            self._send(wire.OFFER, json.dumps(fresh.model_dump(exclude={"detail"}) | {"lines": fresh.lines()}))

    def _take_back(self) -> None:
        if self._offered:
            self._send(wire.OFFER_OVER, self._hold_ups.ending_of(self._offered.id))
            self._end_offer()

    def _end_offer(self) -> None:
        self._offered = None
        self._waits.start()

    def _hear(self, payload: bytes) -> None:
        try:
            response = _Response.model_validate_json(payload)
        except ValidationError:
            raise HungUp from None
        # An answer may cross with the word that its offer is over.
        if self._offered is None or response.id != self._offered.id:
            if response.choice:
                self._say(f"Your choice came too late. {self._hold_ups.ending_of(response.id)}")
        elif response.is_shown:
            self._waits.stop()
        else:
            self._past.add(response.id)
            self._end_offer()
            self._waits.changed.emit()
            if response.choice:
                background(self._decide(response))

    async def _decide(self, response: _Response) -> None:
        arguments = response.model_dump(exclude={"is_shown"})
        call = replace(self._call, on_loss=lambda tool, arguments: None, progress=None)
        try:
            self._say((await self._dispatch.call(call, "decide", arguments)).plain())
        except CoveyError as error:
            self._say(f"covey: {error}")
            self._past.discard(response.id)
            self._waits.changed.emit()

    def _say(self, line: str) -> None:
        if self._words:
            self._send(wire.STDERR, f"{line}\n")

    def _send(self, kind: int, text: str) -> None:
        with suppress(HungUp):
            self._connection.send(kind, text.encode(errors="replace"))
