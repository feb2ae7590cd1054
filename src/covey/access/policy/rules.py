"""What a caller other than the owner may do, as pure functions over the settings."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from covey.base.errors import NotAllowedError
from covey.store.settings import PolicySection, Rule


class Refused(NotAllowedError):
    """A refusal by the policy or by a device's rights, which the activity record lists as refused."""


class Group(Enum):
    """The groups of tools that the policy has a rule for."""

    READING = "Reading"
    SHOWING = "Showing"
    TALKING = "Talking"
    ACTING = "Acting"
    WORKSPACES = "Workspaces"
    HOST = "The host"
    """Owner commands that change something. From anyone else they always raise a card."""
    OWNER = "Owner only"
    PAGE = "The page's own"
    """The page's tools, which are for the owner only and left out of help."""

    @property
    def key(self) -> str:
        return self.name.lower()


Level = Literal["off", "ask", "nearby", "allow"]
"""`nearby` is what being allowed by default means: it asks for whatever is outside the caller's workspace."""
DEFAULTS: dict[Group, Level] = {
    Group.READING: "nearby",
    Group.SHOWING: "nearby",
    Group.TALKING: "nearby",
    Group.ACTING: "ask",
    Group.WORKSPACES: "ask",
}
GROUPS = {group.key: group for group in DEFAULTS}
ENABLED = "policy.enabled"
PRESET = "policy.preset"
_FROM_STRICT_TO_LOOSE = (
    *(False, True),
    *("read-only", "ask-before-changes", "default"),
    *("off", "ask", "nearby", "allow"),
)

Powers = dict[str, bool | str]
"""A policy with nothing left to inherit: a value for each dotted key that it could have, the widest keys first."""


@dataclass(frozen=True)
class Risk:
    """What a particular request adds to its tool's rule."""

    warning: str | None = None
    """Why the owner must see the request, whatever the policy."""
    elsewhere: bool = False
    """Whether the request reaches outside the caller's workspace."""
    harmless: bool = False
    """Whether it goes on from something allowed, and so needs no card unless its tool is off or all is read-only."""
    amounts_to: str | None = None
    """Another tool whose work the request does. The request is refused while that one is off."""
    starts_covey: bool = False
    """Whether the request completes the start of a Covey that was not running, so there is nobody to ask yet."""
    delegated: bool = False
    """Whether the request is part of a job that the owner has allowed: a reviewer's note, or a lead's to its helper."""
    reads: bool = False
    """Whether the request is the listing form of a tool that can also change things."""
    for_leads: bool = False
    """Whether a lead, which is a pane that the owner has chosen for it, needs no card for the request."""
    starts_helper: bool = False
    """Whether the request starts a helper of the plain kind that an allowance covers."""


def group_key(group: Group) -> str:
    return f"policy.groups.{group.key}"


def tool_key(tool: str) -> str:
    return f"policy.tools.{tool}"


def rule_of(level: object) -> Rule:
    if level == "off":
        return "off"
    return "ask" if level == "ask" else "allow"


def powers_of(section: PolicySection, governed: Mapping[str, Group], changing_nothing: Collection[str]) -> Powers:
    def inherited(group: Group, tool: str | None = None) -> Level:
        if chosen := section.groups.get(group.key):
            return chosen
        if group is Group.READING or section.preset == "default":
            return DEFAULTS[group]
        if section.preset == "read-only":
            return "off"
        return DEFAULTS[group] if tool in changing_nothing else "ask"

    return {
        ENABLED: section.enabled,
        PRESET: section.preset,
        **{group_key(group): inherited(group) for group in DEFAULTS},
        **{tool_key(tool): section.tools.get(tool) or inherited(group, tool) for tool, group in governed.items()},
    }


def looser(wanted: Powers, than: Powers) -> list[str]:
    """Return the keys at which one policy gives more power than another."""
    rank = _FROM_STRICT_TO_LOOSE.index
    return [key for key, value in wanted.items() if rank(value) > rank(than[key])]


def decide(powers: Powers, tool: str, group: Group, risk: Risk = Risk(), remembered: bool = False) -> Rule:
    """Return the rule for a request. `remembered` means that the owner lets this caller use this tool on this pane."""
    read_only = powers[PRESET] == "read-only"
    level = powers.get(tool_key(tool), "off" if read_only or group is not Group.HOST else "ask")
    if not powers[ENABLED] or "off" in (level, powers.get(tool_key(risk.amounts_to or ""))):
        return "off"
    if risk.reads:
        group = Group.READING
        level = powers[group_key(Group.READING)]
    if level == "off":
        return "off"
    if risk.starts_covey or risk.delegated:
        return "allow"
    if risk.warning or (group is Group.HOST and not (remembered and risk.for_leads)):
        return "ask"
    if remembered or (risk.harmless and (group is Group.READING or not read_only)):
        return "allow"
    return "ask" if level == "nearby" and risk.elsewhere else rule_of(level)
