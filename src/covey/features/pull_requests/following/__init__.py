"""Asking forges what has become of pull requests, and acting on the answers."""
