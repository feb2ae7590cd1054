"""The queue of cards that wait for the owner."""
