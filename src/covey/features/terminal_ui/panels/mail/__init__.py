"""The rooms' discussions, the person's own mail, and mail that is held."""
