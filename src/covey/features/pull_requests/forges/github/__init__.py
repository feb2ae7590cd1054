"""GitHub and GitHub Enterprise, reached through the person's own `gh`."""
