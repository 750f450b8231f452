"""A table of every arith and math op at every element type, and programs that run it on special values."""

import math
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from vecdialect.dialects.arith.comparison import FLOAT_PREDICATES, INTEGER_PREDICATES
from vecdialect.ir.floats import FORMATS

NATIVE = ("f16", "bf16", "f32", "f64")
SMALL = tuple(name for name, format in FORMATS.items() if format.width <= 8)
WIDE = ("tf32", "f80", "f128")
INTEGERS = ("i1", "i5", "i8", "i32", "i64", "i128", "index")

INEXACT = (
    "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 rsqrt "
    "sin sinh tan tanh"
)
DIVISIONS = "divsi divui ceildivsi ceildivui floordivsi remsi remui"


class Case(NamedTuple):
    name: str
    syntax: str
    """What follows the name. `{0}` and so on are the types of the operands, and then of the results."""
    operands: tuple[str, ...]
    results: tuple[str, ...]

    def __str__(self):
        return f"{self.name} {self.syntax.format(*self.operands, *self.results)}"


def width_of(type):
    return FORMATS[type].width if type in FORMATS else 64 if type == "index" else int(type[1:])


@cache
def specials(type, few):
    """Bit patterns: zeros, ties, the ends of the range, infinities and NaNs, where the type has them."""
    if type not in FORMATS:
        size = 1 << width_of(type)
        numbers = (0, 1, -1, 2, 3, -7, width_of(type) - 1, size // 2, size // 2 - 1, size // 2 + 1)
        return sorted({number % size for number in numbers})
    format = FORMATS[type]
    numbers = (0.0, -0.0, 1.0, -1.5, math.inf, -math.inf, math.nan, *(() if few else (0.5, -1.0, 2.5, 200.0)))
    largest, least_normal = (
        format._pattern(False, format._largest()),
        format._pattern(False, 1 << format.fraction_bits),
    )
    return sorted({*map(format.from_float, numbers), 1, *(() if few else (largest, least_normal))})


def is_defined(case, lanes):
    """Whether the op has no undefined behaviour on these operands."""
    size = 1 << width_of(case.operands[0])
    if case.name == "math.ipowi":
        return lanes[0] != 0 or lanes[1] < size // 2
    if case.name.removeprefix("arith.") in DIVISIONS.split():
        return lanes[1] != 0 and ("si" not in case.name or lanes != (size // 2, size - 1))
    return True


@cache
def _grid(types):
    return list(product(*[specials(type, len(types) > 2) for type in types]))


def inputs(case):
    return tuple(lanes for lanes in _grid(case.operands) if is_defined(case, lanes))


def _each(dialect, names, syntax, operands, results):
    return [Case(f"{dialect}.{name}", syntax, operands, results) for name in names.split()]


def integer_cases(t):
    binary = f"addi subi muli andi ori xori shli shrsi shrui minsi minui maxsi maxui {DIVISIONS}"
    yield from _each("arith", binary, "%a, %b : {0}", (t, t), (t,))
    yield from _each("math", "absi ctlz cttz ctpop", "%a : {0}", (t,), (t,))
    yield from (Case("arith.cmpi", f"{p}, %a, %b : {{0}}", (t, t), ("i1",)) for p in INTEGER_PREDICATES)
    yield Case("arith.select", "%a, %b, %c : {0}, {1}", ("i1", t, t), (t,))
    if t == "index":
        return
    yield Case("math.ipowi", "%a, %b : {0}", (t, t), (t,))
    yield from _each("arith", "mulsi_extended mului_extended", "%a, %b : {0}", (t, t), (t, t))
    yield Case("arith.addui_extended", "%a, %b : {0}, {3}", (t, t), (t, "i1"))
    for source, target in permutations((t, "index")):
        yield from _casts("index_cast index_castui", source, target)
    for other in INTEGERS[: INTEGERS.index(t)]:
        yield from _casts("extsi extui", other, t) + _casts("trunci", t, other)


def _casts(names, source, target):
    return _each("arith", names, "%a : {0} to {1}", (source,), (target,))


def float_cases(t):
    yield from _each("arith", "addf subf mulf divf", "%a, %b : {0}", (t, t), (t,))
    yield Case("arith.negf", "%a : {0}", (t,), (t,))
    yield from (Case("arith.cmpf", f"{p}, %a, %b : {{0}}", (t, t), ("i1",)) for p in FLOAT_PREDICATES)
    for other in NATIVE:
        if width_of(other) != width_of(t):
            narrow, wide = sorted((t, other), key=width_of)
            yield from _casts("extf", narrow, wide) + _casts("truncf", wide, narrow)
    if t in WIDE:
        return
    yield from _each("arith", "remf minimumf maximumf minnumf maxnumf", "%a, %b : {0}", (t, t), (t,))
    yield from _each("math", "atan2 copysign powf", "%a, %b : {0}", (t, t), (t,))
    unary = f"absf ceil floor round roundeven sqrt trunc {INEXACT}"
    yield from _each("math", unary, "%a : {0}", (t,), (t,))
    yield from _each("math", "isfinite isinf isnan isnormal", "%a : {0}", (t,), ("i1",))
    yield Case("math.sincos", "%a : {0}", (t,), (t, t))
    yield Case("math.fma", "%a, %b, %c : {0}", (t, t, t), (t,))
    yield Case("math.clampf", "%a to [%b, %c] : {0}", (t, t, t), (t,))
    yield Case("math.fpowi", "%a, %b : {0}, {1}", (t, "i32"), (t,))
    for integer in ("i1", "i8", "i64"):
        yield from _casts("sitofp uitofp", integer, t) + _casts("fptosi fptoui", t, integer)
    for narrow, scale in (
        ("f16", "f32"),
        ("bf16", "f16"),
        ("f16", "f64"),
        ("f4E2M1FN", "f32"),
        ("f16", "f8E8M0FNU"),
    ):
        if width_of(narrow) < width_of(t):
            yield Case("arith.scaling_extf", "%a, %b : {0}, {1} to {2}", (narrow, scale), (t,))
            yield Case("arith.scaling_truncf", "%a, %b : {0}, {1} to {2}", (t, scale), (narrow,))


def cases_of(type):
    return list(float_cases(type) if type in FORMATS else integer_cases(type))


def _bits(type):
    return f"i{width_of(type)}"


def _reinterpreted(value, source, target, shaped):
    cast = "index_cast" if "index" in (source, target) else "bitcast"
    return f"arith.{cast} {value} : {shaped(source)} to {shaped(target)}"


def _applied(case, tag, shaped):
    """Lines that take the operands `%a`, `%b` and `%c`, and leave the bits of result `i` in `%{tag}_{i}`."""
    syntax = case.syntax.format(*map(shaped, case.operands + case.results))
    yield f"%{tag}:{len(case.results)} = {case.name} {syntax}"
    for i, type in enumerate(case.results):
        yield f"%{tag}_{i} = {_reinterpreted(f'%{tag}#{i}', type, _bits(type), shaped)}"


def on_vectors(case, name):
    """A function that runs the op once, on constants with a lane for each input, and returns the bits."""
    lanes = inputs(case)
    shaped = f"vector<{len(lanes)}x{{}}>".format
    lines = []
    for letter, type, column in zip("abc", case.operands, zip(*lanes)):
        size = 1 << width_of(type)
        numbers = [
            hex(bits) if type in FORMATS else str(bits - size * (type == "index" and 2 * bits >= size))
            for bits in column
        ]
        lines.append(f"%{letter} = arith.constant dense<[{', '.join(numbers)}]> : {shaped(type)}")
    types = ", ".join(shaped(_bits(type)) for type in case.results)
    returned = ", ".join(f"%r_{i}" for i in range(len(case.results)))
    lines += [*_applied(case, "r", shaped), f"return {returned} : {types}"]
    return f"func.func @{name}() -> ({types}) {{\n" + "\n".join(lines) + "\n}\n"


def in_loops(cases):
    """A `@main` that prints the bits of each result, and for each printed line, its case and result."""
    groups, globals_, lines, order = {}, [], [], []
    for case in cases:
        groups.setdefault((case.operands, inputs(case)), []).append(case)
    for number, ((types, lanes), members) in enumerate(groups.items()):
        lines.append(f"affine.for %i = 0 to {len(lanes)} {{")
        for letter, type, column in zip("abc", types, zip(*lanes)):
            name, table = f"{letter}{number}", f"memref<{len(lanes)}xi128>"
            globals_.append(f'memref.global "private" constant @{name} : {table} = dense<{list(column)}>')
            lines += [
                f"%{letter}_all = memref.get_global @{name} : {table}",
                f"%{letter}_wide = memref.load %{letter}_all[%i] : {table}",
                f"%{letter}_bits = {_resized(f'%{letter}_wide', 128, width_of(type))}",
                f"%{letter} = {_reinterpreted(f'%{letter}_bits', _bits(type), type, str)}",
            ]
        printed = []
        for k, case in enumerate(members):
            lines += _applied(case, f"r{k}", str)
            for i, type in enumerate(case.results):
                lines.append(f"%w{k}_{i} = {_resized(f'%r{k}_{i}', width_of(type), 128)}")
                for shift in range(0, width_of(type), 64):
                    word = f"%w{k}_{i}_{shift}"
                    lines += [
                        f"{word}_low = arith.shrui %w{k}_{i}, %by{shift} : i128",
                        f"{word} = arith.trunci {word}_low : i128 to i64",
                        f"vector.print {word} : i64",
                    ]
                    printed.append((case, i, shift))
        lines.append("}")
        order += [(lane, *place) for lane in range(len(lanes)) for place in printed]
    head = ["func.func @main() {", "%by0 = arith.constant 0 : i128", "%by64 = arith.constant 64 : i128"]
    return "\n".join([*globals_, *head, *lines, "return }"]), order


def _resized(value, old, new):
    return (
        f"arith.{'bitcast' if old == new else 'extui' if old < new else 'trunci'} {value} : i{old} to i{new}"
    )


def printed_results(output, order):
    """For each case and result, the bits in each lane."""
    results = {}
    for word, (lane, case, i, shift) in zip(output.split(), order, strict=True):
        lanes = results.setdefault((case, i), {})
        lanes[lane] = lanes.get(lane, 0) | int(word) % 2**64 << shift
    return {key: list(lanes.values()) for key, lanes in results.items()}
