"""What the panels that take the whole terminal share: commands on single keys, live answers, and scrolling."""
