"""Runs a function natively and in the interpreter, and compares all that it does."""

import io
from contextlib import redirect_stdout

import numpy as np
from random_programs.arguments import arguments_for

from vecdialect import interpret, jit, parse
from vecdialect.definition.traits import Approximate
from vecdialect.dialects.func import FuncOp
from vecdialect.execution.checking.random_programs.builder import Options
from vecdialect.execution.checking.random_programs.programs import generate
from vecdialect.ir.types import element_of, shape_of
from vecdialect.semantics.core.scalars import dtype_of, is_integral, wrap
from vecdialect.semantics.core.values import element_shape, scalar_of


def held(numbers, type):
    scalar = scalar_of(type)
    flat = (
        wrap(np.array(numbers, object), scalar)
        if is_integral(scalar)
        else np.array(numbers).astype(dtype_of(scalar))
    )
    return flat.reshape(*shape_of(type), *element_shape(element_of(type)), 1)[..., 0]


def outcome(function, arguments):
    """The results, the arguments afterwards, and what was printed."""
    arguments, printed = [argument.copy() for argument in arguments], io.StringIO()
    with redirect_stdout(printed):
        results = function(*arguments)
    results = results if isinstance(results, tuple) else () if results is None else (results,)
    return [*results, *arguments], printed.getvalue()


def assert_same_lanes(actual, expected, ulps=0):
    """Bit for bit, or floats within `ulps`, but for the lanes that are poison and the payload of a NaN."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    defined = ~np.ma.getmaskarray(expected)
    actual, expected = np.asarray(actual)[defined], np.asarray(np.ma.getdata(expected))[defined]
    if actual.dtype.kind not in "biuO":
        with np.errstate(invalid="ignore"):
            near = abs(actual - expected) <= ulps * np.spacing(abs(expected)) if ulps else False
            actual, expected = actual.astype(float), expected.astype(float)
        np.testing.assert_array_equal(np.signbit(actual[actual == 0]), np.signbit(expected[actual == 0]))
        actual = np.where(near, expected, actual)
    np.testing.assert_array_equal(actual, expected)


def assert_agrees(module, compiled, name, arguments):
    actual, shown = outcome(compiled[name], arguments)
    expected, wanted = outcome(lambda *given: interpret(module, name, *given), arguments)
    assert shown == wanted
    function = next(op for op in module.walk() if isinstance(op, FuncOp) and op.sym_name.data == name)
    ulps = 3 if any(op.has_trait(Approximate, value_if_unregistered=False) for op in function.walk()) else 0
    for pair in zip(actual, expected, strict=True):
        assert_same_lanes(*(np.asanyarray(x, object if isinstance(x, int) else None) for x in pair), ulps)


def assert_random_program_agrees(seed, cpu):
    program = generate(seed, options=Options(scalable=False, poison=False, inexact=False))
    module = parse(program.text)
    types = module.ops.first.function_type.inputs
    arguments = [held(numbers, type) for numbers, type in zip(arguments_for(program, seed), types)]
    assert_agrees(module, jit(module, cpu=cpu), "f", arguments)
