import gc
import sys
from itertools import permutations

import pytest

from vecdialect.ir.limits import bulk_work


@pytest.fixture(autouse=True)
def usual_settings():
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield
    sys.setrecursionlimit(limit)
    gc.enable()


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_calls_that_overlap_as_threads_do_keep_their_room_and_leave_no_trace(order):
    calls = [bulk_work() for _ in order]
    for call in calls:
        call.__enter__()
    for ending in order:
        assert sys.getrecursionlimit() > 10_000
        calls[ending].__exit__(None, None, None)
    assert (sys.getrecursionlimit(), gc.isenabled()) == (1000, True)


def test_the_hosts_own_settings_stay():
    gc.disable()
    with bulk_work():
        sys.setrecursionlimit(50_000)
    with bulk_work():
        assert sys.getrecursionlimit() == 50_000
    assert (sys.getrecursionlimit(), gc.isenabled()) == (50_000, False)
