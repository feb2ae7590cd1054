"""The order of tabs and of workspaces. Each has a position, so that moving one stores no other. No I/O."""

from collections.abc import Mapping

# A new one's position is the time, and must come after one that was moved to the end just before.
_STEP = 1e-3


def moved(positions: Mapping[int, float], number: int, index: int) -> dict[int, float]:
    """Return the new positions, by id, that put the one with this id at `index`, counting from 1."""
    others = sorted((other for other in positions if other != number), key=positions.__getitem__)
    before = others[: index - 1]
    after = others[index - 1 :]
    if not others:
        return {}
    low = positions[before[-1]] if before else positions[after[0]] - 2
    high = positions[after[0]] if after else low + 2 * _STEP
    middle = (low + high) / 2
    if low < middle < high:
        return {number: middle}
    # The gap has been halved as often as it can be.
    return {one: float(place) for place, one in enumerate([*before, number, *after])}
