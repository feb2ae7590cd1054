"""Messages in the shape of Google's API, which more than one agent keeps."""

from collections.abc import Iterator

from covey.agents.json_access import dig, records_at, text_at
from covey.agents.transcripts.entries import ToolResult, ToolUse


def words(record: object, *path: str) -> str:
    """Return a message's text, without the model's thoughts."""
    if isinstance(value := dig(record, *path), str):
        return value
    return "".join(text_at(part, "text") for part in records_at(record, *path) if not part.get("thought"))


def tools(record: object, *path: str) -> Iterator[ToolUse | ToolResult]:
    for part in records_at(record, *path):
        if call := part.get("functionCall"):
            yield ToolUse(text_at(call, "id"), text_at(call, "name"), dig(call, "args"))
        elif result := part.get("functionResponse"):
            error = text_at(result, "response", "error")
            yield ToolResult(text_at(result, "id"), error or text_at(result, "response", "output"), bool(error))
