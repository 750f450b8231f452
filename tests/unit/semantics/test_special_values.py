"""Every arith and math op on special values: the interpreter beside the folder, the JIT and MLIR, by bits."""

import re
from functools import cache
from itertools import groupby

import numpy as np
import pytest
from oracles import mlir_opt, mlir_run, needs_mlir, needs_runner
from special_values import (
    INEXACT,
    INTEGERS,
    NATIVE,
    SMALL,
    WIDE,
    cases_of,
    in_loops,
    inputs,
    on_vectors,
    printed_results,
    width_of,
)

import vecdialect
from vecdialect.dialects.registry import load_dialect
from vecdialect.ir.floats import FORMATS, Specials
from vecdialect.rewriting import constant_of

TYPES = (*INTEGERS, *NATIVE, *SMALL, *WIDE)
APPROXIMATE = {f"math.{name}" for name in (*INEXACT.split(), "sincos", "atan2", "powf", "fpowi")}
MAY_BE_NAN = (
    APPROXIMATE
    | {"math.sqrt"}
    | {f"arith.{name}" for name in ("divf", "remf", "truncf", "scaling_extf", "scaling_truncf")}
)


def functions(cases):
    return "".join(on_vectors(case, f"f{number}") for number, case in enumerate(cases))


@cache
def interpreted(type):
    """For each case and result, the bits in each lane; None for poison."""
    results, cases = {}, cases_of(type)
    module = vecdialect.parse(functions(cases))
    for number, case in enumerate(cases):
        returned = vecdialect.interpret(module, f"f{number}")
        for i, lanes in enumerate(returned if case.results[1:] else [returned]):
            size = 1 << width_of(case.results[i])
            results[case, i] = [None if x is None else int(x) % size for x in np.ma.asarray(lanes).tolist()]
    return results


def folded(module, cases):
    returned = [function.body.block.last_op.operands for function in module.body.ops]
    constants = {
        (case, i): constant_of(v) for case, values in zip(cases, returned) for i, v in enumerate(values)
    }
    return {key: list(constant.bits()) for key, constant in constants.items() if constant is not None}


def agree(case, type, ours, theirs):
    if ours is None or ours == theirs or (format := FORMATS.get(type)) is None:
        return ours in (None, theirs)
    if format.is_nan(ours) or format.is_nan(theirs):  # the sign and payload of a NaN are not defined
        return format.is_nan(ours) and format.is_nan(theirs)
    if format.specials is Specials.NONE and case.name in MAY_BE_NAN and format.to_float(ours) == 0:
        return format.to_float(theirs) in (0, *format.bounds)  # what stands for NaN is not defined
    if case.name in ("arith.minnumf", "arith.maxnumf"):  # either zero may win
        return format.to_float(ours) == format.to_float(theirs)
    return case.name in APPROXIMATE and format.width > 8 and abs(ours - theirs) <= 2


def differences(type, results):
    assert results
    found = []
    for (case, i), theirs in results.items():
        rows = zip(inputs(case), interpreted(type)[case, i], theirs, strict=True)
        wrong = [row for row in rows if not agree(case, case.results[i], *row[1:])]
        found += [
            f"{case}: {len(wrong)} as {[*map(hex, lanes)]} gives {a:#x}, not {b:#x}"
            for lanes, a, b in wrong[:1]
        ]
    return found


def test_the_table_has_every_op():
    names = {op.name for dialect in ("arith", "math") for op in load_dialect(dialect).operations}
    # Each case reads its result through a bitcast.
    assert names - {case.name for type in TYPES for case in cases_of(type)} == {
        "arith.constant",
        "arith.bitcast",
    }


@pytest.mark.parametrize("type", TYPES)
def test_the_folder(type):
    cases = cases_of(type)
    assert differences(type, folded(vecdialect.canonicalize(functions(cases)), cases)) == []


def compiles(case):
    """Native code refuses to round to f8E8M0FNU, and from f80 and f128 to a format that LLVM lacks."""
    from_wide = case.operands[0] in ("f80", "f128") and case.results == ("bf16",)
    return "f8E8M0FNU" not in case.results and not from_wide


@pytest.mark.parametrize("type", TYPES)
def test_the_jit(type, capfd):
    text, order = in_loops(filter(compiles, cases_of(type)))
    vecdialect.jit(text).main()
    assert differences(type, printed_results(capfd.readouterr().out, order)) == []


# What MLIR 22 gets wrong or cannot do, as patterns for the text of a case.
RUNNER_FAILS = (
    r"floordivsi .* i128",  # its constant -1 has only 64 bits
    r"clampf",  # its expansion swaps the bounds
    r"isinf|isnormal",  # they have no lowering
    r"to f4E2M1FN",  # it rounds the tie 5 up
    r"f4E2M1FN, f32 to f64",  # its expansion does not verify
    r"scaling_.*f8E8M0FNU",  # it takes the least scale for 0, and its folder for 2^-127
)
FOLDER_FAILS = (
    r"(ceil|floor|roundeven) .* (f8E3M4|f6E2M3FN)",  # it adds a number that is out of range
    r"divf .* f[46]E",  # an infinite quotient folds to 0 where the format has no infinity
    r"(subf|mulf|divf|negf|remf|floor|roundeven|extf|tofp) .*f8E8M0FNU",  # NaN here is a number there
)


def without(patterns, cases):
    return [case for case in cases if not re.search("|".join(patterns), str(case))]


def lowering_of(case):
    """Each route only for what needs it: `arith-expand` confuses the zeros, and LLVM's `expm1` cancels."""
    if "scaling" in case.name or "f8E8M0FNU" in case.results:
        return ("--arith-expand=include-f8e8m0 include-f4e2m1",)
    if case.name in ("math.expm1", "math.log1p"):
        return ("--convert-math-to-libm",)
    to_functions = "--convert-math-to-funcs=min-width-of-fpowi-exponent=64"
    return to_functions, "--convert-math-to-llvm", "--convert-math-to-libm"


@needs_runner
@pytest.mark.parametrize("type", (*INTEGERS, *NATIVE, "f8E8M0FNU"))
def test_mlirs_runner(type):
    cases = [case for case in cases_of(type) if type not in SMALL or case.name == "arith.truncf"]
    results = {}
    for passes, batch in groupby(sorted(without(RUNNER_FAILS, cases), key=lowering_of), lowering_of):
        text, order = in_loops(batch)
        results |= printed_results(mlir_run(text, *passes), order)
    assert differences(type, results) == []


@needs_mlir
@pytest.mark.parametrize("type", (*SMALL, *WIDE))
def test_mlirs_folder(type):
    cases = without(FOLDER_FAILS, cases_of(type))
    done = mlir_opt(functions(cases), "--canonicalize")
    assert done.stderr == ""
    assert differences(type, folded(vecdialect.parse(done.stdout), cases)) == []
