"""One space of ids for all machines: pane 3 of machine 1 is 10000003 here, and its handle is `NAME:handle`.

So an id that a caller was given can never be taken for another machine's, and no id that a machine sends can name
anything outside it. A value is renumbered because of its declared type, which is one of those in `base/ids.py`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cache
from typing import Any, Protocol, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel

from covey.base.errors import ERRORS_BY_CODE, CoveyError
from covey.base.ids import IdKind, Sentence, changed
from covey.base.text import printable

SPAN = 10_000_000
# A pane's id must fit the 32 bits of a terminal frame.
MAX_NUMBER = 400
# As a time it is within what a browser can format.
_LARGEST = 10**12
Model = TypeVar("Model", bound=BaseModel)


def machine_number(number: int) -> int:
    """Return the number of the machine that an id belongs to, which is 0 for this one."""
    return number // SPAN


def own_id(number: int) -> int:
    """Return an id as its own machine knows it."""
    return number % SPAN


@dataclass
class _Shape:
    """What a declared type says about where the ids are in a value."""

    is_id: bool = False
    """Whether a number or a text here is an id or a name. That holds for the items of a list too."""
    models: list[type] = field(default_factory=list)
    """The models or dataclasses that an object here, or in a list here, may be."""
    values: "_Shape | None" = None
    """The shape of the values, if an object here is a mapping."""

    def add(self, annotation: object) -> None:
        if isinstance(annotation, IdKind):
            self.is_id = True
        elif get_origin(annotation) in (dict, Mapping):
            self.values = self.values or _Shape()
            self.values.add(get_args(annotation)[1])
        elif isinstance(annotation, type) and (issubclass(annotation, BaseModel) or is_dataclass(annotation)):
            self.models.append(annotation)
        else:
            for inner in get_args(annotation):
                self.add(inner)

    @classmethod
    def of(cls, *annotations: object) -> "_Shape":
        shape = cls()
        for annotation in annotations:
            shape.add(annotation)
        return shape


@cache
def _field_shapes(model: type[Any], as_json: bool) -> dict[str, _Shape]:
    """Return the shapes of a model's fields, by the names that they have in Python or in JSON."""
    if is_dataclass(model):
        hints = get_type_hints(model, include_extras=True)
        return {one.name: _Shape.of(hints[one.name]) for one in fields(model)}
    # A model that refers to itself has its annotations only once it is built.
    model.model_rebuild()
    shapes = {name: _Shape() for name in model.model_computed_fields if as_json}
    for name, declared in model.model_fields.items():
        key = declared.serialization_alias if as_json and declared.serialization_alias else name
        shapes[key] = _Shape.of(declared.annotation, *declared.metadata)
    return shapes


@dataclass(frozen=True)
class Numbering:
    """The way in which one machine's ids and names are shown on another. Applying it twice changes nothing more."""

    number: int
    name: str

    def id(self, number: int) -> int:
        return self.number * SPAN + own_id(number)

    def handle(self, handle: str) -> str:
        return handle if handle.startswith(f"{self.name}:") else f"{self.name}:{handle}"

    def sentence(self, text: str) -> str:
        """Renumber the ids of a `Sentence`. Any other text is returned as it is."""
        return changed(text, ids=self.id) if isinstance(text, Sentence) else text

    def error(self, error: CoveyError) -> CoveyError:
        """Return a failure with the same code and a renumbered sentence."""
        return ERRORS_BY_CODE[error.code](self.sentence(error.sentence))

    def model(self, model: Model, tame: bool = False) -> Model:
        """Return a renumbered copy. `tame` also takes out control characters, and numbers too large to show."""
        return model.model_copy(update=self._fields(model, tame))

    def json(self, sent: dict[str, Any], *models: type) -> dict[str, Any]:
        """Renumber JSON that is said to be one of these models. A field that none declares is left out."""
        shapes = {name: shape for model in models for name, shape in _field_shapes(model, True).items()}
        return {name: self._value(value, shapes[name], False) for name, value in sent.items() if name in shapes}

    def _fields(self, model: Any, tame: bool) -> dict[str, Any]:
        shapes = _field_shapes(model.__class__, False)
        return {name: self._value(getattr(model, name), shape, tame) for name, shape in shapes.items()}

    def _value(self, value: Any, shape: _Shape, tame: bool) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, str):
            # A text in the place of an id would be taken for a name, or for the id.
            text = self.handle(value) if shape.is_id else self.sentence(value)
            return printable(text) if tame and not text.isprintable() else text
        if isinstance(value, int | float) and shape.is_id:
            return self.id(value if isinstance(value, int) else 0)
        if isinstance(value, int | float):
            return 0 if tame and not abs(value) < _LARGEST else value
        if isinstance(value, list | tuple):
            return type(value)(self._value(item, shape, tame) for item in value)
        if isinstance(value, BaseModel):
            return self.model(value, tame)
        if is_dataclass(value) and not isinstance(value, type):
            return replace(value, **self._fields(value, tame))
        if isinstance(value, dict) and shape.models:
            return self.json(value, *shape.models)
        if isinstance(value, dict):
            return {key: self._value(item, shape.values or shape, tame) for key, item in value.items()}
        return value


class CallerNumberings(Protocol):
    """The service that knows how this machine's ids are shown to callers on other machines."""

    def numbering_for(self, caller_key: str) -> Numbering | None:
        """Return the numbering of a caller's machine, or None for a caller on this one."""
