"""Finding marked lines, wherever the chunks and the readings end."""

import tempfile
from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from covey.agents.metering import marked_lines
from covey.agents.metering.marked_lines import MarkedLines

MARKS = b"ab", b"cc"
LONGEST = 16
WRITES = st.lists(st.lists(st.sampled_from([b"a", b"b", b"c", b"\n", b"x" * 7])).map(b"".join), max_size=5)


@given(WRITES)
def test_each_whole_marked_line_comes_once_unless_it_is_too_long(writes):
    found = []
    offset = 0
    with tempfile.TemporaryFile(buffering=0) as file, patch.multiple(marked_lines, _CHUNK=4, MAX_LINE=LONGEST):
        for text in writes:
            file.write(text)
            lines = MarkedLines(file.fileno(), MARKS, offset)
            found += lines
            offset = lines.offset
    whole = b"".join(writes).split(b"\n")[:-1]
    assert found == [line for line in whole if len(line) < LONGEST and any(mark in line for mark in MARKS)]
