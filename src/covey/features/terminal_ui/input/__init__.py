"""Reading the keys and the mouse, and deciding where each goes."""
