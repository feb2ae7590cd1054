"""The board, and a task with its attempts."""
