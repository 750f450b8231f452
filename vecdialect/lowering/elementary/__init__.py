"""exp, log, sin and their relatives as plain arithmetic, within 3 ulp on all inputs.

Each is one formula for f32 and f64, for scalars and vectors, with or without FMA instructions.
`tools/fit_polynomials.py` derives the coefficients, and `tools/math_errors.py` measures the errors.
"""

from collections.abc import Callable, Iterable

from xdsl.dialects.builtin import f16, f32, f64
from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.dialects import math
from vecdialect.ir.internals import walk
from vecdialect.ir.target import Target
from vecdialect.ir.types import element_of, is_vector, lane_count, row_length
from vecdialect.lowering.elementary import exponential, logarithmic, trigonometric
from vecdialect.lowering.elementary.expressions import Expr
from vecdialect.lowering.legality import is_compilable
from vecdialect.rewriting.builder import Builder, Values
from vecdialect.rewriting.numbers import converted
from vecdialect.rewriting.rewriter import Listener
from vecdialect.rewriting.rows import from_rows, row_positions
from vecdialect.rewriting.rule import Rewritten, rule
from vecdialect.rewriting.vectors import part_at
from vecdialect.rules.canonical import new_rewriter

FORMULAS: dict[type[Operation], Callable[..., Expr]] = {
    math.AcosOp: trigonometric.acos,
    math.AcoshOp: logarithmic.acosh,
    math.AsinOp: trigonometric.asin,
    math.AsinhOp: logarithmic.asinh,
    math.AtanOp: trigonometric.atan,
    math.Atan2Op: trigonometric.atan2,
    math.AtanhOp: logarithmic.atanh,
    math.CbrtOp: logarithmic.cbrt,
    math.CosOp: trigonometric.cos,
    math.CoshOp: exponential.cosh,
    math.ErfOp: exponential.erf,
    math.ErfcOp: exponential.erfc,
    math.ExpOp: exponential.exp,
    math.Exp2Op: exponential.exp2,
    math.ExpM1Op: exponential.expm1,
    math.LogOp: logarithmic.log,
    math.Log10Op: logarithmic.log10,
    math.Log1pOp: logarithmic.log1p,
    math.Log2Op: logarithmic.log2,
    math.PowFOp: logarithmic.powf,
    math.RsqrtOp: logarithmic.rsqrt,
    math.SinOp: trigonometric.sin,
    math.SinhOp: exponential.sinh,
    math.TanOp: trigonometric.tan,
    math.TanhOp: exponential.tanh,
}

_COMPUTED_IN: dict[Attribute, Attribute] = {f16: f32, f32: f32, f64: f64}
_UNROLLED_REGISTERS = 4
"""A longer vector takes a loop, since a formula has up to 150 ops for each register."""


def approximate_functions(module: Operation, target: Target, listeners: Iterable[Listener] = ()) -> None:
    """Each op is visited once, since sin, cos and tan leave huge arguments to an op of their own kind."""

    @rule
    def function_to_polynomial(op: Operation) -> Rewritten:
        """f(x) = a polynomial in a reduced argument, to within 3 ulp"""
        b, type = Builder(op), op.results[0].type
        wide = _COMPUTED_IN[element_of(type)]

        def compute(operands: Values) -> SSAValue:
            arguments = (Expr(b, b.pure(converted, operand, wide), target.has_fma) for operand in operands)
            return b.pure(converted, FORMULAS[op.__class__](*arguments).value, element_of(type))

        lanes = target.lanes(wide)
        if lane_count(type) <= _UNROLLED_REGISTERS * lanes:
            return b.replacement(compute(op.operands))
        return b.replacement(_in_pieces(b, compute, op.operands, target.registers // 8 * lanes))

    rewriter = new_rewriter(fold_0d=True, listeners=listeners)
    for op in list(filter(_has_formula, walk(module))):
        rewriter.apply(function_to_polynomial, op, (), function_to_polynomial(op))


def _has_formula(op: Operation) -> bool:
    if type(op) not in FORMULAS or not is_compilable(op):
        return False
    result = op.results[0].type
    return (element_of(result) if is_vector(result) else result) in _COMPUTED_IN


def _in_pieces(b: Builder, compute: Callable[[Values], SSAValue], operands: Values, lanes: int) -> SSAValue:
    """A loop over the operands, laid out in memory. Its last piece may overlap the one before."""
    type = operands[0].type
    count, row = lane_count(type), row_length(type)
    *sources, results = (b.scratch(element_of(type), [count]) for _ in range(len(operands) + 1))
    for operand, source in zip(operands, sources):
        for i, position in enumerate(row_positions(type)):
            b.store(part_at(operand, position), source, [i * row])
    for start in b.range(0, count, lanes):
        at = [b.min(start, count - lanes)]
        b.store(compute([b.load(source, at, lanes) for source in sources]), results, at)
    return from_rows(type, [b.load(results, [start], row) for start in range(0, count, row)])
