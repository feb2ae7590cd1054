"""Fill in the `{names}` in the catalog's text."""

import json
import re
from collections.abc import Mapping
from typing import Any


def fill(template: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)


def filled(content: Mapping[str, Any], values: Mapping[str, str]) -> Any:
    """Return some settings with `fill` applied to every string."""
    escaped = {name: json.dumps(value)[1:-1] for name, value in values.items()}
    return json.loads(fill(json.dumps(content), escaped))
