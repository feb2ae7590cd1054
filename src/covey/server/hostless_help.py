"""Help, completion and the answer to a mistyped command, while no host runs. Arguments: the command's own."""

import os
import sys

from covey.base.errors import CoveyError, NoHostError
from covey.home import NOT_RUNNING
from covey.server import models
from covey.server.hostless_failure import fail


def main(argv: list[str]) -> int:
    models.defer_building()
    from covey.server.cli.arguments import CommandLine
    from covey.server.cli.commands import command_named
    from covey.server.cli.help import guidance

    columns = os.get_terminal_size(1).columns if os.isatty(1) else 0
    try:
        line = CommandLine.split(argv)
        told = guidance(line, columns or None)
        if told is None:
            command_named(line.command or "")
            raise NoHostError(NOT_RUNNING)
        if told:
            print(told)
    except CoveyError as error:
        return fail(argv, error)
    return 0


sys.exit(main(sys.argv[1:]))
