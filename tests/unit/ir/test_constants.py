import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xdsl.context import Context
from xdsl.dialects import arith, builtin
from xdsl.dialects.builtin import (
    ArrayAttr,
    ComplexType,
    DenseArrayBase,
    DenseIntOrFPElementsAttr,
    FloatAttr,
    IndexType,
    IntegerAttr,
    IntegerType,
    Signedness,
    TensorType,
    VectorType,
    f32,
    i1,
    i8,
    i32,
    i64,
)

from vecdialect.ir.constants import (
    DenseConstant,
    bits_of,
    bool_list,
    exact,
    float_attr,
    i32_array,
    i64_array,
    i64_list,
    int_attr,
    ints,
    scalar_from_bits,
    splat_element,
)
from vecdialect.ir.diagnostics import Source
from vecdialect.ir.floats import FORMATS
from vecdialect.ir.types import bit_width
from vecdialect.text.attribute_printer import printed
from vecdialect.text.attribute_reader import AttributeReader

integer_types = st.builds(IntegerType, st.integers(1, 130), st.sampled_from(Signedness))
element_types = integer_types | st.sampled_from([IndexType(), i1, *(getattr(builtin, f) for f in FORMATS)])


def patterns_of(element):
    return st.integers(0, (1 << bit_width(element)) - 1)


def read(text):
    return AttributeReader(Context(), Source(text)).attribute()


@given(st.integers(), integer_types)
def test_integers_wrap_as_in_xdsl(value, type):
    assert int_attr(value, type) == IntegerAttr(value, type, truncate_bits=True)


def test_an_index_wraps_at_64_bits():
    assert int_attr(2**63, IndexType()).value.data == -(2**63)


@given(element_types, st.data())
def test_a_scalar_keeps_its_bits_through_text(element, data):
    bits = data.draw(patterns_of(element))
    assert bits_of(read(printed(scalar_from_bits(bits, element)))) == bits


@given(element_types, st.sampled_from([(), (3,), (2, 3), (3, 35)]), st.data())
def test_a_dense_constant_keeps_its_bits_through_text(element, shape, data):
    type = VectorType(element, shape)
    bits = (data.draw(st.lists(patterns_of(element), min_size=1, max_size=4)) * 105)[: type.element_count()]
    dense = DenseConstant.from_bits(type, bits)
    assert list(read(printed(dense)).bits()) == bits
    assert bits_of(dense.element(len(bits) - 1)) == bits[-1]
    assert dense.is_splat() == (len(set(bits)) == 1)
    assert str(dense) == printed(dense)


@pytest.mark.parametrize(
    ("element", "values"),
    [
        (i1, [-1, 0]),
        (IntegerType(4), [-8, 7]),
        (IntegerType(24), [-1, 5]),
        (IntegerType(7, Signedness.UNSIGNED), [127, 0]),
        (IndexType(), [-1, -1]),
        (f32, [0.0, -0.0]),
        (builtin.tf32, [1.5, -2.0]),
        (ComplexType(i8), [(1, -2), (3, 4)]),
    ],
)
def test_dense_constants_pass_for_xdsl_ones(element, values):
    stock = DenseIntOrFPElementsAttr.from_list(TensorType(element, [2]), values)
    ours = exact(stock)
    assert type(ours) is DenseConstant
    assert (ours.data, ours.get_values(), len(ours)) == (stock.data, stock.get_values(), 2)
    assert {stock: "found"}[ours] == "found"
    arith.ConstantOp(ours).verify()


def test_a_splat_is_never_expanded():
    one = float_attr(1.0, f32)
    dense = DenseConstant.splat(VectorType(f32, [2**40, 2**40]), one)
    assert dense and len(dense.raw) == 4
    assert splat_element(dense) == dense.element(2**70) == FloatAttr(1.0, f32)
    assert len({dense, copy.deepcopy(dense), pickle.loads(pickle.dumps(dense)), read(str(dense))}) == 1


def test_signed_zeros_are_not_a_splat():
    assert splat_element(DenseIntOrFPElementsAttr.from_list(VectorType(f32, [2]), [0.0, -0.0])) is None


def test_raw_bytes_must_fit_the_shape():
    with pytest.raises(ValueError, match="neither one element"):
        DenseConstant.from_raw(VectorType(i8, [3]), b"ab")


def test_lists_equal_those_of_xdsl():
    assert i64_array([1, -(2**63)]) == DenseArrayBase.from_list(i64, [1, -(2**63)])
    assert i32_array([-1]) == DenseArrayBase.from_list(i32, [-1])
    assert i64_list([-3]) == ArrayAttr([IntegerAttr(-3, i64)])
    assert bool_list([True, False]) == ArrayAttr([IntegerAttr(1, i1), IntegerAttr(0, i1)])
    assert ints(i32_array([4, -5])) == ints(i64_list([4, -5])) == (4, -5)
