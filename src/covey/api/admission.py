"""Which calls a paired device or a script may make. Each tool declares that, and whatever it does not is refused."""

from collections.abc import Collection, Mapping

from covey.access.identity.callers import Caller, DeviceCaller, ScriptCaller
from covey.access.identity.device_rights import DeviceRule, Right, refusal
from covey.access.policy.rules import Refused
from covey.api.command import Command
from covey.base.errors import UsageError


def admit(caller: Caller, command: Command, arguments: Mapping[str, object]) -> DeviceRule | None:
    """Refuse a call that its device or script has no right to. Return the rule that admits a device's call."""
    if isinstance(caller, ScriptCaller) and not command.choose(arguments)[0].for_scripts:
        raise Refused(f"A script's token cannot use `{command.name}` like that.")
    if not isinstance(caller, DeviceCaller):
        return None
    rule = _rule_for(command, arguments, caller.device.rights)
    what = f"use `{command.name}`"
    if rule is None and any(tool.for_devices for tool in command.tools.values()):
        what += " like that"
    if why := refusal(caller.device.rights, rule.needs if rule else None, what):
        raise Refused(why)
    return rule


def _rule_for(command: Command, arguments: Mapping[str, object], rights: Collection[Right]) -> DeviceRule | None:
    """Return a rule that covers a call. One that these rights are enough for comes first."""
    try:
        tool, own = command.choose(arguments)
    except UsageError:
        return None
    covering = [rule for rule in tool.for_devices if rule.arguments.issuperset(own)]
    return min(covering, key=lambda rule: not set(rule.needs).issubset(rights), default=None)
