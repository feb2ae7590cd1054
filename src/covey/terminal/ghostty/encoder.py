"""A key as the bytes that a terminal's modes call for."""

from typing import Any

from covey.terminal.ghostty.calls import check, ffi, lib, new
from covey.terminal.screen.keys import Key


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
        lib.ghostty_key_event_set_mods(event[0], key.shift | key.ctrl << 1 | key.alt << 2)
        if len(key.name) > 1:
            lib.ghostty_key_event_set_key(event[0], getattr(lib, f"GHOSTTY_KEY_{key.name.upper()}"))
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
