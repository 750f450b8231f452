from collections.abc import Sequence

from xdsl.dialects.builtin import VectorType
from xdsl.ir import Attribute

from vecdialect.definition.constraints import VECTOR
from vecdialect.definition.fields import operand, prop, result
from vecdialect.definition.op import Op, ValueLike, value_of
from vecdialect.definition.properties import I64_ARRAY, I64_LIST
from vecdialect.ir.constants import i64_array, ints
from vecdialect.ir.types import dims_of, element_of, vector_of
from vecdialect.ops.common import PURE, require_same_element


def transposed_type(source: Attribute, perm: Sequence[int]) -> VectorType:
    return vector_of(element_of(source), [dims_of(source)[axis] for axis in perm])


class TransposeOp(Op):
    """Dimension `i` of the result is dimension `permutation[i]` of the operand."""

    name = "vector.transpose"
    format = "$vector, $permutation attr-dict : type($vector) to type($result)"
    traits = PURE

    vector = operand(VECTOR)
    permutation = prop(I64_ARRAY)
    result = result(VECTOR)

    def __init__(self, vector: ValueLike, perm: Sequence[int]) -> None:
        type = transposed_type(value_of(vector).type, perm)
        super().__init__(vector=vector, permutation=i64_array(perm), result=type)

    @property
    def perm(self) -> tuple[int, ...]:
        return ints(self.permutation)

    def normalize(self) -> None:
        if "permutation" not in self.properties:  # it was `transp` until 2023
            old = self.properties.pop("transp", None) or self.attributes.pop("transp", None)
            if old is not None and I64_LIST.holds(old):
                self.properties["permutation"] = i64_array(ints(old))

    def check(self) -> None:
        require_same_element(self, self.vector, self.result, "operand and result")
        source, target = dims_of(self.vector.type), dims_of(self.result.type)
        if len(source) != len(target):
            raise self.error(f"vector result rank mismatch: {len(target)}")
        if len(self.perm) != len(source):
            raise self.error(f"transposition length mismatch: {len(self.perm)}")
        for index, axis in enumerate(self.perm):
            if not 0 <= axis < len(source):
                raise self.error(f"transposition index out of range: {axis}")
            if axis in self.perm[:index]:
                raise self.error(f"duplicate position index: {axis}")
            if target[index] != source[axis]:
                raise self.error(f"dimension size mismatch at: {axis}")
