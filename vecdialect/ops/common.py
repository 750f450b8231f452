"""What the verifiers of several families share."""

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.op import Op
from vecdialect.ir.types import element_of
from vecdialect.text.attribute_printer import printed

POISON_INDEX = -1
"""A position, or an entry of a shuffle mask, that selects poison."""

PURE = traits_def(Pure())


def require_same_element(op: Op, first: SSAValue, second: SSAValue, which: str) -> None:
    if element_of(first.type) != element_of(second.type):
        raise op.error(f"failed to verify that {which} have same element type")


def require_inferred(op: Op, inferred: Attribute) -> None:
    (actual,) = op.result_types
    if actual != inferred:
        raise op.error(
            f"inferred type(s) '{printed(inferred)}' are incompatible with "
            f"return type(s) of operation '{printed(actual)}'"
        )
