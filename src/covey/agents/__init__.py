"""What Covey knows of coding agents: how to start them, read their state and give them prompts."""
