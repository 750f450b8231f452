"""Random chains of casts, slices and reshapes show the same elements after canonicalization."""

import math
import random

import numpy as np
import pytest
from xdsl.dialects.builtin import MemRefType, TensorType, i32

import vecdialect
from vecdialect.definition.slicing import Box
from vecdialect.dialects import arith, func, memref, tensor
from vecdialect.dialects.memref.reshapes import collapsed_type
from vecdialect.dialects.memref.slices import subview_type
from vecdialect.ir.constants import int_attr
from vecdialect.ir.layouts import strided_layout, strides_and_offset
from vecdialect.ir.types import DYNAMIC, INDEX, shape_of

SHAPE = (4, 1, 6)


class Chain:
    """Builds ops on `value`, and does the same to `array`."""

    def __init__(self, seed, kind):
        self.rng, self.kind = random.Random(seed), kind
        self.dialect = memref if kind is MemRefType else tensor
        self.module = vecdialect.parse(f"func.func @f(%a: {kind(i32, SHAPE)}, %zero: index) {{ return }}")
        self.function = self.module.body.block.first_op
        self.block = self.function.body.block
        self.block.erase_op(self.block.last_op)
        self.value, self.zero = self.block.args
        self.array = np.arange(24, dtype=np.int32).reshape(SHAPE)

    def add(self, op):
        self.block.add_op(op)
        return op.results[0]

    def constant(self, number):
        return self.add(arith.ConstantOp(int_attr(number, INDEX)))

    def index(self, number):
        """`number` as a literal, a constant, or a sum that is only known at run time."""
        how = self.rng.randrange(4)
        if how < 2:
            return number
        return self.constant(number) if how == 2 else self.add(arith.AddiOp(self.zero, self.constant(number)))

    def blurred(self, numbers):
        return [self.rng.choice([number, DYNAMIC]) for number in numbers]

    def cast(self):
        layout = strides_and_offset(self.value.type)
        rest = [strided_layout(self.blurred(layout[0]), *self.blurred(layout[1:]))] if layout else []
        self.value = self.add(
            self.dialect.CastOp(self.value, self.kind(i32, self.blurred(self.array.shape), *rest))
        )

    def box(self):
        rng, spans = self.rng, []
        for size in self.array.shape:
            spans.append(
                range(size) if rng.random() < 0.5 else range(rng.randrange(size), size, rng.randint(1, 2))
            )
        lists = zip(*((span.start, len(span), span.step) for span in spans))
        return Box(*([self.index(n) for n in listed] for listed in lists)), np.ix_(*spans)

    def slice(self):
        box, places = self.box()
        sizes = box.static()[1]
        kept = [dim for dim, size in enumerate(sizes) if size != 1 or self.rng.random() < 0.5] or [0]
        if self.dialect is memref:
            op = memref.SubviewOp(self.value, *box, subview_type(self.value.type, box, kept))
        else:
            op = tensor.ExtractSliceOp(self.value, *box, TensorType(i32, [sizes[dim] for dim in kept]))
        part = self.array[places]
        self.value, self.array = self.add(op), part.reshape([part.shape[dim] for dim in kept])

    def write_slice(self):
        if self.dialect is tensor:
            whole, array, (box, places) = self.value, self.array.copy(), self.box()
            part = self.add(tensor.ExtractSliceOp(whole, *box))
            if self.rng.random() < 0.7:
                part, array[places] = self.add(arith.AddiOp(part, part)), 2 * array[places]
            self.value, self.array = self.add(tensor.InsertSliceOp(part, whole, *box)), array

    def collapse(self):
        shape = self.array.shape
        at = self.rng.randrange(len(shape))
        groups = [[dim] for dim in range(at)] + [list(range(at, len(shape)))]
        # Only a type without unknown numbers proves that a memref's group has no gaps.
        if self.dialect is tensor or (
            "?" not in str(self.value.type) and collapsed_type(self.value.type, groups)
        ):
            self.value = self.add(self.dialect.CollapseShapeOp(self.value, groups))
            self.array = self.array.reshape(*shape[:at], math.prod(shape[at:]))

    def expand(self):
        *outer, last = self.array.shape
        inner = self.rng.choice([n for n in range(1, last + 1) if last % n == 0])
        shape, static = [*outer, last // inner, inner], shape_of(self.value.type)
        sizes = [self.constant(size) if known == DYNAMIC else size for size, known in zip(shape, static)]
        groups = [[dim] for dim in range(len(outer))] + [[len(outer), len(outer) + 1]]
        self.value = self.add(self.dialect.ExpandShapeOp(self.value, groups, [*sizes, inner]))
        self.array = self.array.reshape(shape)

    def finish(self):
        """Return the sizes and some elements, and give their values."""
        results = [self.add(self.dialect.DimOp(self.value, self.constant(d))) for d in range(self.array.ndim)]
        places = [[self.rng.randrange(size) for size in self.array.shape] for _ in range(4)]
        read = memref.LoadOp if self.dialect is memref else tensor.ExtractOp
        results += [self.add(read(self.value, list(map(self.constant, place)))) for place in places]
        self.block.add_op(func.ReturnOp(*results))
        self.function.update_function_type()
        return [*self.array.shape, *(self.array[tuple(place)] for place in places)]


@pytest.mark.parametrize("kind", [MemRefType, TensorType])
def test_chains_keep_their_elements(kind, seeds=range(60)):
    for seed in seeds:
        chain = Chain(seed, kind)
        start = chain.array
        for _ in range(6):
            chain.rng.choice([chain.cast, chain.slice, chain.write_slice, chain.collapse, chain.expand])()
        wanted, text = chain.finish(), vecdialect.to_text(chain.module)
        module = vecdialect.parse(text)
        vecdialect.canonicalize(module)
        verified = vecdialect.parse(vecdialect.to_text(module))
        assert list(vecdialect.interpret(verified, "f", start, 0)) == wanted, text
