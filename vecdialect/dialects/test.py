"""The constant of MLIR's test dialect, which tests use for a value that no fold can see into."""

from xdsl.ir import Attribute
from xdsl.irdl import traits_def
from xdsl.traits import Pure

from vecdialect.definition.fields import prop, result
from vecdialect.definition.op import Op
from vecdialect.definition.properties import PropertyKind


class ConstantOp(Op):
    name = "test.constant"
    traits = traits_def(Pure())

    value = prop(PropertyKind[Attribute]("any attribute", lambda _: True))
    res = result()
