"""The arith and math dialects."""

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

_INTEGER = ["addi", "addi", "subi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"]
_DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
_FLOAT = ["addf", "addf", "subf", "mulf", "mulf", "minimumf", "maximumf", "minnumf", "maxnumf"]
_EXACT_MATH = ["absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"]
_INEXACT_MATH = ["exp", "exp2", "log", "sin", "cos", "tanh", "rsqrt", "erf", "atan", "cbrt"]
_ORDERS = ("eq", "ne", "lt", "le", "gt", "ge")
_CMPI = ["eq", "ne", *(sign + order for sign in "su" for order in _ORDERS[2:])]
_CMPF = ["true", "false", "ord", "uno", *(nan + order for nan in "ou" for order in _ORDERS)]


def _subject(b: Builder, v: Value[Type]) -> Value[Type]:
    """`v`, or now and then a scalar."""
    return b.get(v.type.scalar) if b.chance(0.2) else v


def _fastmath(b: Builder) -> tuple[str, Taint]:
    if not (b.options.inexact and b.chance(0.2)):
        return "", Taint.ROUNDED
    flags = b.choice(("contract", "reassoc", "nsz", "nnan,nsz", "arcp", "fast")[: None if b.poison else 3])
    return f" fastmath<{flags}>", Taint.ANY if b.poison else Taint.ROUNDED


def binary(b: Builder, name: str, lhs: Value[Type], rhs: Value[Type]) -> Value[Type]:
    flags, taint = _fastmath(b) if is_float(lhs.type.element) else ("", Taint.NONE)
    if name in ("addi", "subi", "muli", "shli") and b.poison and b.chance(0.4):
        flags, taint = f" overflow<{b.choice(('nsw', 'nuw', 'nsw, nuw'))}>", Taint.POISON
    return b.emit(f"arith.{name} {lhs}, {rhs}{flags} : {lhs.type}", lhs.type, lhs, rhs, taint=taint)


@FAMILY.step(6)
def arithmetic(b: Builder, v: Value[Type]) -> None:
    v = _subject(b, v)
    names = _FLOAT if is_float(v.type.element) else _INTEGER
    names = [b.choice(names), b.choice(names)]
    for _ in range(b.choice((1, 2, 2, 3))):
        v = binary(b, b.choice(names), *b.shuffled((v, b.get(v.type))))


@FAMILY.step(2)
def divide(b: Builder, v: Value[Type]) -> None:
    v = _subject(b, v)
    if is_float(v.type.element):
        # Whether a computed zero is negative may be open, and dividing by it would show.
        binary(b, b.choice(("divf", "divf", "remf")), v, b.get(v.type, Taint.ROUNDED))
    elif width(v.type.element) >= 4:
        v, count = b.clean(v, Taint.POISON), b.choice((1, v.type.literal_size))
        divisor = b.constant(v.type, [b.choice((1, 1, 2, 3, 4, 7, -2, -3)) for _ in range(count)])
        if b.chance(0.3):
            v = b.emit(f"arith.muli {v}, {divisor} : {v.type}", v.type, v)
        binary(b, b.choice(_DIVISIONS), v, divisor)


@FAMILY.step()
def shift(b: Builder, v: Value[Type]) -> None:
    if not is_float(v.type.element) and v.type.element != "i1":
        amounts = [b.up_to(min(width(v.type.element), 32) - 1) for _ in range(v.type.literal_size)]
        amount = b.constant(v.type, b.choice((amounts, amounts[:1])))
        binary(b, b.choice(("shli", "shrsi", "shrui")), v, amount)


@FAMILY.step()
def extended(b: Builder, v: Value[Type]) -> None:
    if not is_float(v.type.element) and 1 < width(v.type.element) <= 64 and v.type.element != "index":
        name, other = b.choice(("addui", "mulsi", "mului")), b.get(v.type)
        types = [v.type, v.type.of("i1") if name == "addui" else v.type]
        printed = listed(types if name == "addui" else types[:1])
        b.emit_many(f"arith.{name}_extended {v}, {other} : {printed}", types, v, other)


@FAMILY.step(2)
def unary(b: Builder, v: Value[Type]) -> None:
    v = _subject(b, v)
    if is_float(v.type.element):
        names = ["arith.negf"] * 4 + [f"math.{n}" for n in _EXACT_MATH + _INEXACT_MATH * b.options.inexact]
        name, taint = b.choice(names), Taint.ROUNDED
    elif v.type.element != "index":
        name, taint = f"math.{b.choice(('absi', 'ctlz', 'cttz', 'ctpop'))}", Taint.NONE
    else:
        return
    for _ in range(b.choice((1, 1, 2))):
        v = b.emit(f"{name} {v} : {v.type}", v.type, v, taint=taint)


def compare_values(b: Builder, lhs: Value[Type], rhs: Value[Type]) -> Value[Type]:
    name, predicates = ("cmpf", _CMPF) if is_float(lhs.type.element) else ("cmpi", _CMPI)
    return b.emit(
        f"arith.{name} {b.choice(predicates)}, {lhs}, {rhs} : {lhs.type}", lhs.type.of("i1"), lhs, rhs
    )


@FAMILY.step(2)
def compare(b: Builder, v: Value[Type]) -> None:
    v = _subject(b, v)
    other = b.get(v.type)
    condition = compare_values(b, *b.shuffled((v, other)))
    if b.chance(0.3):
        condition = binary(b, "xori", condition, b.constant(condition.type, [1]))
    if b.chance(0.5):
        types = f"{condition.type}, {v.type}" if v.type.is_vector else v.type
        b.emit(f"arith.select {condition}, {v}, {other} : {types}", v.type, condition, v, other)


@FAMILY.source(2)
def comparison(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    if type.element == "i1":
        compared = type.of(b.choice(b.elements))
        return compare_values(b, b.get(compared, avoid), b.get(compared, avoid))


def _cast_name(b: Builder, old: str, new: str) -> str | None:
    """The op that takes every value of one element type to the other, if there is one."""
    if old == new or (is_float(old) and not is_float(new)):
        return None
    if "index" in (old, new):
        return None if is_float(new) else b.choice(("index_cast", "index_castui"))
    if is_float(new) and not is_float(old):
        return b.choice(("sitofp", "uitofp")) if width(old) <= 64 else None
    if width(old) == width(new):
        return None
    if is_float(old):
        return "extf" if width(old) < width(new) else "truncf"
    return b.choice(("extsi", "extui")) if width(old) < width(new) else "trunci"


def cast_to(b: Builder, name: str, v: Value[Type], element: str) -> Value[Type]:
    taint = Taint.ROUNDED if name.endswith("tofp") else Taint.NONE
    return b.emit(f"arith.{name} {v} : {v.type} to {v.type.of(element)}", v.type.of(element), v, taint=taint)


@FAMILY.step(3)
def cast(b: Builder, v: Value[Type]) -> None:
    v = _subject(b, v)
    for element in (b.choice(b.options.elements), b.choice((v.type.element, *b.options.elements[-2:]))):
        if name := _cast_name(b, v.type.element, element):
            v = cast_to(b, name, v, element)


@FAMILY.source(2)
def cast_source(b: Builder, type: Type, avoid: Taint) -> Value[Type] | None:
    old = b.choice(b.options.elements)
    name = _cast_name(b, old, type.element)
    if name and not (name.endswith("tofp") and Taint.ROUNDED in avoid):
        return cast_to(b, name, b.get(type.of(old), avoid), type.element)


@FAMILY.step()
def float_to_integer(b: Builder, v: Value[Type]) -> None:
    if is_float(v.type.element) and b.poison:
        type = v.type.of(b.choice(("i8", "i32")))
        b.emit(f"arith.fpto{b.choice('su')}i {v} : {v.type} to {type}", type, v, taint=Taint.POISON)


@FAMILY.step()
def same_bits(b: Builder, v: Value[Type]) -> None:
    twins = {"f32": "i32", "i32": "f32", "f16": "i16", "i16": "f16", "f64": "i64", "i64": "f64"}
    if twins.get(v.type.element) in b.options.elements and Taint.ROUNDED not in v.taint:
        for _ in range(b.choice((1, 2))):
            type = v.type.of(twins[v.type.element])
            v = b.emit(f"arith.bitcast {v} : {v.type} to {type}", type, v, taint=Taint.ROUNDED)


@FAMILY.step()
def affine_index(b: Builder, v: Value[Type]) -> None:
    index = b.index_up_to(9, dynamic=0.7)
    for _ in range(b.choice((1, 2))):
        n, symbol = b.rng.randint(1, 4), b.index_up_to(5)
        sums = (
            f"d0 + s0 * {n}",
            f"(d0 - s0) mod {n}",
            f"(d0 - 3) floordiv {n}",
            f"d0 ceildiv {n} - s0",
            "d0",
            n,
        )
        name = b.choice(("apply", "apply", "min", "max"))
        results = listed(b.choice(sums) for _ in range(1 if name == "apply" else 2))
        index = b.emit(f"affine.{name} affine_map<(d0)[s0] -> ({results})>({index})[{symbol}]", INDEX)
    b.show_index(index)
