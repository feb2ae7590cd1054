"""The limits and the one-line form that lists of tasks and of notes share."""

from typing import Annotated

from pydantic import Field

from covey.base.redact import mask_prose_part
from covey.features.rooms.messages import MAX_TEXT, clipped

# More in one answer would crowd a model's context.
PAGE = 100
_LISTED_LENGTH = 200
# Enough to fill that, once spaces and secrets are out.
_LOOKED_AT = 1000
Text = Annotated[str, Field(max_length=MAX_TEXT)]


def abridged(text: str) -> str:
    """Return the start of a text as one line, with its secrets masked."""
    start = mask_prose_part(text, 0, _LOOKED_AT)
    return clipped(" ".join(start.split()), _LISTED_LENGTH, max(0, len(text) - _LOOKED_AT))
