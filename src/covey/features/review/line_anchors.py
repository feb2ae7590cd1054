"""Where a line has gone, given the hunks of a diff without context."""

from collections.abc import Sequence

from covey.git.diff import Hunk


def follow(line: int, hunks: Sequence[Hunk]) -> tuple[int, bool]:
    """Return a line's number now, and whether it is the same line. If not, the number is of what took its place."""
    shift = 0
    for hunk in hunks:
        removed = [text[1:] for text in hunk.lines if text[0] == "-"]
        added = sum(text[0] == "+" for text in hunk.lines)
        if line < hunk.old:
            break
        if line < hunk.old + len(removed):
            place = hunk.new + min(line - hunk.old, max(added - 1, 0))
            moved = _reappearance(removed[line - hunk.old].strip(), hunk, hunks, place)
            return (place, False) if moved is None else (moved, True)
        shift += added - len(removed)
    return line + shift, True


def _reappearance(code: str, own: Hunk, hunks: Sequence[Hunk], near: int) -> int | None:
    """Return the number of the nearest added line with this code, which may have been indented or moved."""
    # A line as common as a lone bracket is not sought in other hunks.
    is_distinctive = sum(map(str.isalnum, code)) >= 4
    for searched in ([own], hunks) if is_distinctive else ([own],):
        places = [
            hunk.new + offset
            for hunk in searched
            for offset, text in enumerate(text for text in hunk.lines if text[0] == "+")
            if text[1:].strip() == code
        ]
        if places:
            return min(places, key=lambda place: abs(place - near))
    return None
