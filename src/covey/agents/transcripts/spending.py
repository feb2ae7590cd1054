"""What a conversation has spent, in tokens and in money."""

from dataclasses import dataclass

from covey.agents.transcripts.prices import cost_of
from covey.agents.transcripts.source import Transcript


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
        )


def spending_of(transcript: Transcript) -> Spending | None:
    """Return what a conversation and its subagents have spent, or None if the agent's record does not say.

    This reads the whole record, and blocks: call it from a thread.
    """
    total = Spending()
    counted: set[str] = set()
    for request in transcript.requests():
        # A failed request is recorded with no tokens, and may name a model that does not exist.
        if request.key in counted or not (request.whole_input or request.output):
            continue
        if request.key:
            counted.add(request.key)
        total += Spending(request.input, request.output, request.cache_read, request.cache_write, cost_of(request))
    return total if total.tokens else None
