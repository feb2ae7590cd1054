"""Agents' own permission prompts and questions, as cards. `machine.py` decides, and `pane_dialog.py` drives it."""
