"""`decide`, `answer`, `deny` and `approve`: settle the cards that wait for the owner."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from pydantic import Field, model_validator

from covey.access.approvals.cards import spelled_out
from covey.access.approvals.queue import Approval, Approvals
from covey.access.approvals.views import with_all
from covey.access.identity.device_rights import may_act
from covey.access.policy.helper_allowances import OFFERED_HELPERS
from covey.access.policy.policy import Group
from covey.api.arguments import ApprovalRef, Args
from covey.api.linked_machines import LinkedMachines
from covey.api.results import Done
from covey.api.tool import A, Call, Plan, Tool
from covey.base.errors import ERRORS_BY_CODE, CoveyError
from covey.base.ids import Sentence, joined
from covey.base.signals import until
from covey.features.approvals.topics import APPROVALS

Words = Annotated[str, Field(max_length=20_000)]


def _failure(failures: dict[int, CoveyError], numbered: bool) -> CoveyError:
    """Return one error for requests that failed once allowed. A usage error among them is not the decider's."""
    first = next(iter(failures.values()))
    kind = ERRORS_BY_CODE[first.code] if first.exit_code == CoveyError.exit_code else CoveyError
    if not numbered:
        return kind(*first.args)
    return kind(joined(" ", (Sentence("Approval ", number, ": ", *error.args) for number, error in failures.items())))


class DecidingTool(Tool[A, Done]):
    """What the tools that settle cards share."""

    group = Group.OWNER
    over_mcp = False

    approvals: Approvals
    linked: LinkedMachines

    def plan_one(self, call: Call, number: int, choice: str, answers: Sequence[str | Sequence[str]] = ()) -> Plan[Done]:
        approval = self.approvals.get(number)

        async def act() -> Done:
            await self.approvals.choose(approval, choice, answers, call.caller)
            return await self._outcome([approval])

        return Plan(f"choose {choice} for approval {number}", act, queued=True)

    def plan_all(self, call: Call, newest: int | None, choice: str) -> Plan[Done]:
        async def act() -> Done:
            waiting = [one for one in self.approvals.pending.values() if newest is None or one.id <= newest]
            chosen = [one for one in waiting if choice in with_all(one.card)]
            for approval in chosen:
                self.approvals.decide(approval, choice, by=call.caller)
            lines = [(await self._outcome(chosen)).done]
            if left := [one.id for one in waiting if one.status == "pending"]:
                lines.append(Sentence("These must be decided one by one: ", joined(", ", left), "."))
            if remote := ", ".join(str(card.id) for card in self.linked.shown_to(call, APPROVALS)):
                lines.append(f"These wait on other machines, and --machine NAME reaches them: {remote}.")
            return Done(done=joined("\n", filter(None, lines)) or "No card waits for the owner.")

        return Plan(f"choose {choice} for all that waits", act, queued=True)

    async def _outcome(self, decided: list[Approval]) -> Done:
        """Wait until the decisions are carried out, and fail if what the owner allowed could not be done."""
        await until(lambda: all(one.finished for one in decided), self.approvals.changed, timeout=None)
        failures = {one.id: one.error for one in decided if one.error}
        if failures:
            raise _failure(failures, numbered=len(decided) > 1)
        return Done(done="\n".join(f"{one.status.capitalize()}: {spelled_out(one.card.sentence)}" for one in decided))


class DecideArgs(Args):
    id: ApprovalRef
    choice: Annotated[str, Field(description="one that `approvals` lists for it", max_length=100)]
    answers: list[Words | list[Words]] = Field(default=[], description="one for each question", max_length=50)


class Decide(DecidingTool[DecideArgs]):
    name = "decide"
    description = "Decide anything that waits, by one of its choices."
    positional = ("id", "choice", "answers")
    for_devices = (may_act("approve", "id", "choice", "answers"),)
    examples = ("decide 7 allow",)

    async def plan(self, call: Call, args: DecideArgs) -> Plan[Done]:
        return self.plan_one(call, args.id, args.choice, args.answers)


class AnswerArgs(Args):
    id: ApprovalRef
    answers: Annotated[list[Words], Field(description="an option or your own words, for each question", max_length=50)]


class AnswerQuestion(DecidingTool[AnswerArgs]):
    name = "answer"
    description = "Answer an agent's question."
    positional = ("id", "answers")
    for_devices = (may_act("approve", "id", "answers"),)
    examples = ("answer 7 'Use Postgres'",)
    known_as = ("reply",)

    async def plan(self, call: Call, args: AnswerArgs) -> Plan[Done]:
        return self.plan_one(call, args.id, "answer", args.answers)


class DenyArgs(Args):
    forms: ClassVar[str] = "`deny ID` or `deny --all`"

    id: ApprovalRef | None = None
    all: Annotated[bool, Field(description="every request that waits; with an id, up to that one")] = False

    @model_validator(mode="after")
    def _id_or_all(self) -> Self:
        if self.id is None and not self.all:
            raise ValueError(f"Use {self.forms}.")
        return self


class Deny(DecidingTool[DenyArgs]):
    name = "deny"
    description = "Deny a waiting request, or dismiss a question."
    positional = ("id",)
    for_devices = (may_act("approve", "id", "all"),)
    examples = ("deny 7",)
    known_as = ("reject", "refuse", "no")

    async def plan(self, call: Call, args: DenyArgs) -> Plan[Done]:
        if args.all or args.id is None:
            return self.plan_all(call, args.id, "deny")
        offered = [choice.id for choice in self.approvals.get(args.id).card.choices]
        return self.plan_one(call, args.id, "dismiss" if "dismiss" in offered and "deny" not in offered else "deny")


class ApproveArgs(DenyArgs):
    forms = "`approve ID [--always | --pair | --here | --helpers]` or `approve --all`"

    always: Annotated[bool, Field(description="and allow this tool from now on")] = False
    pair: Annotated[bool, Field(description="and allow it between these two panes until either closes")] = False
    here: Annotated[bool, Field(description="and allow this tool of the agent's own in this pane")] = False
    helpers: Annotated[bool, Field(description=f"and let its pane start {OFFERED_HELPERS - 1} more helpers")] = False

    @model_validator(mode="after")
    def _one_flag_at_most(self) -> Self:
        if sum([self.all, self.always, self.pair, self.here, self.helpers]) > 1:
            raise ValueError(f"Use {self.forms}.")
        return self


class Approve(DecidingTool[ApproveArgs]):
    name = "approve"
    description = "Allow a waiting request."
    positional = ("id",)
    for_devices = (may_act("approve", "id", "all"),)
    examples = ("approve 7", "approve 7 --always")
    known_as = ("allow", "accept", "yes")

    async def plan(self, call: Call, args: ApproveArgs) -> Plan[Done]:
        if args.all or args.id is None:
            return self.plan_all(call, args.id, "allow")
        lasting = {"always": args.always, "pair": args.pair, "here": args.here, "helpers": args.helpers}
        return self.plan_one(call, args.id, next((choice for choice, chosen in lasting.items() if chosen), "allow"))
