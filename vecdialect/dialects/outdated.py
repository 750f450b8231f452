"""Vector ops that MLIR has dropped, but that people still have on disk. They are read as today's ops."""

from xdsl.ir import Attribute, Operation, SSAValue

from vecdialect.definition.conformance import check_fields
from vecdialect.definition.constraints import VECTOR, TypeConstraint
from vecdialect.definition.fields import Like, operand, optional_operand, result
from vecdialect.definition.op import Op, ValueLike
from vecdialect.dialects.arith import IndexCastOp
from vecdialect.ir.types import INDEX, element_of, is_index, is_signless, rank_of
from vecdialect.ops.broadcast import BroadcastOp
from vecdialect.ops.extract import ExtractOp
from vecdialect.ops.insert import InsertOp
from vecdialect.text.syntax import OutdatedOp

_POSITION = TypeConstraint[Attribute]("signless integer or index", lambda t: is_index(t) or is_signless(t))


class SplatOp(Op, OutdatedOp):
    name = "vector.splat"
    format = "$input attr-dict : type($result)"

    input = operand(like=Like("result", element_of))
    result = result(VECTOR)

    def replacement(self) -> list[Operation]:
        check_fields(self, self.layout)
        return [BroadcastOp(self.input, self.result.type)]


def _as_index(position: SSAValue | None) -> tuple[list[Operation], list[ValueLike]]:
    """The ops that make an index of `position`, and the position that results."""
    if position is None or is_index(position.type):
        return [], [] if position is None else [position]
    cast = IndexCastOp(position, INDEX)
    return [cast], [cast]


class ExtractElementOp(Op, OutdatedOp):
    name = "vector.extractelement"
    format = "$vector[(?$position : type($position)?)] attr-dict : type($vector)"

    vector = operand(VECTOR)
    position = optional_operand(_POSITION)
    result = result(like=Like("vector", element_of))

    def replacement(self) -> list[Operation]:
        check_fields(self, self.layout)
        _require_one_lane(self, self.vector, self.position)
        casts, position = _as_index(self.position)
        return [*casts, ExtractOp(self.vector, position)]


class InsertElementOp(Op, OutdatedOp):
    name = "vector.insertelement"
    format = "$source, $dest[(?$position : type($position)?)] attr-dict : type($dest)"

    source = operand(like=Like("dest", element_of))
    dest = operand(VECTOR)
    position = optional_operand(_POSITION)
    result = result(VECTOR, like="dest")

    def replacement(self) -> list[Operation]:
        check_fields(self, self.layout)
        _require_one_lane(self, self.dest, self.position)
        casts, position = _as_index(self.position)
        return [*casts, InsertOp(self.source, self.dest, position)]


def _require_one_lane(op: Op, vector: SSAValue, position: SSAValue | None) -> None:
    if rank_of(vector.type) != (position is not None):
        raise op.error("expected a 1-D vector and a position, or a 0-D vector and none")
