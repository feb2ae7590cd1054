"""Find the word that a mistyped one was meant to be."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from covey.base.text import alternatives

# Two letters that have changed places, in a word of four, are just within this. `merge` and `message` are not.
_ALIKE = 0.75
_SHORTEST_START = 3
_MOST = 3
_LONGEST = 80


def _likeness(word: str, choice: str) -> float:
    if word == choice:
        return 1.0
    if sorted(word) == sorted(choice) and sum(map(str.__ne__, word, choice)) == 2:
        return 0.95
    if len(word) < _SHORTEST_START:
        # In a word of two letters, any letter more makes another word, unless it only doubles one.
        return _ALIKE if word and choice in (word[0] + word, word + word[-1]) else 0
    return max(SequenceMatcher(None, word, choice).ratio(), _ALIKE if choice.startswith(word) else 0)


def nearest(word: str, choices: Iterable[str]) -> list[str]:
    """Return the choice that is most like a word, or the first few if they are equally so. None may be like it."""
    scores = {choice: _likeness(word[:_LONGEST].lower(), choice[:_LONGEST].lower()) for choice in choices}
    best = max([_ALIKE, *scores.values()])
    return [choice for choice, score in scores.items() if score == best][:_MOST]


def did_you_mean(fact: str, word: str, choices: Iterable[str]) -> str | None:
    """Return "FACT; did you mean `CHOICE`?", or None if no choice is like the word."""
    near = [f"`{choice}`" for choice in nearest(word, choices)]
    return f"{fact}; did you mean {alternatives(near)}?" if near else None
