"""The float rules on every value of the formats that lack a sign, a zero, -0, the infinities or NaN."""

import numpy as np
import pytest
from special_values import SMALL
from xdsl.context import Context

import vecdialect
from vecdialect.ir.floats import FORMATS
from vecdialect.passes import LowerVectorPass
from vecdialect.semantics.core.scalars import dtype_of

NEGATED = "%p = arith.negf %x : T\n%q = arith.negf %y : T\n"
BODIES = [
    NEGATED + "%r = arith.negf %p : T",
    *(NEGATED + f"%r = arith.{name} %p, %q : T" for name in ("mulf", "divf", "addf")),
    NEGATED + "%r = arith.addf %x, %q : T",
    *(
        f"%c = arith.constant dense<{number}> : T\n%r = arith.{name} {operands} : T"
        for name in ("addf", "subf", "mulf", "divf", "minimumf", "maximumf", "minnumf", "maxnumf")
        for number in ("0.0", "-0.0", "1.0", "1.0e30")
        for operands in ("%x, %c", "%c, %x")
    ),
    "%w = arith.extf %x : T to V<f32>\n%r = arith.truncf %w : V<f32> to T",
    "%w = arith.sitofp %i : V<i8> to V<f32>\n%r = arith.truncf %w : V<f32> to T",
]


def dtype_named(name):
    (function,) = vecdialect.parse(f"func.func private @f({name})").body.ops
    return dtype_of(function.function_type.inputs.data[0])


def as_bits(values):
    """Doubles, which tell the zeros apart by their bytes, with one NaN for all."""
    return np.where(np.isnan(values), np.nan, values.astype(np.float64)).tobytes()


@pytest.mark.parametrize("name", ["f8E8M0FNU", "f8E4M3FN", "f8E4M3FNUZ", "f4E2M1FN"])
def test_canonicalization_changes_no_result(name):
    count = 1 << FORMATS[name].width
    x, y = (column.ravel().astype(np.uint8) for column in np.indices((count, count)))
    arguments = x.view(dtype_named(name)), y.view(dtype_named(name)), x.view(np.int8)
    text = "".join(
        f"func.func @f{n}(%x: T, %y: T, %i: V<i8>) -> T {{\n{body}\nreturn %r : T\n}}\n"
        for n, body in enumerate(BODIES)
    )
    text = text.replace(" T", f" V<{name}>").replace("V<", f"vector<{x.size}x")
    modules = vecdialect.parse(text), vecdialect.canonicalize(text)
    for n, body in enumerate(BODIES):
        before, after = (as_bits(vecdialect.interpret(module, f"f{n}", *arguments)) for module in modules)
        assert before == after, body


@pytest.mark.parametrize("name", SMALL)
def test_a_lane_that_is_masked_off_changes_no_minimum_or_maximum(name):
    kinds = ("minimumf", "maximumf", "minnumf", "maxnumf")
    text = "".join(
        f"""func.func @{kind}(%v: vector<2x{name}>, %m: vector<2xi1>) -> {name} {{
          %r = vector.mask %m {{ vector.reduction <{kind}>, %v : vector<2x{name}> into {name} }}
              : vector<2xi1> -> {name}
          return %r : {name}
        }}"""
        for kind in kinds
    )
    module, lanes = vecdialect.parse(text), np.array([2, 1], dtype_named(name))
    assert [float(vecdialect.interpret(module, kind, lanes, [True, False])) for kind in kinds] == [2] * 4


def test_a_masked_sum_without_a_zero_is_neither_run_nor_lowered():
    module = vecdialect.parse("""func.func @f(%x: vector<2xf8E8M0FNU>, %on: vector<2xi1>) -> f8E8M0FNU {
      %r = vector.mask %on { vector.reduction <add>, %x : vector<2xf8E8M0FNU> into f8E8M0FNU }
        : vector<2xi1> -> f8E8M0FNU
      return %r : f8E8M0FNU
    }""")
    with pytest.raises(vecdialect.LocatedError, match="has no zero"):
        vecdialect.interpret(module, "f", [2.0**-127, 1.0], [True, False])
    LowerVectorPass().apply(Context(), module)
    assert "vector.mask" in vecdialect.to_text(module)
