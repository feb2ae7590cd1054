"""All that a paired device may do. A tool, action, argument, route or message that is not named here is refused."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, get_args

Right = Literal["watch", "rooms", "manage-rooms", "approve", "type"]
RIGHTS: tuple[Right, ...] = get_args(Right)
_INCLUDES: dict[Right, Right] = {"type": "watch", "manage-rooms": "rooms"}
Needs = tuple[Right, ...]
"""All of them. With none, any paired device may."""


def completed(rights: Iterable[Right]) -> list[Right]:
    """In order, and with those that they are no use without."""
    wanted = {each for right in rights for each in (right, _INCLUDES.get(right))}
    return [right for right in RIGHTS if right in wanted]


def without(rights: Iterable[Right], taken: Collection[Right]) -> list[Right]:
    """Those that include one that is taken go with it."""
    return [right for right in rights if right not in taken and _INCLUDES.get(right) not in taken]


@dataclass(frozen=True)
class Way:
    """One way to call a tool."""

    needs: Needs
    arguments: str = ""
    actions: str = ""
    """Both are words with spaces between."""
    looks: bool = False
    """It changes nothing, so it stays out of the record."""

    def covers(self, arguments: Collection[str], action: object) -> bool:
        known = {*self.arguments.split(), *(["action"] if self.actions else [])}
        return known.issuperset(arguments) and (action in self.actions.split() if self.actions else action is None)


def _look(right: Right, arguments: str = "", actions: str = "") -> Way:
    return Way((right,), arguments, actions, looks=True)


def _do(right: Right, arguments: str = "", actions: str = "") -> Way:
    return Way((right,), arguments, actions)


# The first way that covers a call is the one that counts. Files, past conversations, the layout, starting and closing
# panes, the policy, the settings and credentials are left out on purpose.
TOOLS: dict[str, list[Way]] = {
    "status": [Way((), looks=True)],
    "workspaces": [_look("watch")],
    "panes": [_look("watch", "all workspace")],
    "read": [_look("watch", "pane lines skip since")],
    "chat": [_look("watch", "pane before since")],
    "chat_changes": [_look("watch", "page stamps machine")],
    "room": [
        _look("rooms", "name after before limit search format", "list read export"),
        _do("rooms", "name words key", "post"),
        _do("manage-rooms", "name words", "new rename clear delete add remove coordinator"),
    ],
    # A wake is a call of `wake`, and so needs that tool's right too.
    "message": [_do("rooms", "to text wake answers room key")],
    "task": [
        _look("rooms", "task room", "list show"),
        _do("rooms", "task result after room", "add claim release done remove"),
    ],
    "note": [_look("rooms", "key workspace"), _do("rooms", "key value delete version workspace")],
    "table": [
        _look("rooms", "wait no_wait timeout"),
        _do("manage-rooms", "stop"),
        Way(("manage-rooms", "type"), "panes turns room topic exchange no_wait timeout"),
    ],
    "approvals": [_look("approve")],
    "decide": [_do("approve", "id choice answers")],
    "answer": [_do("approve", "id answers")],
    "approve": [_do("approve", "id all")],
    "deny": [_do("approve", "id all")],
    "chat_compose": [_do("type", "pane text", "send model stop")],
    "chat_sent": [_look("type", "turn")],
    "prompt": [_do("type", "pane text timeout no_wait again cancel record")],
    "send": [_do("type", "pane text enter")],
    "key": [_do("type", "pane keys")],
    "wake": [_do("type", "pane message timeout")],
    "deliver": [_do("type", "pane dismiss")],
    # The host itself makes these two calls for a device: on each linked machine, and after a link has come back.
    "interrupt": [_do("type", "machine")],
    "wait": [_look("type", "turn timeout")],
}

# By method and path. One that ends in a slash stands for all beneath it. Tools and messages are then checked in turn.
ROUTES: dict[str, Needs] = {
    "POST /api/tools/": (),
    "GET /api/ws": (),
    "POST /api/upload": ("type",),
    "GET /api/upload": ("watch",),
}

# By type; `input` is a binary frame of keys. `fit` is absent, so no device ever sets a pane's size.
MESSAGES: dict[str, Needs] = {
    "drawn": (),
    "looking": (),
    "watch": ("watch",),
    "seen": ("watch",),
    "input": ("type",),
}


def way_of(tool: str, arguments: Mapping[str, object], default_action: object = None) -> Way | None:
    action = arguments.get("action", default_action)
    return next((way for way in TOOLS.get(tool, ()) if way.covers(arguments, action)), None)


def route_needs(method: str, path: str) -> Needs | None:
    return ROUTES.get(f"{method} {path}", ROUTES.get(f"{method} {path.rpartition('/')[0]}/"))


def refusal(rights: Collection[Right], needs: Needs | None, what: str) -> str | None:
    """`what` follows the word "cannot"."""
    if needs is None:
        return f"A paired device cannot {what}; do that on the computer."
    if missing := " and ".join(f"`{right}`" for right in needs if right not in rights):
        return f"This device cannot {what} without {missing}, which Settings → Devices on the computer can give it."
    return None
