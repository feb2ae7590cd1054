"""A typed wrapper over libghostty-vt's C calls. Nothing else knows the library."""
