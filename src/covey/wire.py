"""Frames between the command and the host: one byte of kind, four of length, then the payload.

The command imports nothing to speak this, which is why it is not JSON. The layout must stay as it is, so that a newer
command can still tell an older host to restart.
"""

REQUEST = 1
STDIN = 2  # from the host: send standard input. From the command: here it is.
STDOUT = 3
STDERR = 4
BROWSE = 5  # open this link
RELAY = 6  # from here on, pass bytes both ways unframed
EXIT = 7
ATTACH = 8  # a pane's id and handle: show it here. The command answers with SIZE, and the next three may follow.
SIZE = 9
KEYS = 10
FRAMING = 11  # what takes the terminal over, a NUL, and what gives it back
DRAW = 12
INSTEAD = 13  # the arguments, joined by NULs, that carry on with this command should the host go
EXEC = 14  # become this program, which is packed like a request
ACK = 15  # from the host: say when all before this has been written. From the command: it has.
PATIENCE = 16  # a hook may now wait for as long as it takes
CONFIRM = 24  # from the host: a question for the person. From the command: one byte, which is 1 for yes.
STATUS = 26  # the words for what the command waits for, or none once the wait is over
OFFER = 27  # a card that holds the command up, as JSON
OFFER_OVER = 28  # why that card is no longer offered
RESPONSE = 29  # from the command, at any time after an offer: that it shows the card, and then what became of it
UI = 30  # show the terminal UI here. The command answers with MEMORY and SIZE, and then all is as after ATTACH.
MEMORY = 31  # what the terminal UI wants the next host to be given, should this one go

# The exit code by which the host has a hook wake its agent. No failure can be taken for it.
WAKE = 100
# The entry among a request's environment that gives the width of the terminal that the command prints to, if it does.
COLUMNS = "covey.columns"
HEADER = 5
MAX_PAYLOAD = 16 << 20


def frame(kind: int, payload: bytes = b"") -> bytes:
    return bytes((kind,)) + len(payload).to_bytes(4) + payload


def read_header(header: bytes) -> tuple[int, int]:
    """Return a frame's kind and the size of its payload."""
    return header[0], int.from_bytes(header[1:])


def take_frame(buffer: bytearray) -> tuple[int, bytes] | None:
    """Remove the first frame, if all of it has come."""
    kind, size = read_header(bytes(buffer[:HEADER]).ljust(HEADER, b"\0"))
    if len(buffer) < HEADER + size:
        return None
    payload = bytes(buffer[HEADER : HEADER + size])
    del buffer[: HEADER + size]
    return kind, payload


def pack_size(cols: int, rows: int) -> bytes:
    return cols.to_bytes(2) + rows.to_bytes(2)


def unpack_size(payload: bytes) -> tuple[int, int]:
    return int.from_bytes(payload[:2]), int.from_bytes(payload[2:4])


def pack_request(version: str, python: str, cwd: str, argv: list[str], environment: list[bytes]) -> bytes:
    fields = [version, python, cwd, str(len(argv)), *argv]
    return b"\0".join([*(field.encode(errors="surrogateescape") for field in fields), *environment])


def unpack_request(payload: bytes) -> tuple[str, str, str, list[str], dict[str, str]]:
    """Return the version, interpreter, folder, arguments and environment in a request, or raise ValueError."""
    version, python, cwd, count, *rest = payload.decode(errors="surrogateescape").split("\0")
    argc = int(count)
    return version, python, cwd, rest[:argc], dict(entry.split("=", 1) for entry in rest[argc:])
