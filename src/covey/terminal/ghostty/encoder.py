"""A key, or the mouse, as the bytes that a terminal's modes call for."""

from typing import Any

from covey.terminal.ghostty.calls import check, ffi, lib, new, sizeof
from covey.terminal.screen.input_events import Mouse
from covey.terminal.screen.keys import Key

_BUTTONS = {"left": 1, "right": 2, "middle": 3, "wheel_up": 4, "wheel_down": 5, "wheel_left": 6, "wheel_right": 7}
_ACTIONS = {"press": 0, "release": 1, "motion": 2}


def _modifiers(event: Key | Mouse) -> int:
    return event.shift | event.ctrl << 1 | event.alt << 2


def encode_key(terminal: Any, key: Key) -> bytes:
    encoder = new("GhosttyKeyEncoder*")
    event = new("GhosttyKeyEvent*")
    out = new("char[128]")
    length = new("size_t*")
    try:
        check(lib.ghostty_key_encoder_new(ffi.NULL, encoder), "encode a key")
        check(lib.ghostty_key_event_new(ffi.NULL, event), "encode a key")
        lib.ghostty_key_encoder_setopt_from_terminal(encoder[0], terminal)
        # On macOS the library would otherwise take Alt for the key that composes characters.
        as_alt = new("int*", lib.GHOSTTY_OPTION_AS_ALT_TRUE)
        lib.ghostty_key_encoder_setopt(encoder[0], lib.GHOSTTY_KEY_ENCODER_OPT_MACOS_OPTION_AS_ALT, as_alt)
        lib.ghostty_key_event_set_action(event[0], lib.GHOSTTY_KEY_ACTION_PRESS)
        lib.ghostty_key_event_set_mods(event[0], _modifiers(key))
        if len(key.name) > 1:
            lib.ghostty_key_event_set_key(event[0], getattr(lib, f"GHOSTTY_KEY_{key.name.upper()}", 0))
        else:
            typed = key.name.upper() if key.shift else key.name
            text = ffi.from_buffer(typed.encode())  # the event borrows it
            lib.ghostty_key_event_set_utf8(event[0], text, len(text))
            lib.ghostty_key_event_set_unshifted_codepoint(event[0], ord(key.name))
            lib.ghostty_key_event_set_consumed_mods(event[0], typed != key.name)
        check(lib.ghostty_key_encoder_encode(encoder[0], event[0], out, len(out), length), "encode a key")
    finally:
        lib.ghostty_key_event_free(event[0])
        lib.ghostty_key_encoder_free(encoder[0])
    return bytes(ffi.buffer(out, length[0]))


def encode_mouse(terminal: Any, mouse: Mouse, size: tuple[int, int], cell_pixels: tuple[int, int]) -> bytes:
    encoder = new("GhosttyMouseEncoder*")
    event = new("GhosttyMouseEvent*")
    out = new("char[64]")
    length = new("size_t*")
    width, height = cell_pixels
    pixels = (sizeof("GhosttyMouseEncoderSize*"), size[0] * width, size[1] * height, width, height)
    column = max(0, min(mouse.x, size[0] - 1))
    row = max(0, min(mouse.y, size[1] - 1))
    try:
        check(lib.ghostty_mouse_encoder_new(ffi.NULL, encoder), "encode the mouse")
        check(lib.ghostty_mouse_event_new(ffi.NULL, event), "encode the mouse")
        lib.ghostty_mouse_encoder_setopt_from_terminal(encoder[0], terminal)
        screen = new("GhosttyMouseEncoderSize*", pixels)
        lib.ghostty_mouse_encoder_setopt(encoder[0], lib.GHOSTTY_MOUSE_ENCODER_OPT_SIZE, screen)
        lib.ghostty_mouse_event_set_action(event[0], _ACTIONS[mouse.action])
        if mouse.button:
            lib.ghostty_mouse_event_set_button(event[0], _BUTTONS[mouse.button])
        lib.ghostty_mouse_event_set_mods(event[0], _modifiers(mouse))
        lib.ghostty_mouse_event_set_position(event[0], ((column + 0.5) * width, (row + 0.5) * height))
        check(lib.ghostty_mouse_encoder_encode(encoder[0], event[0], out, len(out), length), "encode the mouse")
    finally:
        lib.ghostty_mouse_event_free(event[0])
        lib.ghostty_mouse_encoder_free(encoder[0])
    return bytes(ffi.buffer(out, length[0]))
