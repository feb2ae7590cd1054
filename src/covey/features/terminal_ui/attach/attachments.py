"""Begin an attachment for each `covey attach`."""

from covey.api.answer import Answer
from covey.api.audience import Audience
from covey.api.services import Services
from covey.api.socket_commands import CommandRun, ResultHandler
from covey.base.errors import WrongStateError
from covey.features.panes.tools.attach import Attachable
from covey.features.terminal_ui.topic_reader import TopicReader
from covey.workspace.pane import Pane
from covey.workspace.panes import Panes


class Attachments(ResultHandler[Attachable]):
    """The terminals that are attached to panes."""

    handles = Attachable

    def __init__(self, panes: Panes, services: Services, audience: Audience) -> None:
        self._panes = panes
        self._services = services
        self._audience = audience
        self._open: dict[object, tuple[Pane, Pane | None]] = {}
        """The pane that each terminal shows, and the pane that the terminal itself is in, if any."""

    async def finish(self, run: CommandRun, result: Attachable, answer: Answer) -> None:
        if result.use(run.call.caller):
            run.connection.finish(0, await self._show(run, result))
        else:
            await run.print(answer)

    async def _show(self, run: CommandRun, allowed: Attachable) -> str:
        """Show the pane until it ends, and say how it did. Raises HungUp if the command detaches first."""
        from covey.features.terminal_ui.attach.attached_terminal import AttachedTerminal

        caller = run.call.caller
        pane = self._panes.find(str(allowed.pane))
        if caller.pane and self._shows(pane, caller.pane):
            raise WrongStateError(f"{pane.handle} is attached to the pane that you are in; detach there first.")
        topics = self._services.call(TopicReader)
        attachment = self._services.bind(AttachedTerminal, given=4)(run.connection, run.call, pane, topics)
        self._open[attachment] = pane, caller.pane
        self._audience.attach(attachment, pane)
        try:
            await attachment.run()
        finally:
            del self._open[attachment]
            self._audience.leave(attachment)
        if pane.closed:
            return f"{pane.handle} has been closed."
        return f"{pane.handle} has exited with code {pane.exit_code}."

    def _shows(self, outer: Pane, inner: Pane) -> bool:
        """Whether one pane shows another. Two that showed each other would pass output round for ever."""
        return outer is inner or any(
            self._shows(shown, inner) for shown, inside in self._open.values() if inside is outer
        )
