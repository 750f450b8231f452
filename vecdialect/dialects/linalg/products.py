"""Products of matrices and vectors: `output += lhs * rhs`, summed over the loops that the output lacks."""

from xdsl.dialects.builtin import ComplexType
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from vecdialect.definition import fields
from vecdialect.definition.shaped import plain_error
from vecdialect.definition.traits import Tuned, UnorderedSum
from vecdialect.dialects.linalg.attributes import MAPS
from vecdialect.dialects.linalg.named import Casting, Properties, Summing
from vecdialect.dialects.linalg.structured import EFFECTS, Axes
from vecdialect.ir.types import element_of

_TUNED = traits_def(*EFFECTS, UnorderedSum(), Tuned())


class Product(Summing):
    @property
    def lhs(self) -> SSAValue:
        return self.inputs[0]

    @property
    def rhs(self) -> SSAValue:
        return self.inputs[1]

    @property
    def is_unsigned(self) -> bool:
        return self.casts_unsigned(self.properties)

    def check(self) -> None:
        super().check()
        elements = set(map(element_of, self.operand_types))
        if isinstance(element_of(self.output.type), ComplexType) and len(elements) > 1:
            raise plain_error(self, "expected add/mul op in the body")  # with no cast but arith's


class TunedProduct(Product):
    """The tiled kernel is all its code. Loops run around that of others, and gain from LLVM's optimiser."""

    traits = _TUNED


class MappedProduct(Product, Casting):
    """A product whose maps may transpose or broadcast its operands."""

    shown_first = ("indexing_maps",)

    indexing_maps = fields.prop(MAPS)

    def check(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("Indexing_map attribute must have 3 affine maps.")
        axes = self.axes
        if axes is None or any(len(set(dims)) != len(dims) for dims in axes):
            raise self.error("provided affine_map is not a projected permutation")
        if self.loops and any(map.num_dims != len(self.loops) for map in self.maps):
            raise self.error(f"expected each indexing_map to have {len(self.loops)} dim(s)")
        self.check_axes(axes)
        super().check()

    def check_axes(self, axes: Axes) -> None:
        raise NotImplementedError


class Contraction(MappedProduct):
    """It has no default maps."""

    def default_maps(self) -> None:
        return None

    def check_axes(self, axes: Axes) -> None:
        lhs, rhs, output = map(set, axes)
        if lone := (lhs ^ rhs) - output:
            raise plain_error(
                self,
                f"iteration space dim at index {min(lone)} is neither a contracting dim "
                "nor of parallel iteration type",
            )
        if not (lhs & rhs) - output:
            raise plain_error(self, "'indexing_maps' do not specify a contracting dimension")


class Matmul(MappedProduct):
    traits = _TUNED

    def check_axes(self, axes: Axes) -> None:
        batched = "b" in self.loops
        *inputs, output = ("".join(self.loops[loop] for loop in loops) for loops in axes)
        *usual_inputs, usual_output = self.einsum.replace("->", ",").split(",")
        for given, usual in zip(inputs, usual_inputs):
            if not set(given) <= set(usual):
                raise self.error("Unexpected dim expression in map result.")
            broadcasts = ("k", "bk", usual[1:]) if batched else ("k",)
            if len(given) < len(usual) and given not in broadcasts:
                raise self.error("Invalid broadcast requested.")
            if batched and len(given) == len(usual) and given[0] != "b":
                raise self.error("Invalid batch dimension expression.")
        if batched and output != usual_output:
            raise self.error("Invalid output map result dimension.")


class SignedMatmul(Matmul):
    """MLIR 22 gives it a body that extends the sign, whatever `cast` says."""

    @classmethod
    def casts_unsigned(cls, properties: Properties) -> bool:
        return False
