"""The questions by which a card is decided on a terminal, a line at a time. This does no input or output."""

from dataclasses import dataclass
from typing import Any

_LATER = "later"


@dataclass(frozen=True)
class Decided:
    """What the person has chosen. With no choice, the card is left for later."""

    choice: str | None
    answers: list[list[str]]
    advice: str = ""


def is_decidable(card: dict[str, Any]) -> bool:
    """Return whether a card has a choice other than to answer it in its pane."""
    return any(choice["verdict"] != "handed back" for choice in card["choices"])


def in_pane_advice(card: dict[str, Any]) -> str:
    return f"Answer it in its pane, which `covey attach {card['pane'] or card['caller_pane']}` shows."


def _numbered(labels: list[str]) -> list[str]:
    return [f"  {number}  {label}" for number, label in enumerate(labels, 1)]


def _picked(word: str, count: int) -> int | None:
    """Return the index that a word gives in a numbered list."""
    numbers = [str(number) for number in range(1, count + 1)]
    return numbers.index(word) if word in numbers else None


class CardPrompt:
    """Asks for one of a card's choices, and after "Answer" for the answer to each question.

    Nothing is a default, and free text counts only after a choice, so a stray line decides nothing.
    """

    def __init__(self, card: dict[str, Any]) -> None:
        self.id: int = card["id"]
        self._card = card
        self._choices: list[dict[str, Any]] = [
            *card["choices"],
            {"id": _LATER, "label": "Decide later", "verdict": None},
        ]
        self._answering: str | None = None
        self._answers: list[list[str]] = []

    def afresh(self) -> "CardPrompt":
        return CardPrompt(self._card)

    def heading(self) -> str:
        """Return what comes before the present prompt: the whole card with its choices, or a question."""
        if self._answering is None:
            lines = [*self._card["lines"], *_numbered([choice["label"] for choice in self._choices])]
        else:
            question = self._question()
            lines = [question["text"], *_numbered([option["label"] for option in question["options"]])]
        return "\n".join(lines) + "\n"

    def prompt(self) -> str:
        if self._answering is None:
            return f"Your choice for card {self.id} (1-{len(self._choices)}, then Enter): "
        question = self._question()
        if not question["options"]:
            return "Your answer: "
        numbers = "Numbers, with commas between" if question["multiple"] else "A number"
        return f"{numbers}{', or your own words' if question['free'] else ''}: "

    def take(self, line: str) -> Decided | bool:
        """Take a line. Returns the decision, or else whether the line has led on to a question."""
        line = line.strip()
        if self._answering is None:
            choice = self._choice(line)
            if choice is None:
                return False
            if choice["verdict"] == "handed back":
                return Decided(choice["id"], [], f"{in_pane_advice(self._card)}\n")
            if choice["verdict"] != "answered":
                return Decided(choice["id"] if choice["verdict"] else None, [])
            self._answering = choice["id"]
        elif answer := self._answer(line):
            self._answers.append(answer)
        else:
            return False
        return len(self._answers) < len(self._card["questions"]) or Decided(self._answering, self._answers)

    def _question(self) -> dict[str, Any]:
        question: dict[str, Any] = self._card["questions"][len(self._answers)]
        return question

    def _choice(self, line: str) -> dict[str, Any] | None:
        index = _picked(line, len(self._choices))
        if index is not None:
            return self._choices[index]
        return next((choice for choice in self._choices if choice["id"] == line.lower()), None)

    def _answer(self, line: str) -> list[str]:
        """Return the labels or the words that a line gives, or nothing if it is no answer."""
        question = self._question()
        labels = [option["label"] for option in question["options"]]
        words = line.replace(",", " ").split()
        picks = [index for word in words if (index := _picked(word, len(labels))) is not None]
        if picks and len(picks) == len(words):
            return [labels[index] for index in picks] if question["multiple"] or len(picks) == 1 else []
        return [line] if line and (question["free"] or line in labels) else []
