"""The end of a `launch` command, which becomes the agent."""

import os

from covey import __version__, wire
from covey.api.answer import Answer
from covey.api.socket_commands import CommandRun, ResultHandler
from covey.features.panes.tools.launch import Executable


class ProgramExecutor(ResultHandler[Executable]):
    """Has the command replace itself with a program."""

    handles = Executable

    async def finish(self, run: CommandRun, result: Executable, answer: Answer) -> None:
        env = [os.fsencode(f"{name}={value}") for name, value in result.program.env.items()]
        run.connection.send(wire.EXEC, wire.pack_request(__version__, "", "", result.program.argv, env))
