"""The normal form of a map together with its operands."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xdsl.ir import SSAValue
from xdsl.ir.affine import (
    AffineBinaryOpExpr,
    AffineConstantExpr,
    AffineDimExpr,
    AffineExpr,
    AffineMap,
    AffineSymExpr,
)

from vecdialect.dialects.affine import ApplyOp
from vecdialect.dialects.affine.scopes import Role, role_of
from vecdialect.ir import affine
from vecdialect.ir.affine_sums import simplified
from vecdialect.rewriting import integer_of, producer

# Each link of a chain may use its input twice, so composing without a limit can double the size each time.
_MAX_NODES = 64


def _nodes(expr: AffineExpr) -> Iterator[AffineExpr]:
    pending = [expr]
    while pending:
        yield (node := pending.pop())
        if isinstance(node, AffineBinaryOpExpr):
            pending += node.lhs, node.rhs


def _is_semi_affine(node: AffineExpr) -> bool:
    return (
        isinstance(node, AffineBinaryOpExpr)
        and node.kind is not affine.Kind.Add
        and affine.constant_of(node.rhs) is None
    )


class Applied(NamedTuple):
    """Expressions, and the values of their dimensions and symbols."""

    results: Sequence[AffineExpr]
    dims: Sequence[SSAValue]
    symbols: Sequence[SSAValue]

    @staticmethod
    def of(map: AffineMap, operands: Sequence[SSAValue]) -> "Applied":
        listed = list(operands)
        return Applied(list(map.results), listed[: map.num_dims], listed[map.num_dims :])

    @property
    def map(self) -> AffineMap:
        return AffineMap(len(self.dims), len(self.symbols), tuple(self.results))

    @property
    def operands(self) -> list[SSAValue]:
        return [*self.dims, *self.symbols]

    def inputs(self) -> dict[AffineExpr, SSAValue]:
        dims = {AffineDimExpr(index): value for index, value in enumerate(self.dims)}
        return {**dims, **{AffineSymExpr(index): value for index, value in enumerate(self.symbols)}}

    def nodes(self) -> list[AffineExpr]:
        return [node for result in self.results for node in _nodes(result)]

    def with_inputs_of(self, other: "Applied") -> tuple["Applied", list[AffineExpr]]:
        """The same with the inputs of `other` appended, and the results of `other` in those terms."""
        dims = [AffineDimExpr(len(self.dims) + index) for index in range(len(other.dims))]
        symbols = [AffineSymExpr(len(self.symbols) + index) for index in range(len(other.symbols))]
        wider = Applied(self.results, [*self.dims, *other.dims], [*self.symbols, *other.symbols])
        return wider, [affine.substitute(result, dims, symbols) for result in other.results]

    def substituted(self, changes: dict[AffineExpr, AffineExpr]) -> list[AffineExpr]:
        new = [changes.get(input, input) for input in self.inputs()]
        return [
            affine.substitute(result, new[: len(self.dims)], new[len(self.dims) :]) for result in self.results
        ]


def _composed(outer: Applied) -> Applied:
    """With the map of each affine.apply that feeds it in that operand's place."""
    wider, changes, nodes = outer, dict[AffineExpr, AffineExpr](), outer.nodes()
    size = len(nodes)
    for input, value in outer.inputs().items():
        if (apply := producer(value, ApplyOp)) is None:
            continue
        inner = Applied.of(apply.map.data, apply.arguments)
        # A dimension may not be a divisor, nor be multiplied by another.
        if inner.dims and isinstance(input, AffineSymExpr) and any(map(_is_semi_affine, nodes)):
            continue
        if (growth := nodes.count(input) * (len(inner.nodes()) - 1)) <= max(0, _MAX_NODES - size):
            size += growth
            wider, (changes[input],) = wider.with_inputs_of(inner)
    return wider._replace(results=wider.substituted(changes)) if changes else outer


def _tidied(given: Applied) -> Applied:
    """With no input that is unused, constant or listed twice, and a symbol wherever one may stand."""
    used, inputs = set(given.nodes()), given.inputs()
    changes: dict[AffineExpr, AffineExpr] = {}
    dims: dict[SSAValue, AffineExpr] = {}
    symbols: dict[SSAValue, AffineExpr] = {}
    for input in sorted(
        filter(used.__contains__, inputs), key=lambda input: isinstance(input, AffineDimExpr)
    ):
        value = inputs[input]
        if (constant := integer_of(value)) is not None:
            changes[input] = AffineConstantExpr(constant)
        elif isinstance(input, AffineSymExpr) or role_of(value) is Role.SYMBOL:
            changes[input] = symbols.setdefault(value, AffineSymExpr(len(symbols)))
        else:
            changes[input] = dims.setdefault(value, AffineDimExpr(len(dims)))
    return Applied(list(map(simplified, given.substituted(changes))), list(dims), list(symbols))


def normal_form(map: AffineMap, operands: Sequence[SSAValue]) -> Applied | None:
    """A simpler map and operands that give the same values, or None if there are none."""
    given = Applied.of(map, operands)
    simpler = _tidied(_composed(given))
    return None if simpler == given else simpler
