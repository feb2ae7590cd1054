"""Who is calling: the kinds of caller, how each is recognised, and paired devices with their rights."""
