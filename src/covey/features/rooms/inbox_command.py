"""The end of an `inbox` command, whose mail counts as read only once it has been written out."""

from covey.api.answer import Answer
from covey.api.socket_commands import CommandRun, ResultHandler
from covey.features.rooms.tools.inbox import Collected


class InboxPrinter(ResultHandler[Collected]):
    """Prints collected mail, and waits for the command to confirm that."""

    handles = Collected

    async def finish(self, run: CommandRun, result: Collected, answer: Answer) -> None:
        await run.print(answer, result.hand_over)
