"""Normal forms, bounds and the solver's encoding, held against Python's integers on random expressions."""

import itertools
import operator
import random

import pytest

from vecdialect.execution.checking.proving import bitwise, integers, terms
from vecdialect.execution.checking.proving.solver import Solver
from vecdialect.execution.checking.proving.terms import and_, bounds, fresh_terms, not_, or_, rewritten

RANGES = {("x",): (-8, 7), ("y",): (0, 6), ("z",): (0, 1)}
POINTS = [dict(zip(RANGES, xs)) for xs in itertools.product(*[range(a, b + 1) for a, b in RANGES.values()])]

BINARY = {
    integers.add: operator.add,
    integers.subtract: operator.sub,
    integers.multiply: operator.mul,
    integers.floor_divide: lambda a, b: b and a // b,
    integers.modulo: lambda a, b: b and a % b,
    integers.remainder: lambda a, b: b and abs(a) % abs(b) * (-1 if a < 0 else 1),
    bitwise.minimum: min,
    bitwise.maximum: max,
    bitwise.bit_and: operator.and_,
    bitwise.bit_or: operator.or_,
    bitwise.bit_xor: operator.xor,
    integers.less: operator.lt,
    integers.less_equal: operator.le,
    integers.equal: operator.eq,
}
SHIFTS = {bitwise.shift_left: operator.lshift, bitwise.shift_right: operator.rshift}


def expressions(rng, count):
    """Terms, each with its value at every point. Later ones are made of earlier ones."""
    made = [(terms.variable(name, *ends), [point[name] for point in POINTS]) for name, ends in RANGES.items()]

    def operand():
        number = rng.choice((0, 1, -1, 2, 3, 4, 7, 8, 11, -4, 16, 32))
        return (number, [number] * len(POINTS)) if rng.random() < 0.3 else rng.choice(made)

    def applied(build, compute, *operands):
        values = [int(compute(*row)) for row in zip(*[values for _, values in operands])]
        return build(*[term for term, _ in operands]), values

    def wrapped(value, width, signed):
        half = signed << width >> 1
        return applied(
            lambda x: integers.wrap(x, width, signed), lambda x: (x + half) % 2**width - half, value
        )

    def condition():
        pair = rng.choice(list(BINARY.items())[-3:])
        holds = applied(*pair, rng.choice(made[:5]), operand())
        return holds if rng.random() < 0.6 else applied(not_, operator.not_, holds)

    for _ in range(count):
        luck = rng.random()
        if luck < 0.55:
            new = applied(*rng.choice([*BINARY.items(), *list(BINARY.items())[:4]]), operand(), operand())
        elif luck < 0.75:
            new = wrapped(operand(), rng.randint(1, 5), rng.random() < 0.5)
        elif luck < 0.8:
            new = applied(*rng.choice(list(SHIFTS.items())), operand(), wrapped(operand(), 2, False))
        elif luck < 0.9:
            new = applied(terms.ite, lambda c, a, b: a if c else b, condition(), operand(), operand())
        else:
            new = applied(*rng.choice([(and_, min), (or_, max)]), condition(), condition(), condition())
        if max(map(abs, bounds(new[0]))) < 1 << 20:
            made.append(new)
    return made


@pytest.mark.parametrize("seed", range(60))
def test_normal_forms_keep_the_value_within_their_bounds(seed):
    rng = random.Random(seed)
    with fresh_terms(1 << 30):
        made = expressions(rng, 60)
        for term, values in made:
            assert bounds(term)[0] <= min(values) and max(values) <= bounds(term)[1]
        for at in rng.sample(range(len(POINTS)), 12):
            point = POINTS[at]
            known = rewritten([term for term, _ in made], lambda old, new, p=point: p.get(old.args[0], new))
            assert [known.get(term, term) for term, _ in made] == [values[at] for _, values in made]


@pytest.mark.parametrize("seed", range(15))
def test_the_solver_gives_each_term_its_value(seed):
    pytest.importorskip("bitwuzla")
    rng = random.Random(seed)
    with fresh_terms(1 << 30):
        made, wrong = expressions(rng, 40), []
        for at in rng.sample(range(len(POINTS)), 24):
            here = [integers.equal(term, values[at]) for term, values in made]
            wrong.append(and_(*here[:3], not_(and_(*here[3:]))))
            assert at % 8 or Solver(60).model(and_(*here)) is not None
        assert Solver(60).model(or_(*wrong)) is None


def test_squaring_again_and_again_keeps_bounds_small_and_the_value_right():
    with fresh_terms(100_000):
        value = x = terms.variable(("x",), *integers.range_of(32, False))
        for _ in range(25):
            value = integers.wrap(integers.multiply(value, integers.add(value, 1)), 32, False)
            assert bounds(value.args[0])[1].bit_length() < 1 << 15
        wanted = 12345
        for _ in range(25):
            wanted = wanted * (wanted + 1) % 2**32
        assert rewritten([value], lambda old, new: 12345 if old is x else new)[value] == wanted


def test_a_power_whose_bounds_stay_small_is_paid_for():
    with fresh_terms(10_000), pytest.raises(terms.CannotProve):
        power = terms.variable(("sign",), -1, 1)
        for _ in range(100):
            power = integers.multiply(power, power)
        integers.modular(power, 32)
