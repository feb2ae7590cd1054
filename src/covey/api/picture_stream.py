"""A pane's screen for one viewer that draws cells, and the form in which it crosses a link."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from covey.base.signals import Throttle
from covey.terminal.screen.picture import MouseUse, Picture
from covey.terminal.screen.rows import BLANK, clipped
from covey.terminal.terminal import MAX_SIZE
from covey.workspace.pane import Pane

# A program that has begun a frame is waited for so long. After that it is shown half drawn.
FRAME_PATIENCE = 0.15


@dataclass
class Requests:
    """What a program has asked of the person's terminal."""

    bell: bool = False
    clipboard: str | None = None


class PictureStream:
    """Tells a viewer when a pane's screen may have changed. A viewer that is behind simply looks less often."""

    def __init__(self, pane: Pane, wake: Callable[[], None]) -> None:
        self.pane = pane
        self._wake = wake
        self._picture: Picture | None = None
        self._frame_began: float | None = None
        self._look_again = Throttle(wake)
        # Not `listening`, so that an animation is still read in batches.
        pane.terminal.output.connect(self._on_output)
        pane.terminal.resized.connect(wake)
        self._bells = pane.terminal.screen.bells
        self._copies = pane.terminal.screen.copies

    def _on_output(self, data: bytes) -> None:
        self._wake()

    def picture(self) -> Picture:
        """Return the screen as it is, or as it last was if its program is in the middle of a frame."""
        screen = self.pane.terminal.screen
        if self._picture and screen.synchronizing:
            self._frame_began = self._frame_began or time.monotonic()
            if (left := self._frame_began + FRAME_PATIENCE - time.monotonic()) > 0:
                self._look_again.ask(left)
                return self._picture
        self._frame_began = None
        self._picture = screen.picture()
        return self._picture

    def take_requests(self) -> Requests | None:
        """Return what the program has asked for since the last call, if anything."""
        screen = self.pane.terminal.screen
        if (screen.bells, screen.copies) == (self._bells, self._copies):
            return None
        requests = Requests(screen.bells > self._bells, screen.copied if screen.copies > self._copies else None)
        self._bells = screen.bells
        self._copies = screen.copies
        return requests

    def close(self) -> None:
        self._look_again.cancel()
        self.pane.terminal.output.disconnect(self._on_output)
        self.pane.terminal.resized.disconnect(self._wake)


class PictureChange(BaseModel):
    """How a picture differs from the one before."""

    cols: Annotated[int, Field(gt=0, le=MAX_SIZE[0])]
    height: Annotated[int, Field(gt=0, le=MAX_SIZE[1])]
    rows: dict[int, str]
    cursor: tuple[int, int] | None
    cursor_style: Annotated[int, Field(ge=0, le=6)]
    mouse: MouseUse
    alternate: bool
    requests: Requests | None

    @classmethod
    def between(cls, old: Picture | None, new: Picture, requests: Requests | None) -> "PictureChange":
        known = old.rows if old and (old.cols, len(old.rows)) == (new.cols, len(new.rows)) else []
        rows = {index: row.text for index, row in enumerate(new.rows) if not known or row != known[index]}
        return cls.model_validate(new._asdict() | {"rows": rows, "height": len(new.rows), "requests": requests})

    def applied_to(self, old: Picture | None) -> Picture:
        """Return the new picture. Another machine wrote the rows, so nothing in them but text and styles is kept."""
        known = old.rows if old and len(old.rows) == self.height else [BLANK] * self.height
        rows = [clipped(self.rows[index], self.cols) if index in self.rows else row for index, row in enumerate(known)]
        return Picture(self.cols, rows, self.cursor, self.cursor_style, self.mouse, self.alternate)
