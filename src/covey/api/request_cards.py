"""The card for a call of one of Covey's tools."""

from typing import Any

from covey.access.approvals.cards import ALLOW, DENY, Card, Choice
from covey.access.identity.callers import Caller
from covey.access.policy.pane_pairs import LEAD_RIGHT, PanePair
from covey.access.policy.policy import Group, Policy
from covey.access.policy.rules import DEFAULTS
from covey.api.tool import AnyTool, Plan
from covey.base.errors import ChangedError

_HEAVY = (Group.ACTING, Group.WORKSPACES, Group.HOST)


def card_for(
    policy: Policy, caller: Caller, tool: AnyTool, plan: Plan[Any], sentence: str, program: str | None
) -> Card:
    name = tool.name
    source = caller.pane
    target = plan.target
    choices = [DENY, ALLOW]
    if source and plan.risk.starts_helper:
        choices.append(policy.allowances.choice(source))
    # Neither would stop the next such card, so neither is offered.
    if tool.group in DEFAULTS and not plan.risk.warning and not plan.risk.reads:
        if source and target and source is not target:
            pair = PanePair(name, source.id, target.id)
            label = f"Allow {name} from {source.handle} to {target.handle} until either closes"
            choices.append(Choice("pair", label, "allowed", repr(pair), lambda: policy.pairs.remember(pair)))
        label = f"Always allow {name}, for every agent and workspace"
        choices.append(Choice("always", label, "allowed", f"tool {name}", saves=lambda: policy.set_tool(name, "allow")))
    if source and plan.risk.for_leads:
        lead = PanePair.for_lead(source.id)
        label = f"Let {source.handle} {LEAD_RIGHT}, until it closes"
        choices.append(Choice("lead", label, "allowed", repr(lead), lambda: policy.pairs.remember(lead)))
    return Card(
        caller,
        name,
        sentence,
        plan.detail,
        plan.risk.warning,
        target,
        choices=tuple(choices),
        diff=plan.diff,
        heavy=tool.group in _HEAVY and not plan.risk.reads,
        program=program,
    )


def check_unchanged(card: Card, program: str | None) -> None:
    """Refuse an approved call if its pane has closed, or runs another program than the card named.

    A call that only looks at a pane is approved for whatever runs there.
    """
    if card.target and card.target.closed:
        raise ChangedError(f"{card.target.handle} has been closed, so nothing was done.")
    if card.target and card.heavy and program != card.program:
        now = f"it now runs {program}" if program else "it has exited"
        raise ChangedError(
            f"Nothing was done: {card.target.handle} ran {card.program} when this was asked, and {now}; ask again."
        )
