"""The list of features. Each may import only those before it, and `pyproject.toml` has the same order."""

from covey.api.feature import Features
from covey.features.approvals import feature as approvals
from covey.features.chat import feature as chat
from covey.features.connect import feature as connect
from covey.features.devices import feature as devices
from covey.features.editor import feature as editor
from covey.features.herdr import feature as herdr
from covey.features.landing import feature as landing
from covey.features.layout import feature as layout
from covey.features.lifecycle import feature as lifecycle
from covey.features.lsp import feature as lsp
from covey.features.machines import feature as machines
from covey.features.notifications import feature as notifications
from covey.features.panes import feature as panes
from covey.features.prompts import feature as prompts
from covey.features.review import feature as review
from covey.features.rooms import feature as rooms
from covey.features.round_tables import feature as round_tables
from covey.features.settings import feature as settings
from covey.features.shells import feature as shells
from covey.features.teams import feature as teams
from covey.features.tmux import feature as tmux
from covey.features.uploads import feature as uploads
from covey.features.waiting import feature as waiting
from covey.features.worktrees import feature as worktrees

FEATURES = Features(
    notifications.FEATURE,
    settings.FEATURE,
    panes.FEATURE,
    layout.FEATURE,
    prompts.FEATURE,
    shells.FEATURE,
    waiting.FEATURE,
    chat.FEATURE,
    editor.FEATURE,
    connect.FEATURE,
    lifecycle.FEATURE,
    approvals.FEATURE,
    uploads.FEATURE,
    teams.FEATURE,
    worktrees.FEATURE,
    review.FEATURE,
    landing.FEATURE,
    rooms.FEATURE,
    round_tables.FEATURE,
    lsp.FEATURE,
    tmux.FEATURE,
    herdr.FEATURE,
    devices.FEATURE,
    machines.FEATURE,
)
COMMANDS = FEATURES.commands
GOVERNED = FEATURES.governed
