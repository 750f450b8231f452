"""Builds the bodies that named ops leave unwritten."""

from collections.abc import Callable, Hashable, Sequence

from xdsl.dialects import complex
from xdsl.dialects.builtin import f64, i1, i32, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue

from vecdialect.definition.shaped import quoted
from vecdialect.dialects import arith, math
from vecdialect.dialects.arith.casts import cast_between
from vecdialect.dialects.linalg.structured import IndexOp, YieldOp, scalar_of
from vecdialect.ir.constants import float_attr, int_attr
from vecdialect.ir.internals import add_arguments, defining_op, link, operands_of, ops_in
from vecdialect.ir.storage import part_of
from vecdialect.ir.structure import structure_of
from vecdialect.ir.types import is_float, is_index, is_signless

Make = Callable[..., Operation]


def _square(x: SSAValue) -> Operation:
    return arith.MulfOp(x, x)


# The op of each function on floats, on integers, on i1 and on complex numbers. A row may end early.
_FUNCTIONS: dict[str, tuple[Make | None, ...]] = {
    "exp": (math.ExpOp,),
    "log": (math.LogOp,),
    "abs": (math.AbsFOp,),
    "ceil": (math.CeilOp,),
    "floor": (math.FloorOp,),
    "negf": (arith.NegfOp,),
    "round": (math.RoundOp,),
    "sqrt": (math.SqrtOp,),
    "rsqrt": (math.RsqrtOp,),
    "square": (_square,),
    "tanh": (math.TanhOp,),
    "erf": (math.ErfOp,),
    "powf": (math.PowFOp,),
    "add": (arith.AddfOp, arith.AddiOp, arith.OrIOp, complex.AddOp),
    "sub": (arith.SubfOp, arith.SubiOp, None, complex.SubOp),
    "mul": (arith.MulfOp, arith.MuliOp, arith.AndIOp, complex.MulOp),
    "div": (arith.DivfOp, arith.DivSIOp, None, complex.DivOp),
    "div_unsigned": (None, arith.DivUIOp),
    "max_signed": (arith.MaximumfOp, arith.MaxSIOp, arith.MaxSIOp),
    "min_signed": (arith.MinimumfOp, arith.MinSIOp, arith.MinSIOp),
    "max_unsigned": (None, arith.MaxUIOp),
    "min_unsigned": (None, arith.MinUIOp),
}


def _is_complex(type: Attribute) -> bool:
    return part_of(type) is not type and is_float(part_of(type))


def _op_for(function: str, type: Attribute) -> Make | None:
    fits = is_float(type), is_signless(type) and type != i1, type == i1, _is_complex(type)
    return next((make for make, fit in zip(_FUNCTIONS[function], fits) if fit), None)


def arithmetic_of(element: Attribute) -> tuple[Make, Make] | None:
    """The ops that multiply and that add values of this type, if there are any."""
    if is_index(element):  # which vector.contract takes, and linalg does not
        return arith.MuliOp, arith.AddiOp
    times, plus = _op_for("mul", element), _op_for("add", element)
    return (times, plus) if times and plus else None


class ScalarBody:
    """A block with an argument for each operand. Methods raise `ValueError` on types that MLIR refuses."""

    def __init__(self, operand_types: Sequence[Attribute], *, unsigned: bool = False) -> None:
        self._block, self._unsigned = Block(), unsigned
        self.arguments = add_arguments(self._block, list(map(scalar_of, operand_types)))

    def add(self, op: Operation) -> SSAValue:
        link(op, self._block)
        return op.results[0]

    def constant(self, number: float, type: Attribute) -> SSAValue:
        value = float_attr(number, type) if is_float(type) else int_attr(int(number), type)
        return self.add(arith.ConstantOp(value))

    def cast(self, value: SSAValue, type: Attribute | None = None, *, unsigned: bool = False) -> SSAValue:
        """`value` as a `type`, by default as an element of the output."""
        type = self.arguments[-1].type if type is None else type
        if value.type == type:
            return value
        if _is_complex(type):
            return self._to_complex(value, type)
        kind = cast_between(value.type, type, unsigned=unsigned or self._unsigned)
        if kind is None or is_index(type):
            raise ValueError(f"could not cast operand of type {quoted(value.type)} to {quoted(type)}")
        return self.add(kind(value, type))

    def _to_complex(self, value: SSAValue, type: Attribute) -> SSAValue:
        part = part_of(type)
        if _is_complex(value.type):
            halves = [self.add(complex.ReOp(value)), self.add(complex.ImOp(value))]  # pyright: ignore
            parts = [self.cast(half, part) for half in halves]
        else:
            parts = [self.cast(value, part), self.constant(0, part)]
        return self.add(complex.CreateOp.create(operands=parts, result_types=[type]))

    def apply(self, function: str, *operands: SSAValue) -> SSAValue:
        """One of the functions that `linalg.elementwise` names."""
        type = operands[-1].type
        if function == "reciprocal" and is_float(type):
            return self.apply("div", self.constant(1, type), *operands)
        if function == "select":
            make, wanted = arith.SelectOp, [i1, type, type]
        else:
            make, wanted = function in _FUNCTIONS and _op_for(function, type), [type] * len(operands)
        if not make or [operand.type for operand in operands] != wanted:
            types = " and ".join(quoted(operand.type) for operand in operands)
            raise ValueError(f"unsupported operation: {function} of {types}")
        return self.add(make(*operands))

    def yielding(self, value: SSAValue) -> Region:
        link(YieldOp(value), self._block)
        return Region(self._block)


def expression_of(body: Region) -> Hashable:
    """Equal for bodies that differ only in where constants stand, or in the order of commutative operands."""
    terms: dict[SSAValue, Hashable] = {argument: argument.index for argument in body.block.args}

    def term(value: SSAValue) -> Hashable:
        if (source := defining_op(value)) is not None and structure_of(type(source)).constant:
            return tuple(source.properties.values())
        return terms.get(value)

    steps: list[Hashable] = []
    for op in ops_in(body.block):
        if not (structure := structure_of(type(op))).constant:
            operands = tuple(map(term, operands_of(op)))
            taken = frozenset(operands) if structure.commutative else operands
            steps.append((op.name, taken, op.result_types, frozenset(op.properties.items())))
            terms |= dict.fromkeys(op.results, -len(steps))
    return tuple(steps)


Compute = Callable[[ScalarBody], SSAValue]
"""Adds the ops of a body, and gives the new element of the output."""


def copy(body: ScalarBody) -> SSAValue:
    return body.cast(body.arguments[0])


def applying(function: str) -> Compute:
    """`function(inputs...)`, with no cast."""
    return lambda body: body.apply(function, *body.arguments[:-1])


def pooling(function: str) -> Compute:
    """`function(output, input)`. The second input only gives the window its shape."""

    def compute(body: ScalarBody) -> SSAValue:
        input, _, output = body.arguments
        return body.apply(function, output, body.cast(input, unsigned=function.endswith("_unsigned")))

    return compute


def multiply_add(body: ScalarBody) -> SSAValue:
    """`output + lhs * rhs`"""
    lhs, rhs, output = body.arguments
    return body.apply("add", output, body.apply("mul", body.cast(lhs), body.cast(rhs)))


def quantized(body: ScalarBody) -> SSAValue:
    """`output + (lhs - lhs_zero) * (rhs - rhs_zero)`"""
    lhs, rhs, lhs_zero, rhs_zero, output = body.arguments
    factors = [body.apply("sub", *map(body.cast, pair)) for pair in ((lhs, lhs_zero), (rhs, rhs_zero))]
    return body.apply("add", output, body.apply("mul", *factors))


def random_number(body: ScalarBody) -> SSAValue:
    """One step of a linear congruential generator for each index, scaled to lie between two bounds."""
    low, high, state, _ = body.arguments

    def integer(number: int, type: Attribute) -> SSAValue:
        return body.cast(body.constant(number, i64), type)

    middle = integer(2**31 - 1, f64)
    column, row = (body.cast(body.add(IndexOp(loop)), i32) for loop in (1, 0))
    for index in (row, column):
        product = body.apply("mul", body.apply("add", index, state), integer(1103515245, i32))
        state = body.apply("add", product, integer(12345, i32))
    number = body.apply("add", middle, body.cast(state, f64))
    scale = body.apply("mul", body.apply("sub", high, low), body.constant(2.3283064e-10, f64))
    return body.cast(body.apply("add", body.apply("mul", number, scale), low))
