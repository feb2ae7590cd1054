"""Attempts whose agents work on linked machines. Their work comes back to be checked and landed here."""
