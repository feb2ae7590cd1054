"""Gitea and Forgejo, through their API."""
