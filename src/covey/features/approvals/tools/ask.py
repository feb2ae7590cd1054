"""`ask`: an agent's own question for the person."""

from typing import Annotated, cast

from pydantic import Field, StringConstraints

from covey.access.approvals.cards import ANSWER, DISMISS, Card, Option, Question
from covey.access.approvals.queue import Approvals
from covey.access.policy.policy import Group
from covey.api.arguments import DEFAULT_WAIT, Args, Timeout, only_in_help
from covey.api.owner_approval import Acted, Undecided, await_owner
from covey.api.purposes import Purpose
from covey.api.redaction_kinds import Prose
from covey.api.results import Result
from covey.api.tool import Call, Plan, Tool, giving
from covey.base.ids import ApprovalId

Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class AskArgs(Args):
    question: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=4000)]
    options: Annotated[list[Label], Field(default=[], max_length=4), only_in_help("up to 4 answers to choose from")]
    timeout: Timeout = DEFAULT_WAIT


class Asked(Result):
    """A question that has been put to the person."""

    approval: ApprovalId


class Answered(Asked, Prose):
    """The person's answer to a question."""

    status: str = "answered"
    answer: str

    def plain(self) -> str:
        return self.answer


class Ask(Tool[AskArgs, Asked]):
    name = "ask"
    description = "Ask the person a question, with up to 4 options."
    group = Group.SHOWING
    # Asking whether a question may be asked would put two cards where one does.
    changes_nothing = True
    positional = ("question", "options")
    from_stdin = ("question",)
    examples = ("ask 'Which database?' Postgres SQLite",)
    purpose = Purpose.SHOWING

    approvals: Approvals

    async def plan(self, call: Call, args: AskArgs) -> Plan[Asked]:
        question = Question(args.question, tuple(map(Option, dict.fromkeys(args.options))))
        sentence = f"{call.caller.name} asks: {args.question}"
        card = Card(call.caller, self.name, sentence, kind="question", choices=(DISMISS, ANSWER), questions=(question,))

        def act() -> Asked:
            async def answered(call: Call, seconds: float) -> Answered:
                return Answered(approval=approval.id, answer=approval.answers[0][0])

            async def leave_answer() -> Acted:
                return Acted(answered)

            approval = self.approvals.ask(card, leave_answer)
            return Asked(approval=approval.id)

        return Plan("ask you a question", giving(act), "\n".join([args.question, *args.options]), queued=True)

    async def follow(self, call: Call, args: AskArgs, result: Asked, seconds: float) -> Answered | Undecided:
        outcome = await await_owner(self.approvals, self.approvals.get(result.approval), call, seconds)
        return cast(Answered | Undecided, outcome)
