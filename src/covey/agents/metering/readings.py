"""What a meter finds in a record, in no agent's own dialect."""

from msgspec import Struct


class Request(Struct, gc=False):
    """The tokens of one request to a model."""

    key: str
    """An id that all records of the request share, in whichever conversation. Of those, the one with the most tokens
    is right. A request without an id is recorded only once."""
    model: str
    time: float | None
    input: int
    """The input tokens that were neither read from a cache nor written to one."""
    output: int
    """The output tokens, with those of reasoning."""
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, which costs more."""
    fast: bool = False
    """Whether the model ran in its fast mode, which costs more."""
    count: int = 1
    """The number of requests in these figures, where they are a sum."""

    @property
    def whole_input(self) -> int:
        return self.input + self.cache_read + self.cache_write

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def without_cached_input(self) -> "Request":
        """Take the cached tokens out of `input`, for an agent that counts them in both, and return the request."""
        self.input = max(0, self.input - self.cache_read - self.cache_write)
        return self


class LimitUse(Struct):
    """What an agent has recorded of one of its account's limits."""

    name: str
    time: float | None
    percent: float
    resets: float | None
    plan: str | None = None


Reading = Request | LimitUse
