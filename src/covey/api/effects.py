"""What a tool's calls can do to what exists, where its group does not tell. MCP gives this as annotations."""


class Destroys:
    """A base class for a tool that ends programs, or deletes or overwrites work."""


class OnlyAdds:
    """A base class for a tool that changes something, and can lose nothing by it."""
