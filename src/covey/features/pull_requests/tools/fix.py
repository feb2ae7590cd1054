"""`pr fix`: turn the fixing of a pull request on or off, without a push."""

from typing import Literal

from covey.access.policy.policy import Risk
from covey.api.results import Done
from covey.api.tool import Call, Plan, giving
from covey.base.errors import WrongStateError
from covey.features.landing.entry import Asker
from covey.features.pull_requests.followed import Fixing
from covey.features.pull_requests.tools.answers import FIX_SENTENCE
from covey.features.pull_requests.tools.base import OnePullArgs, PullTool
from covey.features.pull_requests.tools.listing import Refresher


class FixPullArgs(OnePullArgs):
    state: Literal["on", "off"] = "on"


class FixPull(PullTool[FixPullArgs, Done]):
    action = "fix"
    summary = "Have the agent fix failed checks and deal with comments, with three fresh tries, or stop that."
    positional = ("name", "state")
    over_mcp = False
    examples = ("pr fix cart on",)

    refresher: Refresher

    async def plan(self, call: Call, args: FixPullArgs) -> Plan[Done]:
        worktree = await self.worktree(call, args)
        if args.state == "on":
            await self.refresher.refresh([worktree], {worktree.workspace})
        followed = self.pull_of(worktree)

        def turn_on() -> Done:
            if not followed.is_open or followed not in self.followed:
                raise WrongStateError(f"{followed.label} is no longer open.")
            self.followed.start_fixing(followed, Fixing(Asker.of(call.caller)))
            return Done(done=f"{followed.label} is being looked after. {FIX_SENTENCE}")

        def turn_off() -> Done:
            self.followed.stop_fixing(followed)
            return Done(done=f"Nothing more about {followed.label} goes to its agent, or is pushed, by itself.")

        if args.state == "off":
            return Plan(f"stop fixing {followed.label}", giving(turn_off))
        worktree.check_not_foreign()
        destination = followed.destination
        where = f"Branch: {destination.branch} of {destination.head_repository} on {destination.site.host}"
        risk = Risk("This publishes later fixes without another card.", amounts_to="prompt")
        return Plan(f"have {followed.label} fixed", giving(turn_on), f"{where}\n{FIX_SENTENCE}", risk=risk)
