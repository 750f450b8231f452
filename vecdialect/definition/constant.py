"""The base class of ops that stand for an attribute."""

from collections.abc import Sequence

from xdsl.ir import Attribute, Operation
from xdsl.irdl import traits_def
from xdsl.traits import ConstantLike, HasFolder, Pure

from vecdialect.definition.op import Op


class _FoldsToItsValue(HasFolder):
    @classmethod
    def fold(cls, op: Operation) -> Sequence[Attribute]:
        return (op.properties["value"],)


class Constant(Op):
    """Its one result is its `value` property, which xDSL's `ConstantLike.get_constant_value` finds."""

    traits = traits_def(Pure(), ConstantLike(), _FoldsToItsValue())
