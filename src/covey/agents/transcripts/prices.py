"""The list prices of requests, from the table that comes with `genai-prices`. Nothing is fetched."""

from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, TieredPrices

    from covey.agents.metering.readings import Request

# A model's maker is asked first. The others have names of their own, such as `anthropic/claude-sonnet-4.5`.
_SELLERS = (None, "openrouter", "aws")
_FIELDS = ("input_mtok", "output_mtok", "cache_read_mtok", "cache_write_mtok", "cache_write_1h_mtok")
_PRICED_TOKENS = 1_000_000


@lru_cache(256)
def _model_named(name: str) -> "ModelInfo | None":
    # The table takes about 10 MB, which a host that prices nothing is spared.
    from genai_prices import Usage, calc_price

    for seller in _SELLERS:
        with suppress(LookupError):
            return calc_price(Usage(), name, provider_id=seller).model
    return None


def _moment_of(request: "Request") -> datetime:
    if request.time is not None:
        with suppress(ValueError, OverflowError, OSError):
            return datetime.fromtimestamp(request.time, UTC)
    return datetime.now(UTC)


def _rate(price: "Decimal | TieredPrices", size: float) -> float:
    """Return the price of a million tokens, in a request with this many input tokens."""
    if isinstance(price, Decimal):
        return float(price)
    return float(next((tier.price for tier in reversed(price.tiers) if size > tier.start), price.base))


@lru_cache(1)
def table_version() -> str:
    from importlib.metadata import version

    return version("genai-prices")


def load_table() -> None:
    _model_named("")


def tier_starts(name: str) -> set[int]:
    """Return the sizes of a request above which one of a model's prices is or has been different."""
    model = _model_named(name)
    if model is None:
        return set()
    lists = [one.prices for one in model.prices] if isinstance(model.prices, list) else [model.prices]
    prices = (getattr(one, field) for one in lists for field in _FIELDS)
    return {tier.start for price in prices for tier in getattr(price, "tiers", ())}


def cost_of(request: "Request") -> float | None:
    """Return what a request cost in US dollars when it was made, or None if its model has no known price.

    The package's own `calc_price` checks its table anew on each call, which takes seconds for a long conversation.
    """
    model = _model_named(request.model)
    if model is None:
        return None
    prices = model.get_prices(_moment_of(request), {"speed": "fast"} if request.fast else None)
    if prices.input_mtok is None or prices.output_mtok is None:
        return None
    cache_read = prices.input_mtok if prices.cache_read_mtok is None else prices.cache_read_mtok
    cache_write = prices.input_mtok if prices.cache_write_mtok is None else prices.cache_write_mtok
    written_for_an_hour = min(request.cache_write_1h, request.cache_write)
    parts = [
        (request.input, prices.input_mtok),
        (request.output, prices.output_mtok),
        (request.cache_read, cache_read),
        (request.cache_write - written_for_an_hour, cache_write),
        (written_for_an_hour, prices.cache_write_1h_mtok or cache_write),
    ]
    size = request.whole_input / request.count
    return sum(tokens * _rate(price, size) for tokens, price in parts) / _PRICED_TOKENS
