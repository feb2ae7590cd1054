"""Which of an agent's turns is the one that a prompt began, and how it ended. No I/O."""

import unicodedata
from collections.abc import Iterable
from typing import Literal

from covey.agents.hooks.events import Ended, Event, Started

Rest = Literal["done", "idle", "error", "looks idle"]
"""The first three are reported by the agent. The last is read off its screen, and may be a gap between frames."""


def squeezed(text: str) -> str:
    """Agents wrap a paste in tags, trim it, escape tags in it, turn its tabs into spaces and drop what is invisible."""
    return "".join(c for c in unicodedata.normalize("NFC", "".join(text.split())) if c.isprintable() and c != "\\")


class Progress:
    """Follows one prompt from the moment Enter is pressed."""

    def __init__(self, prompt: str) -> None:
        self._prompt = squeezed(prompt)
        self._keys: set[str] = set()
        self.ending: Ended | None = None
        self.overtaken = False
        """Another turn began after this one ended, so there is no more to wait for."""
        self.joined = False
        """Someone added words of their own while it ran."""
        self.was_busy = False
        self.rest: Rest | None = None
        """How the agent first came to rest after being busy."""

    @classmethod
    def replay(cls, prompt: str, events: Iterable[Event]) -> "Progress":
        progress = cls(prompt)
        for event in events:
            progress.hear(event)
        return progress

    @property
    def received(self) -> bool:
        return bool(self._keys)

    @property
    def over(self) -> bool:
        """An end that hooks report is not final while the agent works on: another hook may have sent it back."""
        return self.overtaken or self.rest is not None

    def hear(self, event: Event) -> None:
        if self.overtaken:
            return
        if isinstance(event, Ended):
            if event.key in self._keys:
                self.ending = event
        elif not self._keys:
            if not event.automatic and self._prompt in squeezed(event.prompt):
                self._keys.add(event.key)
                self.was_busy = True
        elif event.key in self._keys and self.ending is None and self._prompt == squeezed(event.prompt):
            # Told twice: by the transcript and a hook, or by hooks in the agent's own settings and Covey's.
            return
        elif self._continues(event):
            self._keys.add(event.key)
            self.ending = None
            self.joined |= not event.automatic
        else:
            self.overtaken = True

    def _continues(self, event: Started) -> bool:
        """Words added while the turn runs join it, and so does the agent's own follow-up to work that it started."""
        if self.rest is not None:
            return False
        return self.ending is None or (event.automatic and self.ending.left_running == "helpers")

    def busy(self) -> None:
        self.was_busy = True
        if not self.received:
            # Any rest so far was from something else, such as starting up.
            self.rest = None

    def resting(self, how: Rest) -> None:
        if self.was_busy and self.rest is None:
            self.rest = how
