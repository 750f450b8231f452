import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vecdialect.semantics.core.values import Lanes
from vecdialect.semantics.core.versions import Version

actions = st.tuples(
    st.sampled_from(["write", "poison", "read", "expose"]), st.integers(0, 3), st.integers(0, 4)
)


def as_list(lanes):
    return np.ma.masked_array(lanes.data, lanes.poisoned()).tolist()


@given(st.lists(actions, max_size=20))
def test_every_version_keeps_its_value(steps):
    versions, seen = [(Lanes(np.zeros(6, int)), [0] * 6)], []
    for number, (action, age, start) in enumerate(steps, 1):
        tensor, wanted = versions[-1 - age % len(versions)]
        where = (slice(start, start + 2),)
        if action == "read":
            seen.append((Version.part(tensor, where), wanted[where[0]]))
        elif action == "expose":
            seen.append((Lanes(tensor.data, tensor.poison), wanted))
        else:
            part = Lanes(np.full(2, number), np.array([True, False]) if action == "poison" else None)
            versions.append(
                (Version.updated(tensor, where, part), wanted[:start] + as_list(part) + wanted[start + 2 :])
            )
    assert [as_list(lanes) for lanes, _ in versions + seen] == [wanted for _, wanted in versions + seen]


def test_a_run_of_writes_copies_once():
    first = Version.updated(Lanes(np.zeros(4)), (0,), Lanes(np.array(1.0)))
    array = first._working.data
    assert Version.updated(first, (1,), Lanes(np.array(2.0))).data is array
    assert first.data.tolist() == [1, 0, 0, 0]
