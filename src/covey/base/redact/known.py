"""Find values that are known to be secrets, whatever they look like and whatever stands before them."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from urllib.parse import quote

from covey.base.redact.rules import Span
from covey.base.redact.values import looks_random

# A longer value is looked for in pieces, so that each fits into the text that is read around a page.
_PIECE = 1000
# The first row of a screen is no longer than this, as a rule.
_ROW = 300
# Less of a value than this could be any other text.
_TELLING = 6
# What a program puts between two rows when it wraps a line itself: space, a quote's mark, the border of a box.
_BETWEEN_ROWS = b" \t\r\n|>" + bytes(range(0x80, 0x100))
_ROW_TEXT = re.compile(b"[^%s]+" % re.escape(_BETWEEN_ROWS))


class KnownSecrets:
    """A fixed set of values. A search takes time in proportion to the text, for each of them."""

    def __init__(self, values: Iterable[str]) -> None:
        spellings = {spelling for value in values for spelling in _spellings(value)}
        self._values = [piece for spelling in spellings for piece in _pieces(spelling)]
        joined = {value: _without_gaps(value) for value in self._values if value.isascii()}
        joined = {value: text for value, text in joined.items() if len(text) >= _TELLING}
        self._joined = list(joined.values())
        self._never_wrapped = [value for value in self._values if value not in joined]
        self._all_joined = b"\n".join(self._joined)
        # The start of a value made of words is likely to be those words in their usual sense.
        self._random = [value for value in self._values if looks_random(value, 2 * _TELLING)]

    def find(self, data: bytes) -> list[Span]:
        """Return where the values are, whole or broken across lines."""
        # A value that is not in the joined text is not in the text, so clean text is searched once for each.
        found = list(_occurrences(self._joined, _without_gaps(data))) if self._joined else []
        if not found:
            return list(_occurrences(self._never_wrapped, data))
        return [*_occurrences(self._values, data), *self._wrapped(data, found)]

    @staticmethod
    def _wrapped(data: bytes, found: list[Span]) -> list[Span]:
        """Return those places in the joined text that run over a line's end, as places in the data."""
        runs = [match.span() for match in _ROW_TEXT.finditer(data)]
        run_starts = [0, *accumulate(end - start for start, end in runs)]

        def place_in_data(place: int) -> int:
            run = bisect_right(run_starts, place) - 1
            return runs[run][0] + place - run_starts[run]

        spans = [(place_in_data(start), place_in_data(end - 1) + 1) for start, end in found]
        return [(start, end) for start, end in spans if data.find(b"\n", start, end) >= 0]

    def find_unfinished(self, data: bytes) -> list[Span]:
        """Return where the data ends in the start of a value, whose rest a program has yet to print."""
        end = len(data.rstrip())
        # A screen usually ends in a prompt.
        if len(data[max(0, end - _TELLING) : end].split()) > 1:
            return []
        spans = []
        for value in self._random:
            start = data.find(value[:_TELLING], max(0, end - len(value)), end)
            while start >= 0 and not value.startswith(data[start:end]):
                start = data.find(value[:_TELLING], start + 1, end)
            if start >= 0:
                spans.append((start, end))
        return spans

    def may_begin_inside(self, data: bytes) -> bool:
        """Return whether the data may begin with a later row of a value."""
        start = _without_gaps(data[:_ROW])[:_TELLING]
        return len(start) == _TELLING and start in self._all_joined


def _spellings(value: str) -> set[str]:
    """Return a value as it is, and as it is written in JSON and in a URL."""
    return {value, json.dumps(value)[1:-1], quote(value, safe="", errors="replace")}


def _pieces(value: str) -> list[bytes]:
    """Return the value in pieces that overlap, so that they are replaced as one."""
    starts = [*range(0, len(value) - _PIECE, _PIECE - 1), max(0, len(value) - _PIECE)]
    return [value[start : start + _PIECE].encode(errors="surrogatepass") for start in starts]


def _without_gaps(data: bytes) -> bytes:
    return data.translate(None, _BETWEEN_ROWS)


def _occurrences(values: list[bytes], data: bytes) -> Iterator[Span]:
    for value in filter(data.__contains__, values):
        start = data.find(value)
        while start >= 0:
            yield start, start + len(value)
            start = data.find(value, start + len(value))
