"""What Covey knows about an agent: the fields of a file in `catalog/`."""

import os
import re
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, JsonValue, model_validator

from covey.agents.catalog.bundled import HOOK_DIALECTS, PLUGINS, TRANSCRIPT_FORMATS
from covey.agents.launch import executables
from covey.base import safe_regex
from covey.base.errors import CoveyError
from covey.terminal.screen.keys import parse_key
from covey.terminal.screen.styles import StyleName

AGENTS_PACKAGE = Path(__file__).parents[1]


def _linear_regex(pattern: str) -> str:
    try:
        safe_regex.compiled(pattern)
    except ValueError as error:
        raise ValueError(f"this is not a regular expression ({error})") from error
    return pattern


def _key(name: str) -> str:
    try:
        parse_key(name)
    except CoveyError as error:
        raise ValueError(str(error).rstrip(".")) from error
    return name


def _one_of(known: Collection[str]) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(f"{name!r} is not one of {', '.join(known)}")
        return name

    return AfterValidator(check)


class _Table(BaseModel):
    """A table of an agent's file, in which an unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class Addition(_Table):
    """Settings to add to the JSON that the person may already give the agent through a variable."""

    holds: Literal["json", "path"]
    usual_paths: list[str] = []
    """Where the agent looks while the variable is not set. A path may hold `$NAME`."""
    settings: dict[str, JsonValue]


class SignedIn(_Table):
    """More wiring for an agent that is signed in to an account, as `key` in a JSON file in `connect.folder` shows."""

    file: str
    key: str
    args: list[str]


class LaunchOptions(_Table):
    """How to start an agent.

    A command line is: `subcommand`, `args`, `skip_approvals` or `ask_approvals`, the person's own, and how it opens.
    `args`, `env`, `add_to` and `files` wire it to Covey, and may hold `{files}`, `{mcp_url}` and `{hook}`.
    """

    subcommand: list[str] = []
    args: list[str] = []
    env: dict[str, str] = {}
    add_to: dict[str, Addition] = {}
    signed_in: SignedIn | None = None
    skip_approvals: list[str] = []
    skip_approvals_env: dict[str, str] = {}
    also_skips: list[list[str]] = []
    """Other spellings of `skip_approvals` that a person may use."""
    ask_approvals: list[str] = []
    ask_approvals_env: dict[str, str] = {}
    """The option with its value, or the variables, that make an agent ask if it skips approvals by default."""
    plugin_asks: bool = False
    """Whether Covey's plugin makes the agent ask, where its own settings say nothing."""
    opening_flags: list[str] = []
    opening_options: list[str] = []
    """Other words that choose a conversation or a first prompt, and so are not repeated. Options may take a value."""
    first_prompt: list[str] | None = None
    """The arguments, with `{prompt}`, that start the agent with a prompt."""
    once: list[str] | None = None
    """The arguments, with `{prompt}`, that make the agent run with no screen, print the final answer alone and exit."""
    resume: list[str] | None = None
    """The arguments, with `{conversation}`, that resume a conversation."""
    model_flag: str = "--model"
    files: dict[Annotated[str, Field(pattern=r"^(\.?[\w-][\w.-]*/?)+$")], dict[str, JsonValue]] = {}
    """The files that are written as JSON into Covey's own state folder."""
    plugins: list[Annotated[str, _one_of(PLUGINS)]] = []
    """The files that are copied there from `plugins/`."""


class Connect(_Table):
    """What `covey connect` adds to the agent's own settings. Text may hold `{covey}`, the command, and `{hook}`."""

    folder: Annotated[list[str], Field(min_length=1)]
    """The places of the agent's settings folder. The first whose `$NAME` is set counts."""
    files: dict[Annotated[str, Field(pattern=r"^(\.?[\w-][\w.-]*/?)+\.(json|toml|yaml)$")], dict[str, JsonValue]]
    """The settings for each file. Covey owns the table named `covey`, and its own entries in a list."""
    jsonc: bool = False
    """Whether the agent's JSON may have comments."""
    also_named: dict[str, str] = {}
    """Another name that the person may have given a file."""
    add: list[str] = []
    remove: list[str] = []
    """Arguments that make the agent itself add or remove the server. `{server}` is its table, as JSON."""
    swap: dict[str, str] = {}
    """Replacements for some of `launch.args` once connected, for an agent that merges both servers."""


class InputBox(_Table):
    """How to recognise the input box around the cursor."""

    span: re.Pattern[str] | None = None
    """Something under the cursor that is as wide as a box narrower than the screen. The rest is cut away."""
    first_row: re.Pattern[str]
    empty_row: re.Pattern[str] | None = None
    """The first row in the mode that takes a prompt, as opposed to a shell command."""
    column: Annotated[int, Field(ge=0)]
    height: Annotated[int, Field(ge=1)] = 1
    """The rows that the box takes while it holds only a hint."""
    side: str = ""
    """What is drawn before `column` on every row."""
    cursor_shown: bool = False
    unfocused: re.Pattern[str] | None = None
    """All that may lie under the box, for an agent whose cursor leaves it while the terminal lacks the focus."""
    above: re.Pattern[str] | None = None
    below: re.Pattern[str] | None = None
    """The edges, either of which may take several rows. With none below, the box ends the screen's text."""
    full_width: bool = False
    """Whether both edges fill their rows, as nothing typed can."""
    scrolled: re.Pattern[str] | None = None
    """The edge above a box whose first row has scrolled out of sight, or the top row of a box that is too tall."""
    overlay: re.Pattern[str] | None = None
    """What lies under the box while a panel is open beside it."""
    hint: re.Pattern[str] | None = None
    """The text of an empty box. A faint or grey hint needs no pattern."""
    hint_style: StyleName | None = None
    """A style that hints have and typed text lacks, for hints that vary."""
    folded: re.Pattern[str] | None = None
    """The label that stands for a long paste. Its groups count `lines`, `breaks`, `chars` or `kilobytes`."""
    clear: list[Annotated[str, AfterValidator(_key)]] = []
    """Keys that delete the last line of a draft, and do nothing in an empty box. Without them none is ever deleted."""
    started: re.Pattern[str] | None = None
    """Text that shows only once the box can be used, for an agent that draws its box sooner."""
    settle: Annotated[float, Field(ge=0, le=30)] = 0
    """Seconds for which a box that has just appeared may yet go again. A paste that it loses so is repeated."""
    enter_delay: Annotated[float, Field(ge=0, le=5)] = 0
    """Seconds after a paste for which Enter makes a new line. They are counted from when the paste shows."""


class ApprovalModes(_Table):
    """How a running agent shows that it skips approvals, wherever that was chosen. Its latest word counts."""

    skipped: re.Pattern[str] | None = None
    asked: re.Pattern[str] | None = None
    """Each mode's pattern, tried in this order on the box's prompt sign, hint and rows from its lower edge on."""
    banner: re.Pattern[str] | None = None
    """What the agent prints when it starts with approvals skipped. It counts until the agent says anything else."""
    hook_key: str = "permission_mode"
    hook_values: list[str] = []
    """The values of that key in a hook's payload which mean that it skips them."""


class LimitSigns(_Table):
    """What an agent shows at a usage limit."""

    goes_on: re.Pattern[str] | None = None
    """What lies under the input box while the agent means to go on by itself after the reset."""
    try_again: re.Pattern[str] | None = None
    """The row of its dialog about the limit that tries the request again. Its one group is the key that chooses it."""


class ScreenRule(_Table):
    """A pattern on part of the screen that shows an agent's state. The first rule that matches counts.

    `dialog` is the whole screen, but only while no input box is on it; `footer` is what lies under the box. So an
    answer that quotes a dialog matches neither. `header` is the few rows that end with the box's upper edge.
    `hint` is the first row of a box that is empty.
    """

    name: str
    state: Literal["idle", "working", "blocked", "unknown"]
    reason: str | None = None
    region: Literal["dialog", "header", "footer", "hint", "title"]
    pattern: Annotated[str, AfterValidator(_linear_regex)]

    @cached_property
    def _regex(self) -> Any:
        return safe_regex.compiled(self.pattern)

    def matches(self, text: str | None) -> bool:
        return text is not None and self._regex.search(text) is not None


class Agent(_Table):
    """One agent, as its file in the catalog describes it."""

    id: str
    name: str
    executables: Annotated[list[str], Field(min_length=1)]
    shared_name: bool = False
    """Whether unrelated programs have the same name."""
    aliases: list[str] = []
    """Further names of its program, which are so common that they count only where they lead to one of `scripts`."""
    scripts: list[str] = []
    """Parts of the path that it is installed at."""
    folders: list[str] = []
    """Where its installer puts it, under the home folder."""
    install: str = ""
    hooks: Annotated[str, _one_of(HOOK_DIALECTS)] | None = None
    """The dialect of the agent's hooks."""
    hooks_end_every_turn: bool = False
    """Whether a hook reports the end of every turn, even an interrupted one. The screen then has no say in that."""
    transcript: Annotated[str, _one_of(TRANSCRIPT_FORMATS)] | None = None
    """The format of the agent's transcripts."""
    tested: str | None = None
    """The version of the real program that Covey was run against."""
    markers: list[str] = []
    """Variables that it sets for the commands it runs, and that a person would not set."""
    session_variables: list[str] = []
    """Other variables that belong to one run of the agent, and must not reach a pane."""
    account_variables: list[str] = []
    """The variables that tell one account from another: settings folders, API keys and servers, but no login token."""
    usage_limit: LimitSigns = LimitSigns()
    bare_commands: list[str] = []
    switch_model: str | None = None
    """What is typed to change to one of `models`; it holds `{model}`."""
    models: list[str] = []
    interrupt: Annotated[str, AfterValidator(_key)] = "Escape"
    """The key that stops a turn."""
    interrupt_presses: Annotated[int, Field(ge=1, le=3)] = 1
    interrupt_clears_draft: bool = False
    """Whether that key deletes the text in the input box, if there is any, and does not stop the turn then."""
    allow_option: re.Pattern[str] | None = None
    """The row of its permission dialog that allows a call once. Its one group is the key that chooses it."""
    never_asks: bool = False
    """Whether the agent has no permission dialog, so that the setting `gate` applies to it."""
    skips_by_default: bool = False
    """Whether the agent, started plainly, runs commands and edits files without asking."""
    follows_tool_list: bool = False
    """Whether the agent lists the tools again when told of a change. Otherwise it is also shown those that are off."""
    approvals: ApprovalModes = ApprovalModes()
    launch: LaunchOptions = LaunchOptions()
    connect: Connect | None = None
    input: InputBox | None = None
    """The agent's input box. Without one, nothing is typed into the agent."""
    rules: list[ScreenRule] = []

    @model_validator(mode="after")
    def _rules_have_a_box(self) -> Self:
        if self.input is None and any(rule.region != "title" for rule in self.rules):
            raise ValueError("rules for any region but the title need an [input] table")
        if self.allow_option and self.allow_option.groups != 1:
            raise ValueError("`allow_option` needs one group, round the key")
        return self

    @property
    def why_untypeable(self) -> str:
        return f"Covey does not know the input box of {self.name}, so it cannot tell when typing is safe"

    def find(self, env: Mapping[str, str]) -> str | None:
        """Return the path of the agent's program, if it is installed."""
        if found := executables.find(self.executables, self.folders, env):
            return found
        aliases = (executables.find([alias], self.folders, env) for alias in self.aliases)
        return next((path for path in aliases if path and self._is_installed_at(path)), None)

    def _is_installed_at(self, path: str) -> bool:
        return any(part in os.path.realpath(path) for part in self.scripts)

    def is_running_as(self, argv: list[str], surely: bool = False) -> bool:
        """Whether a command line runs this agent. With `surely`, a shared name is not enough."""
        program = executables.program_of(argv)
        if any(part in program for part in self.scripts):
            return True
        if os.path.basename(program) in self.aliases:
            # An upgrade may have removed the file from under a running agent.
            return self._is_installed_at(program) or (os.path.isabs(program) and not os.path.lexists(program))
        if os.path.basename(program) not in self.executables:
            return False
        return not (surely and self.shared_name) or self._is_installed_at(program)
