"""A function on tensors is compared with its bufferized form."""

import pytest

from vecdialect import check_equivalent

T, V = "tensor<4xi32>", "vector<4xi32>"
DENSE, STRIDED = "memref<4xi32>", "memref<4xi32, strided<[?], offset: ?>>"


def adding(type, ending, result=None, attributes=""):
    return f"""func.func @f(%a: {type}, %b: {type} {attributes}) -> {result or type} {{
      %z = arith.constant 0 : index
      %p = arith.constant 0 : i32
      %x = vector.transfer_read %a[%z], %p : {type}, {V}
      %y = vector.transfer_read %b[%z], %p : {type}, {V}
      %s = arith.addi %x, %y : {V}
      {ending}
    }}"""


def on_tensors(attributes=""):
    return adding(T, f"%r = vector.transfer_write %s, %b[%z] : {V}, {T}\nreturn %r : {T}", None, attributes)


def in_place(type=DENSE, returned="%b", then=""):
    return adding(type, f"vector.transfer_write %s, %b[%z] : {V}, {type}\n{then}\nreturn {returned} : {type}")


@pytest.mark.parametrize("type", [DENSE, STRIDED])
def test_an_argument_may_be_overwritten_and_so_overlaps_no_other(type):
    report = check_equivalent(on_tensors(), in_place(type))
    assert report, report
    assert "assuming no-alias" in str(report)


def test_the_contents_of_a_result_count():
    assert "result 0 differs" in str(check_equivalent(on_tensors(), in_place(returned="%a")))


def test_an_argument_that_is_not_writable_must_keep_its_contents():
    before = on_tensors("{bufferization.writable = false}")
    fresh = f"%m = memref.alloc() : {DENSE}\nvector.store %s, %m[%z] : {DENSE}, {V}\nreturn %m : {DENSE}"
    assert check_equivalent(before, adding(DENSE, fresh))
    assert "the memory of %arg1 differs" in str(check_equivalent(before, in_place()))


def test_an_argument_stays_the_callers_to_free():
    assert check_equivalent(on_tensors(), in_place(then=f"memref.dealloc %a : {DENSE}")).status == 1


def test_every_layout_of_the_type_is_tried():
    dense = f"%m = memref.reinterpret_cast %b to offset: [0], sizes: [4], strides: [1] : {STRIDED} to {DENSE}"
    ending = f"vector.transfer_write %s, %b[%z] : {V}, {STRIDED}\n{dense}\nreturn %m : {DENSE}"
    assert check_equivalent(on_tensors(), adding(STRIDED, ending, DENSE)).status == 1


def test_a_memref_of_another_shape_is_no_buffer_of_the_tensor():
    assert "its type has changed" in str(check_equivalent(on_tensors(), in_place("memref<?xi32>")))
