"""What a conversation has spent, in tokens and in money."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from covey.agents.transcripts.prices import cost_of
from covey.agents.transcripts.source import Transcript

if TYPE_CHECKING:
    from covey.agents.metering.readings import Request


@dataclass(frozen=True)
class Spending:
    """The tokens of some requests to models, and their cost."""

    input: int = 0
    """The input tokens that were neither read from a cache nor written to one."""
    output: int = 0
    """The output tokens, with those of reasoning."""
    cache_read: int = 0
    cache_write: int = 0
    cost: float | None = 0.0
    """The cost in US dollars at list prices, or None if any request's model has no known price."""
    known_cost: float = field(default=0.0, compare=False)
    """The cost of the requests whose models have a price."""

    @classmethod
    def of(cls, request: "Request") -> "Spending":
        cost = cost_of(request)
        return cls(request.input, request.output, request.cache_read, request.cache_write, cost, cost or 0.0)

    @property
    def tokens(self) -> int:
        return self.input + self.output + self.cache_read + self.cache_write

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(
            input=self.input + other.input,
            output=self.output + other.output,
            cache_read=self.cache_read + other.cache_read,
            cache_write=self.cache_write + other.cache_write,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
            known_cost=self.known_cost + other.known_cost,
        )

    def cost_in_words(self) -> str:
        """Return the cost, or as much of it as is known. Nothing that has a cost is shown as zero."""
        known = self.known_cost if self.cost is None else self.cost
        dollars = "<$0.01" if 0 < known < 0.005 else f"${known:,.2f}"
        if self.cost is None:
            return f"{dollars} + unknown" if known else "unknown"
        return dollars


def spending_of(transcript: Transcript) -> Spending | None:
    """Return what a conversation and its subagents have spent, or None if the agent's record does not say.

    This reads the whole record, and blocks: call it from a thread.
    """
    requests: dict[str | int, Request] = {}
    for number, request in enumerate(transcript.requests()):
        key = request.key or number
        # A failed request is recorded with no tokens, and may name a model that does not exist.
        if request.tokens > (requests[key].tokens if key in requests else 0):
            requests[key] = request
    return sum(map(Spending.of, requests.values()), Spending()) if requests else None
