"""The question that `connect` asks at the terminal before it changes an agent's settings."""

from covey import wire
from covey.api.answer import Answer
from covey.api.socket_commands import CommandRun, ResultHandler
from covey.base.errors import NotApprovedError
from covey.features.connect.tools.connect import Proposal


class ProposalConfirmer(ResultHandler[Proposal]):
    """Shows a proposed change, asks whether to make it, and then has it made."""

    handles = Proposal

    async def finish(self, run: CommandRun, result: Proposal, answer: Answer) -> None:
        if not run.json:
            run.connection.send(wire.STDOUT, f"{result.change}\n".encode(errors="replace"))
            if result.asks and not await run.connection.confirm("Make this change?"):
                raise NotApprovedError("Nothing was changed.")
        await run.print(await run.call_tool(None, f"--shown={result.digest}"))
