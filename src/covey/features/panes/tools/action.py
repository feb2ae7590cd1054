"""`action`: change what the person's app shows."""

from typing import Annotated

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import Args, Word, only_in_help
from covey.api.page_commands import ACTIONS, PageCommands, RunAction
from covey.api.purposes import Purpose
from covey.api.results import Done, Result, table
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.errors import UsageError, WrongStateError
from covey.base.suggestions import did_you_mean


class ActionArgs(Args):
    name: Annotated[Word, only_in_help("omit to list them")] | None = None


class Actions(Result):
    """The actions that the app has, each with what it does."""

    actions: dict[str, str]

    def plain(self) -> str:
        return table([[name, about] for name, about in self.actions.items()], wrap=True)


class RunPageAction(Tool[ActionArgs, Actions | Done]):
    name = "action"
    description = "List or run the app's actions, such as maximise."
    group = Group.ACTING
    positional = ("name",)
    examples = ("action  # list them", "action maximise")
    purpose = Purpose.SHOWING

    pages: PageCommands

    async def plan(self, call: Call, args: ActionArgs) -> Plan[Actions | Done]:
        if args.name is None:
            listing = Actions(actions={str(name): about for name, about in ACTIONS.items()})
            return Plan("list the actions", giving(lambda: listing), risk=Risk(harmless=True))
        action = next((name for name in ACTIONS if name == args.name), None)
        if action is None:
            fact = f"There is no action {args.name[:40]!r}"
            raise UsageError(did_you_mean(fact, args.name, ACTIONS) or f"{fact}; choose from {', '.join(ACTIONS)}.")

        def act() -> Done:
            if not self.pages.open_pages:
                raise WrongStateError("The app is not open, so there is no view to change.")
            self.pages.sent.emit(RunAction(type="action", action=action))
            return Done(done=f"Ran {action}.")

        return Plan(ACTIONS[action][0].lower() + ACTIONS[action][1:], giving(act))
