"""Each scalar op gives on terms what it gives on numbers: by the normal forms, and in the solver."""

import itertools
import random

import numpy as np
import pytest

from vecdialect import parse
from vecdialect.execution.checking.assumptions import Assumption
from vecdialect.execution.checking.inputs import Inputs
from vecdialect.execution.checking.programs import Program
from vecdialect.execution.checking.proving.floats import array_of, is_integer, is_nan, numbers_in
from vecdialect.execution.checking.proving.inputs import range_of_lanes
from vecdialect.execution.checking.proving.integers import equal
from vecdialect.execution.checking.proving.paths import Path, current_path
from vecdialect.execution.checking.proving.runs import Runner
from vecdialect.execution.checking.proving.solver import Solver
from vecdialect.execution.checking.proving.tensors import planes_of
from vecdialect.execution.checking.proving.terms import and_, element, fresh_terms, not_, or_, rewritten
from vecdialect.execution.interpreter.machine import Machine
from vecdialect.ir.types import is_float
from vecdialect.semantics.core.errors import UndefinedBehaviour
from vecdialect.semantics.core.scalars import dtype_of, is_opaque
from vecdialect.semantics.core.values import Lanes

INTEGER = (
    "addi subi muli divsi divui remsi remui ceildivsi ceildivui floordivsi andi ori xori shli shrsi shrui"
)
INTEGER += " minsi maxsi minui maxui"
FLOAT = "addf subf mulf divf minimumf maximumf minnumf maxnumf"
SPECIAL = [0.0, -0.0, 1.0, -1.5, 2.5, 0.5, np.inf, -np.inf, np.nan, 1e-40, 6e-8, 3e38, 65504.0, 127.5, -128.9]


def binary(name, type, result=None, flags=""):
    return f"{name} %a, %b {flags} : {type}", (type, type), result or type


def unary(name, type, result=None):
    return f"{name} %a : {type}", (type,), result or type


def cast(name, source, target, flags=""):
    return f"arith.{name} %a {flags} : {source} to {target}", (source,), target


def on_integers(type):
    yield from (binary(f"arith.{name}", type) for name in INTEGER.split())
    for name, flag in itertools.product(("addi", "subi", "muli", "shli"), ("nsw", "nuw")):
        yield binary(f"arith.{name}", type, flags=f"overflow<{flag}>")
    yield from (
        binary(f"arith.cmpi {relation},", type, "i1") for relation in ("eq", "slt", "sge", "ule", "ugt")
    )
    yield f"arith.mulsi_extended %a, %b : {type}", (type, type), type
    yield f"arith.mului_extended %a, %b : {type}", (type, type), type
    yield from (cast(name, type, "i80") for name in ("extsi", "extui"))
    yield cast("trunci", "i80", type, "overflow<nsw>")
    if type != "i70":
        yield from (unary(f"math.{name}", type) for name in ("absi", "ctpop", "ctlz", "cttz"))
        yield from (cast(name, type, "f16") for name in ("sitofp", "uitofp"))


def on_floats(type):
    yield from (binary(f"arith.{name}", type) for name in FLOAT.split())
    yield from (
        binary(f"arith.cmpf {relation},", type, "i1") for relation in ("oeq", "one", "ult", "oge", "une")
    )
    yield unary("arith.negf", type)
    yield from (
        unary(f"math.{name}", type) for name in ("absf", "floor", "ceil", "trunc", "roundeven", "sqrt")
    )
    yield from (unary(f"math.{name}", type, "i1") for name in ("isnan", "isinf", "isfinite", "isnormal"))
    yield from (cast(name, type, "i8") for name in ("fptosi", "fptoui"))
    yield cast("extf", type, "f64")


EXACT = [
    *(case for type in ("i1", "i4", "i32", "i70") for case in on_integers(type)),
    *(case for type in ("f8E4M3FN", "bf16", "f16") for case in on_floats(type)),
    *(binary(f"arith.{name}", "f4E2M1FN") for name in ("addf", "mulf", "maximumf")),
    *(unary(name, "f8E4M3FNUZ") for name in ("arith.negf", "math.floor")),
    *(cast("truncf", "f32", type) for type in ("f16", "bf16", "f8E4M3FN", "f8E8M0FNU")),
    *(binary(f"arith.{name}", type) for name in ("addf", "maxnumf") for type in ("f32", "f64")),
    ("math.fma %a, %b, %c : f16", ("f16",) * 3, "f16"),
    binary("math.copysign", "bf16"),
    unary("math.round", "f32"),
    cast("bitcast", "f32", "i32"),
    cast("sitofp", "i64", "f32"),
]
UNINTERPRETED = [
    *(unary(f"math.{name}", "f32") for name in ("exp", "erf", "rsqrt")),
    *(binary(name, "f32") for name in ("arith.remf", "math.powf")),
    binary("math.copysign", "f8E5M2"),
    binary("arith.mulf", "f128"),
    # These formats have no NaN, so they show the sign of one, which the solver leaves open.
    cast("truncf", "f32", "f6E3M2FN"),
    binary("arith.divf", "f4E2M1FN"),
    binary("math.ipowi", "i8"),
    cast("truncf", "f64", "bf16"),
    cast("truncf", "f32", "f16", "upward"),
]


def samples(types, rng):
    """Every input, if there are at most 256."""
    ranges = [range_of_lanes(type) for type in types]
    if np.prod([float(high - low + 1) for low, high in ranges]) <= 256:
        return list(itertools.product(*[range(low, high + 1) for low, high in ranges]))

    def drawn(type, low, high):
        if is_opaque(type):
            return rng.randint(low, high)
        with np.errstate(all="ignore"):
            edges = numbers_in(np.array(SPECIAL).astype(dtype_of(type))) if is_float(type) else [0, 1, -1, 5]
        return rng.choice([low, high, *edges]) if rng.random() < 0.6 else rng.randint(low, high)

    return [[drawn(type, *ends) for type, ends in zip(types, ranges)] for _ in range(24)]


def cases_of(case):
    """For each sample: its inputs, and the condition that the terms give what the interpreter does."""
    text, types, result = case
    arguments, results = (
        ", ".join(map("%{}: {}".format, "abc", types)),
        "%0, %r" if "extended" in text else "%r",
    )
    (function,) = parse(
        f"func.func @f({arguments}) -> {result} {{ {results} = {text} return %r : {result} }}"
    ).ops
    types, machine = function.function_type.inputs.data, Machine()
    drawn = Inputs(program := Program(), types, program.summary(function), 0, 1)
    path = Path({}, lambda _: True)
    token = current_path.set(path)
    run = Runner(program, function, function, drawn, Assumption.NO_POISON, ()).run(function, 1)
    current_path.reset(token)
    assert not path.cases
    (bits, poison), defined = (plane.item() for plane in planes_of(run.results[0])), and_(*path.required)
    inputs = [planes_of(value)[0].item() for value in run.inputs.values.values()]
    for numbers in samples(types, random.Random(text)):
        values = [Lanes(array_of([n], dtype_of(type)).reshape(())) for n, type in zip(numbers, types)]
        try:
            (lanes,) = machine.call(function, values)
        except UndefinedBehaviour:
            yield dict(zip(inputs, numbers)), not_(defined)
            continue
        dtype, (wanted,) = lanes.data.dtype, numbers_in(lanes.data)
        same = (
            is_nan(bits, dtype)
            if dtype.type is not np.void and not is_integer(dtype) and is_nan(wanted, dtype)
            else equal(bits, wanted)
        )
        yield (
            dict(zip(inputs, numbers)),
            and_(defined, poison if lanes.has_poison() else and_(not_(poison), same)),
        )


@pytest.mark.parametrize("case", EXACT + UNINTERPRETED, ids=lambda case: case[0])
def test_terms_fold_to_what_the_interpreter_gives(case):
    with fresh_terms(1 << 30):
        for point, agrees in cases_of(case):
            known = rewritten([agrees], lambda old, new, at=point: at[old] if old.op is element else new)
            assert known.get(agrees, agrees) == 1, list(point.values())


@pytest.mark.parametrize("case", EXACT, ids=lambda case: case[0])
def test_the_solver_gives_what_the_interpreter_gives(case):
    pytest.importorskip("bitwuzla")
    with fresh_terms(1 << 30):
        wrong = [and_(*map(equal, point, point.values()), not_(agrees)) for point, agrees in cases_of(case)]
        assert Solver(120).model(or_(*wrong)) is None
