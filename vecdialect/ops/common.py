"""What the verifiers of several families share."""

from xdsl.ir import Attribute, SSAValue
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.op import Op
from vecdialect.ir.internals import type_of
from vecdialect.ir.types import element_of
from vecdialect.text.attribute_printer import printed

POISON_INDEX = -1
"""A position, or an entry of a shuffle mask, that selects poison."""

PURE = traits_def(Pure())


def require_same_element(op: Op, first: SSAValue, second: SSAValue, which: str) -> None:
    one, other = element_of(type_of(first)), element_of(type_of(second))
    if one is not other and one != other:
        raise op.error(f"failed to verify that {which} have same element type")


def require_inferred(op: Op, inferred: Attribute) -> None:
    (actual,) = map(type_of, op.results)
    if actual is not inferred and actual != inferred:
        raise op.error(
            f"inferred type(s) '{printed(inferred)}' are incompatible with "
            f"return type(s) of operation '{printed(actual)}'"
        )
