"""Rules that find secrets, and the scan that applies a set of them.

Patterns run on RE2, which takes linear time. One pass over all of them at once says which can match, so clean text
costs a single scan. Where a pattern alone cannot tell, a function then judges what it matched.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import re2

Span = tuple[int, int]

# How much of a line around a match is handed to the function that judges it.
_NEAR = 100

_OPTIONS = re2.Options()
# Bytes as they come: the patterns are ASCII, and a lone surrogate is no valid UTF-8.
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_OPTIONS.max_mem = 32 << 20


def compile_pattern(pattern: str) -> Any:
    """Return an RE2 pattern that matches bytes."""
    return re2.compile(pattern.encode(), _OPTIONS)


class Candidate(NamedTuple):
    """A value that may be a secret, with its surroundings. Each look at a match's group costs as much as a search."""

    value: bytes
    name: bytes
    sign: bytes
    bare: bool
    """The value has no quotes around it."""
    before: bytes
    after: bytes
    """What stands on the same line before the match and after it, up to `_NEAR` bytes of each."""


class SecretRule:
    """A pattern whose last matching group, or else whole match, is a secret if `is_secret` agrees.

    The groups `name`, `sign` and `bare` fill in the `Candidate`. `clue` is a simpler pattern that is found in every
    match, and stands in for the rule in the first scan. That scan tracks all the rules at once, so it gets ten times
    slower if several of them begin with something common and then run on, as `\\w+` does.
    """

    def __init__(self, pattern: str, is_secret: Callable[[Candidate], bool] | None = None, *, clue: str = "") -> None:
        self.clue = clue or pattern
        self._is_secret = is_secret
        self._compiled = compile_pattern(pattern)
        self._groups = [self._compiled.groupindex.get(name) for name in (b"name", b"sign", b"bare")]

    def find(self, data: bytes, start: int, end: int, *, nested: bool = False) -> Iterator[Span]:
        for match in self._compiled.finditer(data, start, end):
            span = match.span(match.lastindex or 0)
            if self._is_secret is None or self._is_secret(self._candidate(match, span)):
                yield span
            elif not nested:
                # A harmless value may hold a secret of its own. Looking deeper than once would take quadratic time.
                yield from self.find(data, *span, nested=True)

    def _candidate(self, match: Any, span: Span) -> Candidate:
        data = match.string
        start, end = match.span()
        name, sign, bare = (match[group] or b"" if group else b"" for group in self._groups)
        value = data[span[0] : span[1]]
        before = data[max(0, start - _NEAR) : start].rpartition(b"\n")[2]
        after = data[end : end + _NEAR].partition(b"\n")[0].removesuffix(b"\r")
        return Candidate(value, name, sign, bool(bare), before, after)


class RuleSet:
    """Rules that are applied together, in groups that each cost one scan of the text.

    The states that a scan needs multiply with its patterns, so two small groups are quicker than one large one.
    """

    def __init__(self, *groups: Sequence[SecretRule]) -> None:
        self._scans = [(_scan_for(group), group) for group in groups]

    def find(self, data: bytes) -> list[Span]:
        """Return where the secrets are, in no order. They may overlap."""
        matching = (rules[index] for scan, rules in self._scans for index in scan.Match(data) or ())
        return [span for rule in matching for span in rule.find(data, 0, len(data))]


def _scan_for(rules: Sequence[SecretRule]) -> Any:
    scan = re2.Set.SearchSet(_OPTIONS)
    for rule in rules:
        scan.Add(rule.clue.encode())
    scan.Compile()
    return scan
