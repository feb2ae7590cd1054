"""Plain `covey`: `start`, and for the owner `url` too."""

import json

from covey import wire
from covey.api.socket_commands import CommandRun, SocketCommand
from covey.features.lifecycle.next_step import NextStep
from covey.features.lifecycle.tools.start import Start
from covey.features.lifecycle.tools.url import Url


class OpenApp(SocketCommand):
    """Opens the current folder as a workspace, and the app in the owner's browser."""

    name = None

    def __init__(self, next_step: NextStep) -> None:
        self._next_step = next_step

    async def serve(self, run: CommandRun) -> None:
        started = await run.call_tool(Start.name)
        fields = started.fields()
        text = started.plain()
        if run.call.caller.is_owner:
            fields |= (await run.call_tool(Url.name)).fields()
            text += f"\nThe app: {fields['url']}\nThat link works once; `covey url` makes another."
            run.connection.send(wire.BROWSE, fields["url"].encode())
            if not run.json and (suggestion := await self._next_step.text(run.call)):
                text += f"\n\n{suggestion}"
        run.connection.finish(started.result.exit_code(), json.dumps(fields) if run.json else text)
