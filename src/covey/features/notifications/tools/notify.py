"""`notify`: show the person a short notice."""

from typing import Annotated

from pydantic import Field

from covey.access.approvals.cards import spelled_out
from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.page_commands import PageCommands, ShowNotice
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.base.errors import WrongStateError
from covey.features.notifications.alerts import Alerts


class NotifyArgs(Args):
    text: Annotated[str, Field(min_length=1, max_length=500)]


class Notify(Tool[NotifyArgs, Done]):
    name = "notify"
    description = "Show the person a short notice."
    group = Group.SHOWING
    positional = ("text",)
    from_stdin = ("text",)
    examples = ("notify 'The release build is ready'",)

    pages: PageCommands
    alerts: Alerts

    async def plan(self, call: Call, args: NotifyArgs) -> Plan[Done]:
        caller = call.caller
        text = spelled_out(" ".join(args.text.split()))

        async def act() -> Done:
            if self.pages.open_pages or self.pages.links:
                pane = caller.pane.id if caller.pane else None
                self.pages.sent.emit(ShowNotice(type="notice", text=text, sender=caller.name, pane=pane))
                if not self.pages.open_pages:
                    self.alerts.tell_desktop(caller.name, text)
                return Done(done="Shown." if self.pages.open_pages else "The app is not open; a linked machine has it.")
            if await self.alerts.has_desktop():
                self.alerts.tell_desktop(caller.name, text)
                return Done(done="The app is not open, so it went to the desktop.")
            raise WrongStateError("The app is not open and there is no desktop to notify, so nobody saw it.")

        return Plan("show a notice", act, text)
