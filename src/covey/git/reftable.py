"""Reading HEAD from git's reftable storage, where the file of that name is only a placeholder. Its I/O blocks."""

import io
import os
from collections.abc import Iterator
from contextlib import suppress

from covey.base.files import read_start

# Names are sorted, so only a few such as AUTO_MERGE come before HEAD.
_START_BYTES = 4096
_LIST_BYTES = 64 << 10
_HEADER_BYTES = {1: 24, 2: 28}
_DELETED, _ONE_ID, _TWO_IDS, _SYMBOLIC = range(4)


def head_in(gitdir: str) -> str:
    """Return HEAD as its file would have it: `ref: NAME` or a commit's id. It is empty if it cannot be read."""
    # Git may merge the tables between the reading of their list and of one of them.
    for _ in range(2):
        with suppress(OSError, LookupError, ValueError):
            for table in reversed(read_start(f"{gitdir}/reftable/tables.list", _LIST_BYTES).split()):
                start = read_start(f"{gitdir}/reftable/{os.path.basename(os.fsdecode(table))}", _START_BYTES)
                for name, value in _first_refs(start):
                    if name == b"HEAD":
                        return value
                    if name > b"HEAD":
                        break
            return ""
    return ""


def _number(stream: io.BytesIO) -> int:
    byte = stream.read(1)[0]
    number = byte & 0x7F
    while byte & 0x80 and number < _START_BYTES << 32:
        byte = stream.read(1)[0]
        number = ((number + 1) << 7) | (byte & 0x7F)
    return number


def _first_refs(table: bytes) -> Iterator[tuple[bytes, str]]:
    """Yield the name and the value of each ref in a table's first block."""
    header = _HEADER_BYTES[table[4]]
    if table[header : header + 1] != b"r":
        return
    id_bytes = 32 if table[24:header] == b"s256" else 20
    block_end = int.from_bytes(table[header + 1 : header + 4])
    restarts = int.from_bytes(table[block_end - 2 : block_end])
    stream = io.BytesIO(table)
    stream.seek(header + 4)
    name = b""
    while stream.tell() < block_end - 2 - 3 * restarts:
        shared = _number(stream)
        length, kind = divmod(_number(stream), 8)
        name = name[:shared] + stream.read(length)
        _number(stream)
        if kind == _SYMBOLIC:
            yield name, f"ref: {os.fsdecode(stream.read(_number(stream)))}"
        else:
            ids = {_DELETED: 0, _ONE_ID: 1, _TWO_IDS: 2}[kind]
            yield name, stream.read(ids * id_bytes)[:id_bytes].hex()
