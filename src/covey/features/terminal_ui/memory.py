"""What a session of the terminal UI keeps across a detach or a restart of the host."""

from typing import Self

from pydantic import BaseModel, ValidationError

from covey.features.terminal_ui.place import Place

# The command holds a copy for the next host, and is sent it again after each change.
MAX_DRAFTS = 50
CARD_DRAFT = "card "
"""The start of the key of an answer to a card, which is of no use to a later session."""


class Memory(BaseModel):
    """Where the person is, and what they have typed and not sent."""

    place: Place = Place()
    sidebar: bool | None = None
    """Whether the sidebar is shown. None leaves that to the terminal's width."""
    drafts: dict[str, dict[str, str]] = {}
    """The unsent values of each form, by the form's key and then by the field's name."""
    after_prefix: bool = False
    """Whether the prefix has been pressed, and the next key is a command."""
    panel: str | None = None
    """The action that opened the lowest panel, while one is open."""
    panel_reopens: bool = False
    """Whether that action brings back exactly what has the keyboard."""

    @classmethod
    def read(cls, packed: bytes | str) -> Self:
        """Return the memory in some bytes. An empty one stands in for what this version cannot read."""
        try:
            return cls.model_validate_json(packed)
        except ValidationError:
            return cls()

    def packed(self) -> bytes:
        return self.model_dump_json().encode()

    def begin_in(self, workspace: int | None) -> None:
        """Make this the memory of a new session, in the given workspace or else where the last session was."""
        self.panel = None
        self.after_prefix = False
        self.place.awaited = None
        if workspace is not None and workspace != self.place.workspace:
            self.place.choose(workspace)

    def merge_into(self, stored: "Memory", at_first: dict[str, dict[str, str]]) -> None:
        """Put this session's place and its changes to the drafts into what other sessions may have stored meanwhile."""
        stored.place = self.place
        stored.sidebar = self.sidebar
        for key in [*at_first, *self.drafts]:
            if self.drafts.get(key) != at_first.get(key) and not key.startswith(CARD_DRAFT):
                stored.keep_draft(key, self.drafts.get(key, {}))

    def keep_draft(self, key: str, values: dict[str, str]) -> None:
        self.drafts.pop(key, None)
        if values:
            self.drafts[key] = values
        if len(self.drafts) > MAX_DRAFTS:
            del self.drafts[next(iter(self.drafts))]
