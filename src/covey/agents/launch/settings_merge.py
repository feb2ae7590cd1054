"""Add Covey's settings to the JSON that the person already gives an agent, losing none of theirs."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

from covey.agents.catalog.definition import Addition
from covey.agents.launch.connect import json_text
from covey.base.errors import FileError


def deep_merge(theirs: Any, ours: Any) -> Any:
    """Merge two settings: tables key by key, and lists with the entries of both. Merging again changes nothing."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return theirs | {key: deep_merge(theirs.get(key), value) for key, value in ours.items()}
    if isinstance(theirs, list) and isinstance(ours, list):
        return theirs + [entry for entry in ours if entry not in theirs]
    return ours


def existing_settings(variable: str, addition: Addition, env: Mapping[str, str]) -> dict[str, Any]:
    """Return the settings that the agent would get without Covey."""
    value = env.get(variable, "")
    if addition.holds == "json":
        return _parsed(value, f"The variable {variable}")
    usual = (os.path.normpath(Template(path).safe_substitute(env)) for path in addition.usual_paths)
    path = next((path for path in ([value] if value else usual) if os.path.isabs(path) and os.path.exists(path)), None)
    if value and not os.path.isabs(value):
        raise FileError(f"Covey adds to the file that {variable} names, so give that as an absolute path.")
    try:
        return _parsed(Path(path).read_text("utf-8-sig", "replace"), path) if path else {}
    except OSError as error:
        raise FileError(f"{path} cannot be read, so Covey cannot add to it: {error.strerror}.") from error


def _parsed(text: str, source: str) -> dict[str, Any]:
    """Parse a JSON object. Agents allow comments and trailing commas."""
    text = json_text.strict(text)
    try:
        found = json.loads(text) if text.strip() else {}
    except ValueError as error:
        raise FileError(f"{source} is not JSON, so Covey cannot add to it: {error}.") from error
    if not isinstance(found, dict):
        raise FileError(f"{source} is not a JSON object, so Covey cannot add to it.")
    return found
