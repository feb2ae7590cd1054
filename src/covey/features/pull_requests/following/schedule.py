"""When a forge is next asked. The longer nothing has changed, the longer the pause."""

SHORTEST_PAUSE = 5.0
LONGEST_WATCHED_PAUSE = 60.0
LONGEST_PAUSE = 900.0
_PAUSE_PER_QUIET_SECOND = 0.2


def next_question_at(asked: float, news: float, is_watched: bool) -> float:
    """Return that time, from those of the last question and the last change. `is_watched` means a page is in view."""
    longest = LONGEST_WATCHED_PAUSE if is_watched else LONGEST_PAUSE
    return asked + min(max((asked - news) * _PAUSE_PER_QUIET_SECOND, SHORTEST_PAUSE), longest)
