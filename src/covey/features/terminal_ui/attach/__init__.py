"""`covey attach`: one pane on the whole terminal, with its output passed on as it is."""
