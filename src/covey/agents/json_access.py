"""Read the JSON that agents write."""

import json
import re
from datetime import datetime
from typing import Any

Record = dict[str, Any]
# Room for a prompt with a few screenshots in it. Parsing a longer line would hold up the host's other threads.
MAX_LINE = 16 << 20
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def dig(record: object, *path: str) -> Any:
    """Return a nested value, or None: these formats are the vendors', and change without notice."""
    for key in path:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def text_at(record: object, *path: str) -> str:
    """Return a nested string, or the text of a nested list of content blocks."""
    value = dig(record, *path)
    if isinstance(value, list):
        return "\n".join(text for block in value if isinstance(text := dig(block, "text"), str))
    return value if isinstance(value, str) else ""


def records_at(record: object, *path: str) -> list[Record]:
    """Return the objects in a nested list."""
    value = dig(record, *path)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def count_at(record: object, *path: str) -> int:
    """Return a nested count, or 0."""
    value = dig(record, *path)
    return int(value) if isinstance(value, int | float) and 0 <= value < 1 << 53 else 0


def time_at(record: object, *path: str) -> float | None:
    """Return a nested ISO 8601 time, in seconds."""
    try:
        return datetime.fromisoformat(text_at(record, *path)).timestamp()
    except (ValueError, OverflowError):
        return None


def parsed(text: str | bytes) -> Record:
    """Parse a JSON object. Anything else, such as a half-written line, is an empty one."""
    text = text.decode("utf-8-sig", "replace") if isinstance(text, bytes) else text
    try:
        record = json.loads(text)
        if _ESCAPED_SURROGATE.search(text):
            # JavaScript can cut a string inside an emoji. The half that is left cannot be stored or sent to a page.
            record = json.loads(_SURROGATE.sub("\ufffd", json.dumps(record, ensure_ascii=False)))
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}


def parsed_list(text: bytes) -> list[Record]:
    """Parse a JSON array, and return the objects in it."""
    return records_at(parsed(b'{"all": %b}' % text), "all")
