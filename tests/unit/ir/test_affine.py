from hypothesis import assume, given
from hypothesis import strategies as st
from xdsl.ir.affine import AffineBinaryOpExpr, AffineConstantExpr, AffineDimExpr, AffineSymExpr

from vecdialect.ir import affine

DIMS = [AffineDimExpr(0), AffineDimExpr(1)]
SYMBOLS = [AffineSymExpr(0)]

leaves = st.sampled_from(DIMS + SYMBOLS) | st.builds(AffineConstantExpr, st.integers(-8, 8))
unsimplified = st.recursive(
    leaves,
    lambda inner: st.builds(AffineBinaryOpExpr, st.sampled_from(affine.Kind), inner, inner),
    max_leaves=8,
)


@given(unsimplified, st.tuples(st.integers(-50, 50), st.integers(-50, 50)), st.integers(1, 9))
def test_simplifying_keeps_the_value(expr, dims, symbol):
    try:
        expected = affine.evaluate(expr, dims, [symbol])
    except ZeroDivisionError:
        assume(False)
    assert affine.evaluate(affine.substitute(expr, DIMS, SYMBOLS), dims, [symbol]) == expected
    assert expected % (affine.known_divisor(expr) or 1) == 0


def test_divisions_round_down_and_up():
    d0 = DIMS[0]
    results = [affine.floordiv(d0, 4), affine.ceildiv(d0, 4), affine.mod(d0, 4)]
    assert [affine.evaluate(result, [-7]) for result in results] == [-2, -1, 1]


def test_constants_do_not_wrap():
    assert affine.evaluate(affine.mul(affine.mul(DIMS[0], 2**62), 4), [1]) == 2**64
    assert affine.constant_of(affine.add(2**63 - 1, 1)) is None
