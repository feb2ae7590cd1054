"""Which of an agent's turns is the one that a prompt began, and how it ended. No I/O."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, Self

from covey.agents.hooks.events import Ended, Event, Started

Rest = Literal["done", "idle", "error", "looks idle"]
"""How an agent came to rest. It reports the first three. The last is read off its screen, and may be only a gap."""


def squeezed(text: str) -> str:
    """Return text without what agents change: they trim a paste, escape tags, expand tabs and drop the invisible."""
    return "".join(c for c in unicodedata.normalize("NFC", "".join(text.split())) if c.isprintable() and c != "\\")


@dataclass(frozen=True)
class Progress:
    """What is known of one prompt since Enter was pressed."""

    prompt: str = field(repr=False)
    """The prompt, squeezed."""
    keys: frozenset[str] = frozenset()
    """The agent's ids for the turn that the prompt began, and for those that continue it."""
    ending: Ended | None = None
    overtaken: bool = False
    """Another turn began after this one ended, so there is no more to wait for."""
    joined: bool = False
    """Someone added words of their own while it ran."""
    was_busy: bool = False
    rest: Rest | None = None
    """How the agent first came to rest after being busy."""

    @classmethod
    def replay(cls, prompt: str, events: Iterable[Event] = ()) -> "Progress":
        return reduce(cls.hear, events, cls(squeezed(prompt)))

    @property
    def received(self) -> bool:
        return bool(self.keys)

    @property
    def over(self) -> bool:
        """Whether the turn may be over. An end that a hook reports is not final: another may send the agent back."""
        return self.overtaken or self.rest is not None

    def hear(self, event: Event) -> Self:
        """Return the progress after a hook or a transcript has told of a turn, which may be another's."""
        if self.overtaken:
            return self
        if isinstance(event, Ended):
            return replace(self, ending=event) if event.key in self.keys else self
        if not self.keys:
            # An agent may wrap a paste in tags.
            is_ours = not event.automatic and self.prompt in squeezed(event.prompt)
            return replace(self, keys=frozenset([event.key]), was_busy=True) if is_ours else self
        if event.key in self.keys and self.ending is None and self.prompt == squeezed(event.prompt):
            # Told twice: by the transcript and a hook, or by hooks in the agent's own settings and Covey's.
            return self
        if self._is_continued_by(event):
            return replace(self, keys=self.keys | {event.key}, ending=None, joined=self.joined or not event.automatic)
        return replace(self, overtaken=True)

    def _is_continued_by(self, event: Started) -> bool:
        """Return whether a start joins this turn: words added while it runs, or the agent's follow-up to its work."""
        if self.rest is not None:
            return False
        return self.ending is None or (event.automatic and self.ending.left_running == "helpers")

    def busy(self) -> Self:
        # Any rest before the receipt was from something else, such as starting up.
        return replace(self, was_busy=True, rest=self.rest if self.received else None)

    def resting(self, how: Rest) -> Self:
        return replace(self, rest=how) if self.was_busy and self.rest is None else self

    def describe(self) -> str:
        """Return the evidence for the debug log, with none of the turn's words."""
        facts = [flag for flag in ("received", "was_busy", "joined", "overtaken") if getattr(self, flag)]
        if self.rest:
            facts.append(f"rest {self.rest}")
        if self.ending:
            facts.append(f"ending {self.ending.how}")
        if self.ending and self.ending.left_running:
            facts.append(f"{self.ending.left_running} left running")
        return ", ".join(facts) or "no sign yet"
