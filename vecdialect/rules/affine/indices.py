"""Arithmetic on indices."""

from vecdialect.definition.slicing import Index
from vecdialect.dialects.affine import ApplyOp, DelinearizeIndexOp, LinearizeIndexOp, MaxOp, MinOp
from vecdialect.dialects.affine.indices import MapOp
from vecdialect.dialects.affine.scopes import Role, role_of
from vecdialect.ir.affine import constant_of
from vecdialect.ir.affine_sums import ONE, terms_of
from vecdialect.ir.constants import int_attr
from vecdialect.ir.types import INDEX
from vecdialect.rewriting import Rewritten, integer_of, producer, rule
from vecdialect.rules.affine.composition import Applied, normal_form
from vecdialect.rules.shaped import folded

# Every link of a chain of n minima would otherwise grow to n expressions.
_MAX_MERGED = 16


def _applied(op: MapOp) -> Applied:
    return Applied.of(op.map.data, op.arguments)


@rule
def trivial_map(op: MapOp) -> Rewritten:
    """apply(x -> x)(a) = a, and a map of constants is a constant"""
    results = op.map.data.results
    constants = [constant for constant in map(constant_of, results) if constant is not None]
    if len(constants) == len(results):
        return int_attr(max(constants) if isinstance(op, MaxOp) else min(constants), INDEX)
    return _applied(op).inputs().get(results[0]) if len(results) == 1 else None


@rule(local=False)
def compose_maps(op: MapOp) -> Rewritten:
    """apply(f)(apply(g)(x), constant) = apply(f∘g)(x), simplified, and so for min and max"""
    simpler = normal_form(op.map.data, op.arguments)
    return None if simpler is None else type(op)(simpler.operands, simpler.map)


@rule(local=False)
def extremum_of_one(op: MinOp | MaxOp) -> Rewritten:
    """min(e) = max(e) = apply(e)"""
    given = _applied(op)
    if len(given.results) > 1 or Role.DIMENSION in map(role_of, given.symbols):
        return None
    return ApplyOp(op.arguments, op.map)


@rule
def extremum_of_extremum(op: MinOp | MaxOp) -> Rewritten:
    """min(a, min(b, c)) = min(a, b, c), and so for max"""
    merged = _applied(op)
    inputs = merged.inputs()
    for result in merged.results:
        if (inner := producer(inputs.get(result), type(op))) and len(inner.map.data.results) < _MAX_MERGED:
            wider, added = merged.with_inputs_of(_applied(inner))
            others = [other for other in merged.results if other != result]
            return type(op)(wider.operands, wider._replace(results=others + added).map)
    return None


@rule
def sorted_extremum(op: MinOp | MaxOp) -> Rewritten:
    """min(a, b, a) = min(a, b), and linear expressions stand in the order of their factors"""
    given = _applied(op)
    results, columns = list(dict.fromkeys(given.results)), [*given.inputs(), ONE]
    try:
        sums = {result: terms_of(result) for result in results}
    except OverflowError:
        return None
    if all(terms.keys() <= set(columns) for terms in sums.values()):
        results.sort(key=lambda result: [sums[result].get(column, 0) for column in columns])
    return None if results == given.results else type(op)(op.arguments, given._replace(results=results).map)


def _radices(op: DelinearizeIndexOp | LinearizeIndexOp) -> list[Index]:
    """The basis less its outer bound, which has no part in the result."""
    return folded(op.basis[op.has_outer_bound :], 1)


def _positive_sizes(op: DelinearizeIndexOp | LinearizeIndexOp) -> list[int] | None:
    sizes = _radices(op)
    known = [size for size in sizes if isinstance(size, int)]
    return known if len(known) == len(sizes) else None


@rule
def constant_delinearization(op: DelinearizeIndexOp) -> Rewritten:
    """delinearize(n) = the digits of n, if n is constant or has only one"""
    if len(op.results) == 1:
        return op.linear_index
    rest, sizes = integer_of(op.linear_index), _positive_sizes(op)
    if rest is None or sizes is None:
        return None
    digits: list[int] = []
    for size in reversed(sizes):
        rest, digit = divmod(rest, size)
        digits.append(digit)
    return [int_attr(digit, INDEX) for digit in (rest, *reversed(digits))]


@rule
def constant_linearization(op: LinearizeIndexOp) -> Rewritten:
    """linearize(digits) = the number that they stand for, if they are constant or there is only one"""
    if len(op.multi_index) == 1:
        return op.multi_index[0]
    total, sizes = 0, _positive_sizes(op)
    if sizes is None:
        return None
    for digit, size in zip(map(integer_of, op.multi_index), (1, *sizes)):
        if digit is None:
            return None
        total = total * size + digit
    return int_attr(total, INDEX)


@rule
def delinearize_of_linearize(op: DelinearizeIndexOp, linear_index: LinearizeIndexOp) -> Rewritten:
    """delinearize(linearize disjoint(xs, basis), basis) = xs"""
    digits = list(linear_index.multi_index)
    return (
        digits
        if linear_index.disjoint is not None
        and _radices(op) == _radices(linear_index)
        and len(digits) == len(op.results)
        else None
    )


@rule
def linearize_of_delinearize(op: LinearizeIndexOp) -> Rewritten:
    """linearize(delinearize(n, basis), basis) = n"""
    inner = producer(op.multi_index[0], DelinearizeIndexOp) if op.multi_index else None
    if inner is None or list(inner.results) != list(op.multi_index):
        return None
    return inner.linear_index if _radices(op) == _radices(inner) else None
