"""What tasks and notes have in common."""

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
    start = mask_prose_part(text, 0, _LOOKED_AT)
    return clipped(" ".join(start.split()), _LISTED_LENGTH, max(0, len(text) - _LOOKED_AT))
