"""Choose the widths of a table's columns, so that its rows fit a terminal."""

from collections.abc import Sequence

GAP = 2
# A column that is narrower than this says too little to be worth its room.
NARROWEST = 16


def fitted(widths: Sequence[int], room: int, cut: Sequence[int], wrap: int | None = None) -> dict[int, int]:
    """Return the width of each column that is shown, by its index.

    The columns in `cut` are narrowed in that order, and then the one that wraps. If that is not enough, as few as will
    do of those in `cut` are left out, in the same order. No other column gives way, even if the rows are too long.
    """
    yielding = [*cut] if wrap is None else [*cut, wrap]
    for left_out in range(len(cut) + 1):
        shown = {index: one for index, one in enumerate(widths) if index not in cut[:left_out]}
        excess = sum(shown.values()) + GAP * (len(shown) - 1) - room
        for index in yielding[left_out:]:
            given = max(0, min(excess, shown[index] - NARROWEST))
            shown[index] -= given
            excess -= given
        if excess <= 0:
            break
    return shown
