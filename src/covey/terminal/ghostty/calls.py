"""The library, and what every call into it needs: its C types, its results and its memory."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from covey.terminal.ghostty import _declarations


def _library_path() -> Path:
    """Find the library that pyghostty ships, without importing that package.

    Its import parses all the C declarations, which would be a third of a host's start-up.
    """
    package = find_spec("pyghostty")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pyghostty'")
    path = Path(package.origin).with_name("_lib") / "libghostty-vt.so"
    return path if path.exists() else path.with_suffix(".dylib")


ffi: Any = _declarations.ffi
lib = ffi.dlopen(str(_library_path()))


def new(name: str, initial: object = None) -> Any:
    return ffi.new(name, initial)


def sizeof(pointer: str) -> int:
    return int(ffi.sizeof(ffi.typeof(pointer).item))


class ScreenError(Exception):
    """The terminal engine refused a request."""


def check(result: int, action: str) -> None:
    if result:
        raise ScreenError(f"The terminal engine could not {action} (error {result}).")


def take(action: str, function: Callable[..., int], *arguments: object) -> bytes:
    """Call a function that allocates its result, and own that result."""
    pointer = new("uint8_t**")
    length = new("size_t*")
    check(function(*arguments, pointer, length), action)
    try:
        return bytes(ffi.buffer(pointer[0], length[0]))
    finally:
        lib.ghostty_free(ffi.NULL, pointer[0], length[0])


def bytes_of(string: Any) -> bytes:
    return bytes(ffi.buffer(string.ptr, string.len))
