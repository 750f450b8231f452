"""Short expressions in which an operand recurs, which chance alone would rarely write."""

from typing import TypeAlias

from vecdialect.execution.checking.random_programs.arithmetic import binary, cast_to, compare_values
from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.types import (
    INDEX,
    Taint,
    Type,
    Value,
    is_float,
    listed,
    width,
)

FAMILY = Family()

_Expression: TypeAlias = "str | float | tuple[_Expression, ...]"
"""x, y, c (any constant), a number, or an op and its operands."""

_INTEGER: list[_Expression] = [
    ("subi", ("addi", "x", "y"), "y"),
    ("subi", ("subi", "x", "y"), "x"),
    ("addi", ("subi", "x", "y"), "y"),
    ("addi", "x", ("muli", "y", -1)),
    ("muli", ("muli", "x", "c"), "c"),
    ("subi", "c", ("addi", "x", "c")),
    ("andi", "x", ("xori", "x", -1)),
    ("ori", ("xori", "x", -1), "x"),
    ("xori", ("xori", "x", "y"), "y"),
    ("andi", ("andi", "x", "c"), "c"),
]
_FLOAT: list[_Expression] = [
    ("addf", "x", ("negf", "y")),
    ("mulf", ("negf", "x"), ("negf", "y")),
    ("subf", -0.0, "x"),
    ("addf", "x", -0.0),
    ("mulf", "x", 0.0),
    ("mulf", "x", 1.0),
    ("addf", ("mulf", "x", "y"), "c"),
]
_WIDER = {"i1": "i8", "i4": "i8", "i8": "i32", "i16": "i32", "i32": "i64", "f16": "f32", "f32": "f64"}


def _written(b: Builder, expression: _Expression, x: Value[Type], y: Value[Type]) -> Value[Type]:
    if expression in ("x", "y"):
        return x if expression == "x" else y
    if not isinstance(expression, tuple):
        return b.constant(x.type, b.numbers(x.type.element, 1) if expression == "c" else [expression])
    name, operands = str(expression[0]), [_written(b, operand, x, y) for operand in expression[1:]]
    if name == "negf":
        return b.emit(f"arith.negf {operands[0]} : {x.type}", x.type, *operands)
    return binary(b, name, *(operands[::-1] if b.chance(0.15) else operands))


@FAMILY.step(6)
def identity(b: Builder, v: Value[Type]) -> None:
    expression = b.choice(_FLOAT if is_float(v.type.element) else _INTEGER)
    _written(b, expression, v, b.get(v.type))


@FAMILY.step()
def quotient(b: Builder, v: Value[Type]) -> None:
    if not is_float(v.type.element) and width(v.type.element) >= 4:
        sign, divisor = b.choice("su"), b.constant(v.type, [b.choice((2, 3, 4))])
        # The product is of a small number, so that it is not poison whatever its flags.
        small = binary(b, "andi", b.clean(v, Taint.POISON), b.constant(v.type, [1]))
        flags = b.choice(("nsw", "nuw", "none"))
        product = b.emit(f"arith.muli {small}, {divisor} overflow<{flags}> : {v.type}", v.type)
        binary(b, f"div{sign}i", b.choice((product, product, b.constant(v.type, [0]))), divisor)
        binary(b, b.choice(("shli", "shrsi")), b.constant(v.type, [b.choice((0, -1))]), small)


@FAMILY.step(3)
def there_and_back(b: Builder, v: Value[Type]) -> None:
    narrow, wide = v.type.element, _WIDER.get(v.type.element)
    if wide is None or wide not in b.options.elements:
        return
    extend = "extf" if is_float(narrow) else b.choice(("extsi", "extui"))
    lhs, rhs = (cast_to(b, extend, value, wide) for value in (v, b.get(v.type)))
    if is_float(narrow):
        flags = " fastmath<contract>" * (b.options.inexact and b.chance(0.6))
        exact = b.get(lhs.type, Taint.ROUNDED)
        cut = b.emit(f"arith.truncf {exact}{flags} : {lhs.type} to {v.type}", v.type, exact)
        b.emit(f"arith.extf {cut}{flags} : {v.type} to {lhs.type}", lhs.type, cut, taint=Taint.ROUNDED)
    elif b.chance(0.3):
        compare_values(b, lhs, rhs)
    elif b.chance(0.3):
        cast_to(b, b.choice(("index_cast", "index_castui")), lhs, "index")
    elif b.chance(0.5):
        amount = b.constant(lhs.type, [width(wide) - width(narrow) - b.chance(0.3)])
        cast_to(b, "trunci", binary(b, "shrsi", b.get(lhs.type), amount), narrow)
    else:
        one = b.constant(v.type, [1])
        b.emit_many(f"arith.mulsi_extended {v}, {one} : {v.type}", [v.type] * 2, v)


@FAMILY.step()
def against_nan(b: Builder, v: Value[Type]) -> None:
    if v.type.element == "f32":
        compare_values(b, *b.shuffled((v, b.constant(v.type, ["0x7FC00000"], Taint.ROUNDED))))


@FAMILY.step(2)
def put_back(b: Builder, v: Value[Type]) -> None:
    """Takes out what was just put in, or the other way round."""
    if not v.type.rank or v.type.dims[0][1]:
        return
    at, rows = b.index_up_to(v.type.shape[0] - 1, dynamic=0.7), b.rng.randint(1, v.type.shape[0])
    if b.chance(0.5):
        row = b.get(v.type.shaped_or_scalar(v.type.dims[1:]))
        v = b.emit(f"vector.insert {row}, {v}[{at}] : {row.type} into {v.type}", v.type, row, v)
        b.emit(f"vector.extract {v}[{at}] : {row.type} from {v.type}", row.type, v)
        return
    type, offset = v.type.shaped([(rows, False), *v.type.dims[1:]]), b.up_to(v.type.shape[0] - rows)
    window = f"offsets = [{offset}], sizes = [{rows}], strides = [1]"
    part = b.emit(f"vector.extract_strided_slice {v} {{{window}}} : {v.type} to {type}", type, v)
    offsets = [b.choice((offset, offset, 0))] + [0] * (type.rank - 1)
    window = f"offsets = {offsets}, strides = {[1] * type.rank}"
    b.emit(f"vector.insert_strided_slice {part}, {v} {{{window}}} : {type} into {v.type}", v.type, part, v)


@FAMILY.step()
def slice_of_a_mask(b: Builder, v: Value[Type]) -> None:
    if v.type.rank:
        put_back(b, b.make(v.type.of("i1")))


@FAMILY.step(2)
def digits(b: Builder, v: Value[Type]) -> None:
    basis = [b.choice((1, 2, 3, 4)) for _ in range(b.choice((1, 2, 3)))]
    index, types = b.index_up_to(basis[0] - 1, dynamic=0.6), [INDEX] * len(basis)
    for _ in range(b.choice((1, 2))):
        parts = b.emit_many(
            f"affine.delinearize_index {index} into ({listed(basis)}) : {listed(types)}", types
        )
        parts = parts if b.chance(0.6) else [b.index_up_to(n - 1, dynamic=0.7) for n in basis]
        head = b.choice(("affine.linearize_index", "affine.linearize_index disjoint"))
        index = b.emit(f"{head} [{listed(parts)}] by ({listed(basis)}) : index", INDEX)
    b.show_index(index)
