from collections import Counter

from random_programs.soundness import judged


def test_nothing_is_proved_that_testing_refutes():
    answers, faults = zip(*map(judged, range(90)))
    assert [fault for fault in faults if fault] == []
    kinds = Counter(type(answer).__name__ for answer in answers)
    assert kinds["Proof"] >= 25 and kinds["Refutation"] >= 5
