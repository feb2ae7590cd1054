"""Pull requests: opening them, following their checks and reviews, and bringing both back to the agent."""
