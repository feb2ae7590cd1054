import pytest

from tests.features.board.bench import Bench


@pytest.fixture
def bench(stopped_host):
    return Bench.start(stopped_host)
