"""Register Covey in an agent's own settings, and take it out again."""
