"""Committing, checking and pushing a worktree, and opening or updating its pull request."""
