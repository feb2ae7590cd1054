"""How the programs that run without a host print a failure."""

import json
import sys
from collections.abc import Sequence

from covey.base.errors import CoveyError


def fail(argv: Sequence[str], error: CoveyError) -> int:
    """Print a failure as a host would, and return its exit code."""
    if "--json" in argv:
        print(json.dumps(error.fields()))
    print(error.printed("--json" in argv), file=sys.stderr)
    return error.exit_code
