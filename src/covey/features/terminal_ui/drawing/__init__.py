"""Turning the state into what the terminal shows."""
