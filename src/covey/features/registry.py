"""The list of features. Each may import only those before it, and `pyproject.toml` has the same order."""

from covey.api.feature import Features
from covey.features import (
    approvals,
    chat,
    connect,
    devices,
    editor,
    herdr,
    landing,
    layout,
    lifecycle,
    lsp,
    notifications,
    panes,
    review,
    rooms,
    round_tables,
    settings,
    shells,
    teams,
    tmux,
    uploads,
    waiting,
    worktrees,
)
from covey.features.machines import feature as machines
from covey.features.prompts import feature as prompts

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
