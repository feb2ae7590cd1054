"""Giving failed checks and reviewers' comments to an agent, and pushing what it makes of them."""
