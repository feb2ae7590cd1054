"""The tokens in agents' records, and an index of them. Everything here blocks.

Worker processes import this package, and their start is a large part of a first report. So it imports nothing of the
host: no asyncio, no pydantic and no catalog.
"""
