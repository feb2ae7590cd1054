"""The worktrees, a diff, and Finish."""
