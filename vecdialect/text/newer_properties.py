"""Properties in the generic form that an op's class lacks, as those from a later release of MLIR.

A hint becomes a plain attribute, which every release reads. Any other may change what the op does, as the
rounding mode of `arith.addf` does in LLVM 24. Such an op is kept as if it were of an unknown dialect.
"""

from collections.abc import Set as AbstractSet

from xdsl.dialects.builtin import StringAttr, UnregisteredOp, i64
from xdsl.ir import Operation

from vecdialect.ir.constants import FALSE, int_attr
from vecdialect.ir.internals import discard
from vecdialect.ir.structure import structure_of

_HINTS = ("alignment", "dlti", "invariant")
_DEFAULTS = {"invariant": FALSE, "tls_mode": int_attr(0, i64)}
_REDUNDANT = "operandSegmentSizes"


class NewerOp(UnregisteredOp):
    """It has the name of an op that we define, and is not to be taken for one."""


def with_newer_properties(op: Operation, keys: AbstractSet[str]) -> Operation:
    """`op`, or what takes its place. It has no regions or successors yet, and its class lacks `keys`."""
    for key in sorted(keys):
        if key == _REDUNDANT or op.properties[key] == _DEFAULTS.get(key):
            del op.properties[key]
        elif key in _HINTS:
            op.attributes[key] = op.properties.pop(key)
    structure = structure_of(type(op))
    # Other ops rely on what a symbol or a terminator is, so the verifier is left to refuse it.
    if keys.isdisjoint(op.properties) or structure.symbol or structure.terminator:
        return op
    newer = NewerOp.create(
        operands=op.operands,
        result_types=op.result_types,
        properties=op.properties,
        attributes=op.attributes | {"op_name__": StringAttr(op.name)},
    )
    discard(op)
    return newer
