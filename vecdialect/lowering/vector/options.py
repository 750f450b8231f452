"""What a lowering rule may be told. A rule that wants to know takes the keyword `options`."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Literal

from xdsl.ir import Attribute, Operation

from vecdialect import ops
from vecdialect.ir.internals import operands_of, type_of
from vecdialect.ir.types import (
    bit_width,
    element_of,
    is_scalable,
    is_vector,
    lane_count,
    per_attribute,
    row_length,
    scalable_of,
    shape_of,
)
from vecdialect.lowering.legality import is_number
from vecdialect.rewriting.rule import Rewritten, Rule

_MAX_PIECES = 256

ContractStrategy = Literal["auto", "outerproduct", "dot"]
ReductionStrategy = Literal["auto", "inner-parallel", "inner-reduction"]


def vector_types(op: Operation) -> list[Attribute]:
    return [type for type in map(type_of, operands_of(op) + op.results) if is_vector(type)]


@per_attribute
def has_rows(type: Attribute) -> bool:
    """Whether the number of its rows is known: no dimension but the last is scalable."""
    return not any(scalable_of(type)[:-1])


def is_made_of_rows(op: Operation) -> bool:
    return all(map(has_rows, vector_types(op)))


@dataclass(frozen=True)
class Options:
    admits: Callable[[Operation], bool] = is_made_of_rows
    """Other ops stay as they are."""
    register_bits: int | None = None
    """Rows are cut into pieces of at most this size. With None they stay whole."""
    in_order: bool = False
    """Whether floats are combined in the interpreter's order, even where an op allows any."""
    has_fma: bool = True
    dot_products: tuple[str, ...] = ()
    """As `Target` has them."""
    contract: ContractStrategy = "auto"
    multi_reduction: ReductionStrategy = "auto"
    max_unrolled_steps: int = 1024
    """A contraction of more vector multiplications than this becomes loops."""
    transfer_rank: int = 1
    """Transfers are taken down to this rank."""
    tile: tuple[int, ...] = ()
    """The trailing sizes of what `unroll.op_to_tiles` makes. If empty, one register."""

    def lanes(self, type: Attribute, least_bits: int = 8) -> int:
        """The length of the pieces of a row. A scalable one is left to the target's own registers."""
        length, element = row_length(type), element_of(type)
        if self.register_bits is None or is_scalable(type):
            return length
        bits = max(bit_width(element), least_bits) if is_number(element) else 64
        return min(length, 1 << max(self.register_bits // bits, 1).bit_length() - 1)

    def fits(self, type: Attribute) -> bool:
        """Whether `type` is a single piece, or no vector at all."""
        return not is_vector(type) or (len(scalable_of(type)) <= 1 and self.lanes(type) == row_length(type))

    def needs_loop(self, type: Attribute) -> bool:
        """Whether `type` is a vector of too many pieces for straight-line code."""
        if lane_count(type) <= _MAX_PIECES or not is_vector(type):
            return False
        return math.prod(shape_of(type)[:-1]) * math.ceil(row_length(type) / self.lanes(type)) > _MAX_PIECES

    def has_large_vector(self, op: Operation) -> bool:
        return any(map(self.needs_loop, vector_types(op)))

    def may_be_small(self, type: Attribute) -> bool:
        """Whether a vector of as many lanes, in another shape or element type, could do without a loop."""
        return self.register_bits is None or lane_count(type) <= _MAX_PIECES * self.register_bits // 8

    def given_to(self, rules: Iterable[Rule]) -> list[Rule]:
        return [replace(rule, function=self._bound(rule.function)) for rule in rules]

    def _bound(self, function: Callable[..., Rewritten]) -> Callable[..., Rewritten]:
        code, admits = function.__code__, self.admits
        keywords = {"options": self} if code.co_kwonlyargcount else {}

        @wraps(function)
        def bound(op: Operation, *producers: Operation | None) -> Rewritten:
            subject = (op.masked or op) if isinstance(op, ops.MaskOp) else op
            return function(op, *producers, **keywords) if admits(subject) else None

        return bound
