"""A stand-in for GitHub, which the real `gh` and the real git talk to."""

from tests.lab.forges.github.lab import GH, GitHubLab
from tests.lab.forges.github.state import BOT, MEMBER

__all__ = ["BOT", "GH", "MEMBER", "GitHubLab"]
