"""What every call into the library needs: its C types, its results and its memory."""

from collections.abc import Callable
from typing import Any

from pyghostty import ffi, lib

# Every C type that this package names.
_TYPE_NAMES = """
    GhosttyCell* GhosttyColorRgb* GhosttyColorRgb[256] GhosttyFormatter* GhosttyFormatterScreenExtra*
    GhosttyFormatterTerminalExtra* GhosttyFormatterTerminalOptions* GhosttyGridRef* GhosttyKeyEncoder*
    GhosttyKeyEvent* GhosttyPointS* GhosttyRenderState* GhosttyRow* GhosttySelection* GhosttySnapshotDecoder*
    GhosttyString* GhosttyStyle* GhosttyTerminal* GhosttyTerminalColorSchemeFn GhosttyTerminalCompressionResult*
    GhosttyTerminalData GhosttyTerminalModeConfig* GhosttyTerminalSizeFn GhosttyTerminalUnknownSequenceFn
    GhosttyTerminalWritePtyFn GhosttyTerminalXtversionFn bool* char[128] int* size_t* uint32_t[] uint64_t* uint8_t**
    uint8_t[]
"""
# cffi takes 8 ms to parse a type's name, however long. So all are parsed at once, as the arguments of one function.
_POINTERS = (name.replace("[", "(*)[") if "[" in name else f"{name}*" for name in _TYPE_NAMES.split())
TYPES = {
    name: pointer.item
    for name, pointer in zip(_TYPE_NAMES.split(), ffi.typeof(f"void(*)({','.join(_POINTERS)})").args, strict=True)
}


def new(name: str, initial: object = None) -> Any:
    return ffi.new(TYPES[name], initial)


def sizeof(pointer: str) -> int:
    return int(ffi.sizeof(TYPES[pointer].item))


class ScreenError(Exception):
    """The terminal engine refused a request."""


def check(result: int, action: str) -> None:
    if result:
        raise ScreenError(f"The terminal engine could not {action} (error {result}).")


def take(action: str, function: Callable[..., int], *arguments: object) -> bytes:
    """Call a function that allocates its result, and own that result."""
    pointer, length = new("uint8_t**"), new("size_t*")
    check(function(*arguments, pointer, length), action)
    try:
        return bytes(ffi.buffer(pointer[0], length[0]))
    finally:
        lib.ghostty_free(ffi.NULL, pointer[0], length[0])


def bytes_of(string: Any) -> bytes:
    return bytes(ffi.buffer(string.ptr, string.len))
