"""Branches and loops: scf, affine and cf."""

from collections.abc import Sequence

from vecdialect.execution.checking.random_programs.builder import Builder, Family
from vecdialect.execution.checking.random_programs.types import (
    BOOL,
    INDEX,
    AnyValue,
    Buffer,
    Taint,
    Type,
    Value,
    is_float,
    is_memref,
    listed,
    types_of,
)

FAMILY = Family()

_MAX_NESTING = 2


def _body(
    b: Builder, arguments: Sequence[AnyValue], types: Sequence[Type | Buffer]
) -> tuple[str, list[AnyValue]]:
    """The text of a region's ops, and values of `types` for it to yield."""
    with b.region(*arguments) as lines:
        b.take_steps(b.choice((0, 1, 1, 2, 3)))
        found = [[v for v in b.pool if v.type == type and b.chance(0.8)][-1:] for type in types]
        values = [last[0] if last else b.get(type) for type, last in zip(types, found)]
    b.used.update(values)
    return "\n".join(lines), values


def _yield(dialect: str, values: Sequence[AnyValue]) -> str:
    return f"{dialect}.yield {listed(values)} : {types_of(values)}"


def _carried(b: Builder, v: Value[Type]) -> tuple[list[AnyValue], list[AnyValue]]:
    """The values that a loop starts with, and its own names for them, which may hold anything later."""
    others = [value for value in b.pool if not is_memref(value.type)]
    initial: list[AnyValue] = [v, b.choice(others)] if b.chance(0.4) else [v]
    return initial, [b.fresh(value.type, _anything(b)) for value in initial]


def _anything(b: Builder) -> Taint:
    return Taint.ANY if b.poison else Taint.ROUNDED


def _bindings(names: Sequence[AnyValue], initial: Sequence[AnyValue]) -> str:
    return listed(f"{name} = {value}" for name, value in zip(names, initial))


@FAMILY.step(3)
def scf_if(b: Builder, v: Value[Type]) -> None:
    if b.nesting < _MAX_NESTING:
        condition = b.get(BOOL, Taint.POISON)
        types = [v.type, b.choice((BOOL, v.type.scalar))][: b.choice((1, 2))]
        for _ in range(b.choice((1, 1, 2))):
            if b.chance(0.2):
                condition = b.emit(f"arith.xori {condition}, {b.constant(BOOL, [1])} : i1", BOOL)
            (then, first), (otherwise, second) = _body(b, [], types), _body(b, [], types)
            arms = f"{{\n{then}\n{_yield('scf', first)}\n}} else {{\n{otherwise}\n{_yield('scf', second)}\n}}"
            b.emit_many(f"scf.if {condition} -> ({listed(types)}) {arms}", types, condition, *first, *second)


@FAMILY.step(3)
def counted_loop(b: Builder, v: Value[Type]) -> None:
    if b.nesting < _MAX_NESTING:
        dialect, counter = b.choice(("scf", "scf", "affine")), b.fresh(INDEX)
        initial, carried = _carried(b, v)
        bounds = [b.up_to(2), b.up_to(4), b.choice((1, 1, 2, 3))]
        if dialect == "scf":
            bounds = [b.index(bounds[0]), b.index_up_to(4), b.index(bounds[2])]
        types = [value.type for value in initial]
        body, values = _body(b, [counter, *carried], types)
        head = "{}.for {} = {} to {} step {}".format(dialect, counter, *bounds)
        head += f" iter_args({_bindings(carried, initial)}) -> ({listed(types)})"
        b.emit_many(f"{head} {{\n{body}\n{_yield(dialect, values)}\n}}", types, *initial, taint=_anything(b))


@FAMILY.step()
def scf_while(b: Builder, v: Value[Type]) -> None:
    if b.nesting < _MAX_NESTING:
        initial, limit, one = [b.index(0), v], b.index_up_to(3), b.index(1)
        tested, carried = ([b.fresh(INDEX), b.fresh(v.type, _anything(b))] for _ in range(2))
        body, (result,) = _body(b, carried, [v.type])
        more, following, types = b.fresh(BOOL), b.fresh(INDEX), types_of(initial)
        test = "arith.constant false" if b.chance(0.15) else f"arith.cmpi slt, {tested[0]}, {limit} : index"
        text = f"""scf.while ({_bindings(tested, initial)}) : ({types}) -> ({types}) {{
{more} = {test}
scf.condition({more}) {listed(tested)} : {types}
}} do {{
^bb0({listed(f"{value}: {value.type}" for value in carried)}):
{body}
{following} = arith.addi {carried[0]}, {one} : index
{_yield("scf", [following, result])}
}}"""
        b.emit_many(text, [INDEX, v.type], v, taint=_anything(b))


@FAMILY.step()
def scf_parallel(b: Builder, v: Value[Type]) -> None:
    if not is_float(v.type.element):
        bounds = b.index(0), b.index_up_to(2), b.index(1)
        counter, lhs, rhs, both = (b.fresh_name() for _ in range(4))
        term, head = b.get(v.type), "scf.parallel ({}) = ({}) to ({}) step ({})".format(counter, *bounds)
        text = f"""{head} init ({v}) -> {v.type} {{
scf.reduce({term} : {v.type}) {{
^bb0({lhs}: {v.type}, {rhs}: {v.type}):
{both} = arith.addi {lhs}, {rhs} : {v.type}
scf.reduce.return {both} : {v.type}
}}
}}"""
        b.emit(text, v.type, v, term)


@FAMILY.step()
def assertion(b: Builder, v: Value[Type]) -> None:
    b.emit_many(f'cf.assert {b.constant(BOOL, [1])}, "holds"', [])


@FAMILY.step()
def index_switch(b: Builder, v: Value[Type]) -> None:
    if b.nesting < _MAX_NESTING:
        selector = b.index_up_to(2, dynamic=0.5)
        arms: list[str] = []
        yielded: list[AnyValue] = []
        for label in ("case 0", "case 2", "default"):
            body, values = _body(b, [], [v.type])
            arms.append(f"{label} {{\n{body}\n{_yield('scf', values)}\n}}")
            yielded += values
        b.emit("\n".join([f"scf.index_switch {selector} -> {v.type}", *arms]), v.type, *yielded)


@FAMILY.step()
def execute_region(b: Builder, v: Value[Type]) -> None:
    if b.nesting < _MAX_NESTING:
        body, values = _body(b, [], [v.type])
        b.emit(f"scf.execute_region -> {v.type} {{\n{body}\n{_yield('scf', values)}\n}}", v.type, *values)


@FAMILY.step(3)
def branches(b: Builder, v: Value[Type]) -> None:
    """A diamond or a switch of blocks. One arm may be a bare edge."""
    if b.nesting:
        return
    label = f"^b{b.fresh_name()[2:]}"
    passed: list[AnyValue] = [v]
    direct = f"{label}({v} : {v.type})"
    targets = [f"{label}_0", b.choice((f"{label}_1", direct))]
    if b.chance(0.7):
        b.lines.append(f"cf.cond_br {b.get(BOOL, Taint.POISON)}, {listed(b.shuffled(targets))}")
    else:
        flag = b.fresh_name()
        b.lines.append(f"{flag} = arith.index_cast {b.index_up_to(2, dynamic=0.6)} : index to i32")
        b.lines.append(
            f"cf.switch {flag} : i32, [default: {targets[0]}, 0: {targets[1]}, 1: {b.choice(targets)}]"
        )
    for target in targets[: 1 if targets[1] == direct else 2]:
        body, (value,) = _body(b, [], [v.type])
        b.lines.append(f"{target}:\n{body}\ncf.br {label}({value} : {v.type})")
        passed.append(value)
    joined = b.fresh(v.type, _anything(b))
    b.lines.append(f"{label}({joined}: {v.type}):")
    b.used.update(passed)
    b.pool.append(joined)


@FAMILY.step()
def print_vector(b: Builder, v: Value[Type]) -> None:
    if v.type.element in ("i32", "i64", "index"):
        v = b.clean(v, Taint.POISON)
        b.emit_many(f"vector.print {v} : {v.type}", [], v)
