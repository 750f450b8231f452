"""`check_rule` refutes wrong rules, and passes right ones, with no IR written by hand."""

import re
from pathlib import Path

import pytest

from vecdialect import check_rule, rule
from vecdialect.dialects.arith import AddiOp, DivSIOp, MuliOp
from vecdialect.dialects.linalg.generic import GenericOp
from vecdialect.ir.constants import ints
from vecdialect.ir.types import is_integer, is_scalable
from vecdialect.ops import (
    BroadcastOp,
    ConstantMaskOp,
    CreateMaskOp,
    ExtractStridedSliceOp,
    ReductionOp,
    ShapeCastOp,
    TransferReadOp,
    TransferWriteOp,
    TransposeOp,
)
from vecdialect.rewriting import integer_of, shape_of
from vecdialect.rules.canonical import all_rules


@rule
def square_transpose(op: TransposeOp):
    return op.vector if op.vector.type == op.result.type else None


@rule
def full_mask(op: CreateMaskOp):
    """Right for fixed shapes."""
    shape, bounds = shape_of(op.result.type), [integer_of(bound) for bound in op.operands]
    if shape and None not in bounds and all(bound >= size for bound, size in zip(bounds, shape)):
        return ConstantMaskOp(shape, op.result.type)


def read_of_write(ignored):
    """Right but for the one thing that it ignores."""

    @rule
    def forward(op: TransferReadOp, source: TransferWriteOp):
        conditions = {
            "mask": op.mask is None and source.mask is None and source.masking_op is None,
            "permutation": op.axes == source.axes,
            "bounds": all(op.inside),
        }
        same = op.result.type == source.vector.type and tuple(op.indices) == tuple(source.indices)
        if same and all(holds for name, holds in conditions.items() if name != ignored):
            return source.vector

    return forward


@rule
def slice_of_slice(op: ExtractStridedSliceOp, source: ExtractStridedSliceOp):
    """Right if both lists of offsets are as long."""
    offsets = [outer + inner for outer, inner in zip(ints(op.offsets), ints(source.offsets))]
    start = offsets + [0] * (len(op.start) - len(offsets))
    return ExtractStridedSliceOp(source.source, start, shape_of(op.result.type))


@rule
def reduction_with_accumulator(op: ReductionOp):
    if op.acc is not None and is_integer(op.result.type):
        return AddiOp(ReductionOp(op.kind.data, op.vector), op.acc)


@rule
def constant_bound(op: CreateMaskOp):
    """Right for bounds that are not negative."""
    shape, bound = shape_of(op.result.type), integer_of(op.operands[0])
    if len(shape) == 1 and not is_scalable(op.result.type) and bound is not None:
        return ConstantMaskOp([min(bound % (1 << 64), shape[0])], op.result.type)


@rule
def quotient_of_product(op: DivSIOp, lhs: MuliOp):
    """Right if the product does not wrap."""
    return lhs.lhs if lhs.rhs is op.rhs else None


MISTAKES = {
    "Equal types are taken for equal lane order": [square_transpose],
    "A scalable `[4]` is taken for `4`": [full_mask],
    "A transfer's mask, permutation or out-of-bounds lanes are ignored": [
        read_of_write(ignored) for ignored in ("mask", "permutation", "bounds")
    ],
    "An offset list is shorter than the rank": [slice_of_slice],
    "The combining kind is taken to be `add`": [reduction_with_accumulator],
    "Index arithmetic wraps, or starts below zero": [quotient_of_product, constant_bound],
}


def test_each_mistake_in_the_docs_has_a_wrong_rule_here():
    table = (
        (Path(__file__).parents[4] / "docs/add-a-rule.md").read_text().partition("| Mistake | Remedy |")[2]
    )
    assert re.findall(r"(?m)^\| (.*?) \|", table.partition("\n\n")[0]) == list(MISTAKES)


@pytest.mark.parametrize("wrong", [r for rules in MISTAKES.values() for r in rules], ids=lambda r: r.name)
def test_a_wrong_rule_is_refuted(wrong):
    with pytest.raises(AssertionError, match=f"rule '{wrong.name}' changes the"):
        check_rule(wrong)


def test_the_rule_is_right_once_it_ignores_nothing():
    assert check_rule(read_of_write(None), firings=30).inconclusive == 0


@pytest.mark.parametrize(
    "name", ["from_elements_all_equal", "select_twice", "access_of_cast", "if_of_negation"]
)
def test_our_own_rules_pass(name):
    found = check_rule(next(r for r in all_rules() if r.name == name), firings=20)
    assert found.proved + found.tested >= 20


def test_a_rule_that_never_fires_fails():
    @rule
    def idle(op: ShapeCastOp):
        return None

    @rule
    def unreached(op: GenericOp):
        return None

    with pytest.raises(AssertionError, match=r"'idle' was tried on \d+ programs, and it never fired"):
        check_rule(idle, programs=50)
    with pytest.raises(AssertionError, match="no random program has a GenericOp"):
        check_rule(unreached)


def test_zero_d_vectors_are_tried_and_an_exception_comes_with_its_program():
    @rule
    def first_size(op: BroadcastOp):
        return None if shape_of(op.result.type)[0] else op.source

    with pytest.raises(AssertionError, match=r"(?s)raises IndexError.*to vector<[a-z]\w+>"):
        check_rule(first_size)
