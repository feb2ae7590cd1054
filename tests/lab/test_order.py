from hypothesis import given
from hypothesis import strategies as st

from tests.lab.order import dealt


def test_each_workers_batch_begins_with_its_share_of_the_long_tests():
    assert "".join(dealt("ABCD", "abcdefg", 3)) == "ADa" + "Bbcd" + "Cefg"


@given(st.integers(0, 30), st.integers(0, 30), st.integers(1, 8))
def test_every_test_is_dealt_once(long, short, workers):
    tests = list(range(long + short))
    assert sorted(dealt(tests[:long], tests[long:], workers)) == tests
