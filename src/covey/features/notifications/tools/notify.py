"""`notify`: show the person a short notice."""

from typing import Annotated

from pydantic import Field

from covey.access.approvals.cards import spelled_out
from covey.access.policy.policy import Group
from covey.api.arguments import Args
from covey.api.page_commands import PageCommands, ShowNotice
from covey.api.results import Done
from covey.api.tool import Call, Plan, Tool
from covey.features.needs.unseen import UnseenNeeds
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
    unseen: UnseenNeeds

    async def plan(self, call: Call, args: NotifyArgs) -> Plan[Done]:
        caller = call.caller
        text = spelled_out(" ".join(args.text.split()))
        pane = caller.pane.id if caller.pane else None

        async def act() -> Done:
            self.alerts.show(ShowNotice(type="notice", text=text, sender=caller.name, pane=pane))
            if not self.alerts.in_view(None):
                self.unseen.keep_notice(caller.name, text, pane)
            return Done(done=await self._outcome())

        return Plan("show a notice", act, text)

    async def _outcome(self) -> str:
        if self.pages.open_pages:
            return "Shown."
        if self.pages.links:
            where = "; a linked machine has it"
        elif await self.alerts.has_desktop():
            where = ", so it went to the desktop"
        else:
            where = ""
        return f"The app is not open{where}. It stays under Needs you until the person has seen it."
