"""What `config.toml` may hold."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from covey.store.public_url import PublicUrl

_ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Rule = Annotated[Literal["allow", "ask", "off"], _ANY_CASE]
Preset = Annotated[Literal["default", "ask-before-changes", "read-only"], _ANY_CASE]
GUARDED: dict[str, object] = {
    "public_url": None,
    "shell": None,
    "gate": True,
    "install_language_servers": False,
    "notifications.command": [],
}
"""The settings besides the policy that give power, each with its value that gives none.

Any other new value from an edit by hand waits for the owner.
"""


def _checked_folder(path: str) -> str:
    if not path.strip() or not path.isprintable():
        raise ValueError("it must be a folder's path, such as ~/worktrees")
    return path


def _checked_command(words: object) -> object:
    is_list = isinstance(words, list) and all(isinstance(word, str) and "\0" not in word for word in words)
    if not is_list or words == [""]:
        raise ValueError('it must be a program and its arguments as a list, such as ["my-pager", "--loud"]')
    return words


class Section(BaseModel):
    """A table of `config.toml`. An unknown key or a value of another type is an error."""

    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, json_schema_serialization_defaults_required=True
    )


class PolicySection(Section):
    """The `[policy]` table: what agents may do."""

    enabled: bool = Field(default=True, description="The master switch: off refuses every agent.")
    preset: Preset = Field(default="default", description="The rules to start from.")
    groups: dict[str, Rule] = Field(default={}, description="A rule for a group of tools, such as `workspaces`.")
    tools: dict[str, Rule] = Field(default={}, description="A rule for one tool. It comes before its group's.")


class Limits(Section):
    """The `[limits]` table: how long things last."""

    approval_seconds: float = Field(default=600, gt=0, le=86400, description="A card expires after this long.")
    queue_seconds: float = Field(
        default=3600, gt=0, le=7 * 86400, description="A prompt that could not be typed is cancelled after this long."
    )
    check_seconds: float = Field(
        default=3600, gt=0, le=86400, description="A worktree's check is ended after this long, and has failed."
    )
    pairing_seconds: float = Field(
        default=300, gt=0, le=3600, description="A link from `covey pair` works for this long."
    )
    claim_seconds: float = Field(
        default=900, gt=0, le=86400, description="A claim lapses this long after its holder's last activity."
    )


class RoomsSection(Section):
    """The `[rooms]` table."""

    join: Literal["automatic", "manual"] = Field(
        default="automatic", description="With `manual`, new panes and guests are in no room until you add them."
    )


class LspSection(Section):
    """The `[lsp]` table: the time limits of language servers."""

    idle_seconds: float = Field(
        default=600, gt=0, le=86400, description="A language server stops after this long unused."
    )
    request_seconds: float = Field(
        default=30, gt=0, le=3600, description="It counts as hung after this long with no answer or progress."
    )


class CheckpointsSection(Section):
    """The `[checkpoints]` table: what is kept so that turns can be undone."""

    enabled: bool = Field(default=True, description="Record the files before and after each turn of an agent.")
    days: float = Field(default=14, gt=0, le=30, description="A turn can be undone for this long.")
    megabytes: float = Field(
        default=1024, gt=0, le=1 << 20, description="Beyond this much for all turns together, the oldest go."
    )


class SleepSection(Section):
    """The `[sleep]` table: ending the processes of agents that rest."""

    enabled: bool = Field(default=False, description="Agents sleep after a time of rest, and after a reboot.")
    idle_seconds: float = Field(default=1800, ge=1, le=7 * 86400, description="The time of rest.")


class Appearance(Section):
    """The `[app]` table: how the page looks."""

    theme: Annotated[Literal["system", "light", "dark"], _ANY_CASE] = Field(
        default="system", description="The app's colours."
    )
    font_size: int = Field(default=13, ge=8, le=32, description="The terminals' text, in pixels.")
    chat: bool = Field(default=False, description="Show agents as a chat, unless chosen for a pane.")


class UiSection(Section):
    """The `[ui]` table: the keys and habits of `covey ui`."""

    prefix: str | None = Field(
        default=None, max_length=40, description="The key that begins a command. Unset, it is C-b, or C-q inside tmux."
    )
    keys: dict[str, str | list[str]] = Field(
        default={}, max_length=200, description='The keys of an action, such as `zoom = ["prefix z", "M-z"]`.'
    )
    mouse: bool = Field(default=True, description="Off leaves the mouse to your terminal, unless a program wants it.")
    bell: bool = Field(default=True, description="Ring the terminal's bell, also in `attach`.")


class Notifications(Section):
    """The `[notifications]` table: which events notify the owner."""

    finished: bool = Field(default=True, description="Notify when an agent has finished.")
    needs_input: bool = Field(default=True, description="Notify when one needs input.")
    stopped: bool = Field(default=True, description="Notify when one stops unexpectedly.")
    conflict: bool = Field(default=True, description="Notify when two worktrees would conflict.")
    chime: bool = Field(default=False, description="Play a sound with each.")
    command: Annotated[list[str], BeforeValidator(_checked_command)] = Field(
        default=[], max_length=100, description="A program to run for each, with its arguments. It is given the event."
    )


class Settings(Section):
    """The whole of `config.toml`."""

    port: int | None = Field(
        default=None, ge=1, le=65535, description="Unset, it is chosen once and kept, unless something else takes it."
    )
    public_url: PublicUrl = Field(
        default=None, description="The HTTPS address at which paired devices reach Covey. Unset, none can."
    )
    shell: str | None = Field(default=None, description="The program of a shell pane. Unset, it is `$SHELL`.")
    shell_integration: bool = Field(default=True, description="Follow shells' commands and folder.")
    worktree_folder: Annotated[str, AfterValidator(_checked_folder)] = Field(
        default="~/.covey/worktrees",
        max_length=1000,
        description="Where new worktrees go. A relative path starts from each workspace's folder.",
    )
    install_language_servers: bool = Field(
        default=False, description="Install a missing language server at its first use."
    )
    agent_cards: bool = Field(default=True, description="Agents' own permission prompts and questions join the queue.")
    gate: bool = Field(default=True, description="Covey asks before an agent that never asks runs or edits anything.")
    resume_after_limit: bool = Field(
        default=False,
        description="Go on with a turn that a usage limit cut short, after the reset. Board runs always do.",
    )
    debug_log: bool = Field(default=False, description="Write to `host.log` why each state and turn was judged so.")
    app: Appearance = Appearance()
    ui: UiSection = UiSection()
    notifications: Notifications = Notifications()
    policy: PolicySection = PolicySection()
    rooms: RoomsSection = RoomsSection()
    lsp: LspSection = LspSection()
    checkpoints: CheckpointsSection = CheckpointsSection()
    sleep: SleepSection = SleepSection()
    limits: Limits = Limits()
