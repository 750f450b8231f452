"""The commonest folds, on one integer lane, without NumPy.

Nearly every program folds some index arithmetic, and importing NumPy would add half to a short run.
The table of meanings has the last word: a test holds these against it, and so does `--verify-rewrites`.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from xdsl.dialects.builtin import IntegerAttr
from xdsl.ir import Attribute, Operation

from vecdialect.ir.constants import DenseConstant, bits_of, int_attr
from vecdialect.ir.types import element_of

_ON_SIGNED: dict[str, Callable[..., int]] = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.andi": int.__and__,
    "arith.ori": int.__or__,
    "arith.xori": int.__xor__,
    "arith.minsi": min,
    "arith.maxsi": max,
    **dict.fromkeys(["arith.extsi", "arith.trunci", "arith.index_cast"], int),
}
_ON_POSITIVE: dict[str, Callable[..., int]] = {
    **dict.fromkeys(["arith.divsi", "arith.divui", "arith.floordivsi"], int.__floordiv__),
    **dict.fromkeys(["arith.remsi", "arith.remui"], operator.mod),
    **dict.fromkeys(["arith.ceildivsi", "arith.ceildivui"], lambda a, b: -(-a // b)),  # pyright: ignore
}


def _number(op: Any, lanes: Sequence[IntegerAttr]) -> int | None:
    numbers = [lane.value.data for lane in lanes]
    if op.name in _ON_SIGNED:
        return _ON_SIGNED[op.name](*numbers)
    if op.name in _ON_POSITIVE and numbers[0] >= 0 and numbers[1] > 0:
        return _ON_POSITIVE[op.name](*numbers)
    if op.name == "arith.cmpi":
        return getattr(operator, op.relation[-2:])(
            *(map(bits_of, lanes) if op.relation[0] == "u" else numbers)
        )
    return None


def fold_integers(op: Operation, lanes: Sequence[Any]) -> Attribute | None:
    """What `op` gives for operands whose every lane is in `lanes`, if there is a shortcut to it."""
    if any(type(lane) is not IntegerAttr for lane in lanes) or "isExact" in op.properties:
        return None
    if (number := _number(op, lanes)) is None:
        return None
    result = op.results[0].type
    lane = int_attr(number, element_of(result))
    return lane if element_of(result) is result else DenseConstant.splat(result, lane)
