"""Help and completion while no host runs. Arguments: the command's own."""

import os
import sys

from covey.base.errors import CoveyError
from covey.server import models
from covey.server.hostless_failure import fail


def main(argv: list[str]) -> int:
    models.defer_building()
    from covey.server.cli.arguments import CommandLine
    from covey.server.cli.help import guidance

    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    try:
        if told := guidance(CommandLine.split(argv), columns or None):
            print(told)
    except CoveyError as error:
        return fail(argv, error)
    return 0


sys.exit(main(sys.argv[1:]))
