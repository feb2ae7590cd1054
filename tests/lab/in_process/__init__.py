"""A whole host in the test's own process, on the virtual clock. `host.py` says how to write a test with it."""
