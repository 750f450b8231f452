"""Simplifying and composing affine maps keeps their values, and comes to an end."""

import itertools

from hypothesis import given
from hypothesis import strategies as st
from xdsl.ir.affine import AffineBinaryOpExpr, AffineConstantExpr, AffineDimExpr, AffineSymExpr

import vecdialect
from vecdialect.ir.affine import Kind, evaluate
from vecdialect.ir.affine_sums import simplified
from vecdialect.text.affine_printer import printed_affine_expr


def constants(low, high):
    return st.builds(AffineConstantExpr, st.integers(low, high))


def grown(smaller):
    divisions = st.sampled_from([Kind.FloorDiv, Kind.CeilDiv, Kind.Mod])
    return (
        st.builds(AffineBinaryOpExpr, st.just(Kind.Add), smaller, smaller)
        | st.builds(
            AffineBinaryOpExpr, st.just(Kind.Mul), smaller, constants(-8, 8) | st.just(AffineSymExpr(0))
        )
        | st.builds(AffineBinaryOpExpr, divisions, smaller, constants(1, 8))
    )


INPUTS = st.sampled_from([AffineDimExpr(0), AffineDimExpr(1), AffineSymExpr(0)])
EXPRESSIONS = st.recursive(INPUTS | constants(-9, 9), grown, max_leaves=8)
POINTS = list(itertools.product((-7, 0, 5, 12), (-3, 2, 9), (-2, 3)))


@given(EXPRESSIONS)
def test_simplifying_keeps_the_value(expr):
    simpler = simplified(expr)
    assert simplified(simpler) == simpler
    assert [evaluate(simpler, p, p[2:]) for p in POINTS] == [evaluate(expr, p, p[2:]) for p in POINTS]


def chain(expressions):
    lines = ["func.func @f(%v0: index, %j: index, %s: index) -> index {"]
    for link, expr in enumerate(expressions):
        map = f"affine_map<(d0, d1)[s0] -> ({expr})>"
        lines.append(f"%v{link + 1} = affine.apply {map}(%v{link}, %j)[%s]")
    return vecdialect.parse("\n".join([*lines, f"return %v{len(expressions)} : index }}"]))


@given(st.lists(EXPRESSIONS, min_size=2, max_size=3))
def test_composing_keeps_the_value(expressions):
    module = chain([printed_affine_expr(expr, ["d0", "d1"], ["s0"]) for expr in expressions])
    vecdialect.canonicalize(module)
    for point in POINTS[::5]:
        value = point[0]
        for expr in expressions:
            value = evaluate(expr, (value, point[1]), point[2:])
        assert vecdialect.interpret(module, "f", *point) == value


def test_a_chain_that_doubles_is_composed_only_in_part():
    module = chain(["d0 floordiv 3 + d0 ceildiv 5"] * 60)
    vecdialect.canonicalize(module)
    assert len(vecdialect.to_text(module)) < 50_000
