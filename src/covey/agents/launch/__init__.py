"""How an agent is started, and wired to Covey."""
