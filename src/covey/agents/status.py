"""The words for what a pane and a turn are doing."""

from typing import Literal

State = Literal["idle", "working", "blocked", "unknown", "exited"]
TurnStatus = Literal["queued", "submitted", "answered", "blocked", "interrupted", "failed", "cancelled", "unconfirmed"]
