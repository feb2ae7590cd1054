"""Read a person's TOML file over the definition that Covey ships."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from covey.base.errors import FileError
from covey.base.validation import problem
from covey.store.text_file import read_toml

Model = TypeVar("Model", bound=BaseModel)


def read_over(known: dict[str, Any], path: Path, model: type[Model], id: str) -> Model:
    """Return a definition with a file's values laid over it.

    Tables are merged key by key, and anything else is replaced.
    """
    try:
        return model.model_validate(_overlaid(known, read_toml(path)) | {"id": id})
    except ValidationError as error:
        raise FileError(f"{path}: {'; '.join(map(_describe_error, error.errors()))}.") from error


def _overlaid(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in own if isinstance(own[key], dict) and isinstance(base.get(key), dict)}
    return base | own | {key: _overlaid(base[key], own[key]) for key in both}


def _describe_error(error: Mapping[str, Any]) -> str:
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
    if error["type"] in ("extra_forbidden", "missing"):
        return f"`{key}` is {'missing' if error['type'] == 'missing' else 'not a known key'}"
    return (f"`{key}`: " if key else "") + problem(error)
