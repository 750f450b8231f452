"""Products of matrices and vectors: `output += lhs * rhs`, summed over the loops that the output lacks."""

from collections.abc import Collection
from functools import cache
from typing import ClassVar

from xdsl.dialects.builtin import AffineMapAttr, ArrayAttr
from xdsl.dialects.linalg import ops as stock
from xdsl.ir import SSAValue
from xdsl.irdl import traits_def

from vecdialect.definition import fields
from vecdialect.definition.op import ValueLike
from vecdialect.definition.state import State
from vecdialect.definition.traits import Tuned
from vecdialect.dialects.linalg.generic import MAPS
from vecdialect.dialects.linalg.named import TYPE_FN, NamedStructured
from vecdialect.dialects.linalg.scalars import ScalarBody
from vecdialect.dialects.linalg.structured import STRUCTURED_TRAITS, Axes, maps_of
from vecdialect.text.printer import Printer
from vecdialect.text.reader import Reader


@cache
def _maps_of_einsum(einsum: str, loops: str) -> ArrayAttr[AffineMapAttr]:
    operands = einsum.replace("->", ",").split(",")
    return maps_of([[loops.index(letter) for letter in letters] for letters in operands], len(loops))


# Loops may run around the tiles of these, and they gain from LLVM's optimiser.
_WITH_OUTER_LOOPS = traits_def(*STRUCTURED_TRAITS)


class Product(NamedStructured):
    traits = traits_def(*STRUCTURED_TRAITS, Tuned())
    input_count = 2
    einsum: ClassVar[str]
    """The default maps, in NumPy's notation."""
    loops: ClassVar[str]
    """The letters of `einsum`, in the order of the loops."""

    def __init__(self, lhs: ValueLike, rhs: ValueLike, output: ValueLike, axes: Axes | None = None) -> None:
        """Only ops that have `indexing_maps` take `axes`."""
        maps = (
            {} if axes is None else {"indexing_maps": maps_of(axes, 1 + max(max(a, default=0) for a in axes))}
        )
        super().__init__([lhs, rhs], output, **maps)
        self.normalize()

    @property
    def lhs(self) -> SSAValue:
        return self.inputs[0]

    @property
    def rhs(self) -> SSAValue:
        return self.inputs[1]

    @staticmethod
    def compute(body: ScalarBody) -> SSAValue:
        lhs, rhs, acc = body.arguments
        return body.multiply_add(body.cast(lhs), body.cast(rhs), acc)

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        return _maps_of_einsum(self.einsum, self.loops)


class MappedProduct(Product):
    """A product whose maps may transpose or broadcast its operands."""

    indexing_maps = fields.prop(MAPS)
    cast = fields.optional_prop(TYPE_FN)

    def default_maps(self) -> ArrayAttr[AffineMapAttr] | None:
        return super().get_indexing_maps()

    def get_indexing_maps(self) -> ArrayAttr[AffineMapAttr]:
        return self.indexing_maps

    def normalize(self) -> None:
        super().normalize()
        if (default := self.default_maps()) is not None:
            self.properties.setdefault("indexing_maps", default)

    @classmethod
    def read_syntax(cls, reader: Reader, state: State) -> None:
        if reader.accept_keyword("indexing_maps"):
            reader.expect("=")
            state.properties["indexing_maps"] = reader.attribute()
        super().read_syntax(reader, state)

    def write(self, printer: Printer, shown: Collection[str] = ()) -> str:
        maps = self.indexing_maps
        listed = "" if maps == self.default_maps() else f" indexing_maps = {printer.attribute(maps)}"
        return listed + super().write(printer, ["indexing_maps"])

    def check(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("Indexing_map attribute must have 3 affine maps.")
        axes, default = self.axes, self.default_maps()
        if axes is None or any(len(set(dims)) != len(dims) for dims in axes):
            raise self.error("provided affine_map is not a projected permutation")
        for given, usual in zip(self.maps, default or ()):
            if given.num_dims != usual.data.num_dims or not set(given.results) <= set(usual.data.results):
                raise self.error("Unexpected dim expression in map result.")
        super().check()


class MatmulOp(MappedProduct, stock.MatmulOp):
    name = "linalg.matmul"
    einsum, loops = "mk,kn->mn", "mnk"


class BatchMatmulOp(MappedProduct):
    name = "linalg.batch_matmul"
    einsum, loops = "bmk,bkn->bmn", "bmnk"


class BatchReduceMatmulOp(MappedProduct):
    name = "linalg.batch_reduce_matmul"
    einsum, loops = "bmk,bkn->mn", "bmnk"


class ContractOp(MappedProduct):
    name = "linalg.contract"
    traits = _WITH_OUTER_LOOPS

    def default_maps(self) -> None:
        return None


class MatvecOp(Product):
    name = "linalg.matvec"
    einsum, loops = "mk,k->m", "mk"


class VecmatOp(Product):
    name = "linalg.vecmat"
    einsum, loops = "k,kn->n", "nk"


class DotOp(Product):
    name = "linalg.dot"
    einsum, loops = "k,k->", "k"


class BatchMatvecOp(Product):
    name = "linalg.batch_matvec"
    einsum, loops = "bmk,bk->bm", "bmk"


class BatchVecmatOp(Product):
    name = "linalg.batch_vecmat"
    einsum, loops = "bk,bkn->bn", "bnk"


class Mmt4DOp(Product):
    name = "linalg.mmt4d"
    traits = _WITH_OUTER_LOOPS
    einsum, loops = "MKmk,NKnk->MNmn", "MNKmnk"
