"""Results that grow with what is stored. A transport writes a large one a piece at a time: see `Answer.chunks`."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from pydantic import BaseModel, Field, computed_field

from covey.api.results import Result

# An item's short fields, and the work of encoding it, count as this many characters.
_ITEM = 200


class StreamedResult(Result):
    bulk: ClassVar[str]
    """The field that holds nearly all of the result."""

    @abstractmethod
    def lines(self) -> Iterable[str]:
        """Return the lines of the plain answer. No line takes long to make."""

    @abstractmethod
    def pieces(self) -> Sequence[BaseModel | str]:
        """Return the items of `bulk`, or its lines if it is a text."""

    @abstractmethod
    def characters(self) -> int:
        """Return the total length of the long texts in the result."""

    def weight(self) -> int:
        return self.characters() + _ITEM * len(self.pieces())

    def plain(self) -> str:
        return "\n".join(self.lines())


class StreamedText(StreamedResult):
    bulk = "text"

    parts: list[str] = Field(exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def text(self) -> str:
        return self.plain()

    def lines(self) -> list[str]:
        return self.parts

    def pieces(self) -> list[str]:
        return self.parts

    def characters(self) -> int:
        return sum(map(len, self.parts))
