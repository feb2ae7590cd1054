"""Results that grow with what is stored. A door writes a large one a piece at a time: see `Answer.chunks`."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from pydantic import BaseModel, Field, computed_field

from covey.api.results import Result

# An item's short fields, and the work of encoding it, count as this many characters.
_ITEM = 200


class StreamedResult(Result):
    bulk: ClassVar[str]
    """The field that holds nearly all of it."""

    @abstractmethod
    def lines(self) -> Iterable[str]:
        """The plain answer. None of them takes long to make."""

    @abstractmethod
    def pieces(self) -> Sequence[BaseModel | str]:
        """The items of `bulk`, or its lines if it is a text."""

    @abstractmethod
    def characters(self) -> int:
        """Those of its long texts, together."""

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
