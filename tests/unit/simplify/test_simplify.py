"""--vector-simplify on random components: the same lanes, never more ops, and one op where one is enough."""

import random
from itertools import product
from math import prod

import pytest
from xdsl.dialects.builtin import ModuleOp, f32
from xdsl.ir import Block, Region

from vecdialect import canonicalize, check_equivalent, ops, parse, to_text
from vecdialect.analysis.provenance import Provenance, is_traceable
from vecdialect.dialects.arith import AddfOp
from vecdialect.dialects.func import FuncOp, ReturnOp
from vecdialect.dialects.ub import PoisonOp
from vecdialect.ir.types import dims_of, shape_of, vector_of
from vecdialect.passes.base import Environment
from vecdialect.passes.vector_simplify import VectorSimplifyPass
from vecdialect.rules.movement import delinearize


class Component:
    """Random data movement. With `unit`, every type ends in that scalable dimension."""

    def __init__(self, seed, sources, unit=()):
        self.rng, self.unit = random.Random(seed), unit
        self.block = Block(arg_types=[self.type(self.sizes(1, 3)) for _ in range(sources)])
        self.values = list(self.block.args)

    def sizes(self, least, most):
        return tuple(self.rng.choice([1, 2, 2, 3, 4]) for _ in range(self.rng.randint(least, most)))

    def type(self, shape):
        return vector_of(f32, [*((size, False) for size in shape), *self.unit])

    def shape(self, value):
        return shape_of(value.type)[: len(dims_of(value.type)) - len(self.unit)]

    def add(self, op):
        self.block.add_op(op)
        self.values += op.results
        return op.results[-1]

    def other(self, fits):
        return self.rng.choice([value for value in self.values if fits(self.shape(value))])

    def move(self, x, kind):
        rng, shape = self.rng, self.shape(x)
        rank = len(shape)
        if kind == "broadcast" or not shape:
            stretched = [rng.choice([1, 3]) if size == 1 else size for size in shape]
            return ops.BroadcastOp(x, self.type((*self.sizes(not shape, 1), *stretched)))
        if kind == "extract":
            return ops.ExtractOp(x, [rng.randrange(size) for size in shape[: rng.randint(1, rank)]])
        if kind == "cast":
            first = rng.choice([n for n in range(1, prod(shape) + 1) if prod(shape) % n == 0])
            return ops.ShapeCastOp(x, self.type(rng.choice([(first, prod(shape) // first), (prod(shape),)])))
        if kind == "transpose":
            return ops.TransposeOp(x, [*rng.sample(range(rank), rank), *[rank] * len(self.unit)])
        if kind == "slice":
            sizes = [rng.randint(1, size) for size in shape]
            return ops.ExtractStridedSliceOp(x, [rng.randint(0, a - b) for a, b in zip(shape, sizes)], sizes)
        if kind == "insert":
            part = self.other(lambda s: len(s) <= rank and all(a <= b for a, b in zip(s[::-1], shape[::-1])))
            extent = (1,) * (rank - len(self.shape(part))) + self.shape(part)
            at = [rng.randint(0, a - b) for a, b in zip(shape, extent)]
            dest = self.add(PoisonOp(x.type)) if rng.random() < 0.2 else x
            if not self.shape(part):
                return ops.InsertOp(part, dest, at)
            return ops.InsertStridedSliceOp(part, dest, at + [0] * len(self.unit))
        if kind == "add" or self.unit:
            return AddfOp(x, self.other(shape.__eq__))
        if kind == "shuffle":
            y = self.other(lambda s: s and s[1:] == shape[1:])
            return ops.ShuffleOp(x, y, [rng.randrange(-1, shape[0] + self.shape(y)[0]) for _ in range(4)])
        if kind == "deinterleave" and shape[-1] % 2 == 0:
            return ops.DeinterleaveOp(x)
        return ops.InterleaveOp(x, self.other(shape.__eq__))

    def text(self, results):
        self.block.add_op(ReturnOp(*results))
        types = [value.type for value in results]
        return to_text(ModuleOp([FuncOp("f", self.block.arg_types, types, Region(self.block))]))


STRUCTURED = ["broadcast", "extract", "cast", "transpose", "slice", "interleave", "deinterleave"]


def random_component(seed):
    component = Component(seed, 1 + seed % 4, ((2, True),) if seed % 5 == 0 else ())
    for _ in range(component.rng.randint(3, 20)):
        small = [value for value in component.values if prod(component.shape(value)) <= 64]
        kind = component.rng.choice([*STRUCTURED, "insert", "insert", "insert", "shuffle", "add"])
        component.add(component.move(component.rng.choice(small[-3:]), kind))
    return component.text([component.values[-1], *component.rng.sample(component.values, seed % 3)])


def simplified(text):
    module = parse(text)
    VectorSimplifyPass().run(module, Environment())
    return to_text(module)


def count(text):
    return text.count("= vector.")


def check_component(seed):
    text = random_component(seed)
    canonical = parse(text)
    canonicalize(canonical)
    result = simplified(text)
    assert check_equivalent(text, result, trials=2), text
    assert count(result) <= count(to_text(canonical)), text


@pytest.mark.parametrize("batch", range(4))
def test_keeps_the_lanes_and_adds_no_op(batch):
    for seed in range(60 * batch, 60 * (batch + 1)):
        check_component(seed)


def unrolled(seed, kinds):
    """The ops of these kinds, applied in turn, but written as an extract and an insert for each lane."""
    model, component = Component(seed, 1), Component(seed, 1)
    for kind in kinds:
        model.add(model.move(model.values[-1], kind))
    (source,), target = component.values, model.values[-1]
    lanes = Provenance(is_traceable).of(target)
    result = component.add(PoisonOp(target.type))
    for position in product(*map(range, lanes.shape)):
        lane = component.add(
            ops.ExtractOp(source, delinearize(int(lanes[position]), component.shape(source)))
        )
        result = component.add(ops.InsertOp(lane, result, position)) if position else lane
    return component.text([result])


@pytest.mark.parametrize("kind", STRUCTURED)
def test_finds_the_op_that_was_unrolled(kind):
    for seed in range(12):
        result = simplified(unrolled(seed, [kind]))
        assert count(result) <= 1
        assert "shuffle" not in result


@pytest.mark.parametrize("kinds", list(product(STRUCTURED[:5], repeat=2)), ids="-".join)
def test_finds_two_ops_that_were_unrolled(kinds):
    for seed in range(4):
        assert count(result := simplified(unrolled(seed, kinds))) <= 2, result
