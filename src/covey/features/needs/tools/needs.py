"""`needs`: list all that needs the person, and dismiss what only has to be seen."""

from typing import Annotated

from pydantic import Field

from covey.access.policy.policy import Group, Risk
from covey.api.arguments import ONE_OR_MANY, Args
from covey.api.linked_machines import LinkedMachines
from covey.api.redaction_kinds import Prose
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.ids import IdKind
from covey.features.needs.listing import needs_for
from covey.features.needs.needs import Needs
from covey.features.needs.views import NeedView

NeedRef = Annotated[str, Field(min_length=1, max_length=200), IdKind.NEED]


class NeedsArgs(Args):
    dismiss: Annotated[list[NeedRef], ONE_OR_MANY] = Field(
        default=[], max_length=200, description="the id of one that you have seen"
    )
    clear: Annotated[bool, Field(description="dismiss all on this machine that only have to be seen")] = False


class NeedsResult(Prose):
    """What needs the person, most urgent first."""

    needs: list[NeedView]

    def plain(self) -> str:
        lines = [need.line() for need in self.needs]
        if any(need.can_dismiss for need in self.needs):
            lines.append("`needs --dismiss ID` or `needs --clear` takes off what you only had to see.")
        if any(need.kind == "failed" and need.turn for need in self.needs):
            lines.append("`prompt PANE --retry` sends a failed turn again. Dismissing it frees the prompts behind.")
        return "\n".join(lines) or "Nothing needs you."


class ListNeeds(Tool[NeedsArgs, NeedsResult]):
    name = "needs"
    description = "List all that needs you: cards, questions, blocked and finished agents, failures, notices and mail."
    group = Group.OWNER
    over_mcp = False
    examples = ("needs", "needs --dismiss turn-12", "needs --clear")
    known_as = ("todo", "attention", "notifications")

    needs: Needs
    linked: LinkedMachines

    async def plan(self, call: Call, args: NeedsArgs) -> Plan[NeedsResult]:
        for name in args.dismiss:
            self.needs.check_dismissible(name)

        def act() -> NeedsResult:
            self.needs.dismiss(None if args.clear else args.dismiss)
            return NeedsResult(needs=needs_for(call, self.needs, self.linked))

        changes = bool(args.clear or args.dismiss)
        sentence = "dismiss what has been seen" if changes else "list what needs the person"
        return Plan(sentence, giving(act), risk=Risk(reads=not changes))
