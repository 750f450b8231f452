"""The index of chains must answer as a plain walk would, whatever edits came before."""

import random

import pytest
from xdsl.dialects.builtin import IndexType, f32
from xdsl.ir import Block

from vecdialect import canonicalize, check_equivalent, parse, to_text
from vecdialect.dialects.func import ReturnOp
from vecdialect.ir.types import vector_type
from vecdialect.ops import InsertOp, InsertStridedSliceOp, ShapeCastOp
from vecdialect.rewriting.boxes import UNBOUNDED, Box, BoxTable
from vecdialect.rewriting.chains import is_continued, last_write, link_of, overwritten_by
from vecdialect.rules import updates
from vecdialect.rules.canonical import new_rewriter

SIDE = 12
WHOLE = vector_type(f32, (SIDE, SIDE))
TILES = [(1, 1), (2, 2), (1, 5), (3, 2)]


class Forest:
    """Chains in one block, which fork, and are edited at random."""

    def __init__(self, seed):
        self.rng, self.rewriter = random.Random(seed), new_rewriter()
        self.block = Block(arg_types=[WHOLE, f32, IndexType(), *(vector_type(f32, tile) for tile in TILES)])
        self.block.add_op(ReturnOp())
        self.base, self.scalar, self.index, *self.tiles = self.block.args
        self.links = []

    def box(self):
        extent = self.rng.choice(TILES)
        return Box(tuple(self.rng.randint(0, SIDE - size) for size in extent), extent)

    def update(self, dest):
        box, kind = self.box(), self.rng.random()
        if kind < 0.3:
            return InsertOp(self.scalar, dest, [self.index if kind < 0.02 else box.start[0], box.start[1]])
        return InsertStridedSliceOp(self.tiles[TILES.index(box.extent)], dest, box.start)

    def edit(self):
        rng, rewriter, end = self.rng, self.rewriter, self.block.last_op
        kind = rng.choices(["grow", "fork", "skip", "swap", "rewire", "share"], [20, 3, 3, 3, 1, 1])[0]
        if kind == "grow" or not self.links:
            self.links.append(rewriter.insert(self.update(self.last()), end))
            return
        at = rng.randrange(len(self.links))
        op = self.links[at]
        if kind == "fork":
            self.links.insert(
                rng.choice([at + 1, len(self.links)]), rewriter.insert(self.update(op.result), end)
            )
        elif kind == "skip":
            rewriter.replace(self.links.pop(at), op.dest)
        elif kind == "swap":
            self.links[at] = self.update(op.dest)
            rewriter.replace(op, self.links[at])
        elif kind == "rewire":
            rewriter.set_operands(op, [op.source, self.base, *op.operands[2:]])
        else:
            rewriter.insert(ShapeCastOp(op.result, WHOLE), end)

    def last(self):
        return self.links[-1].result if self.links else self.base


def walk_up(value, box):
    private = value.has_one_use()
    while (link := link_of(value)) is not None and not link.box.may_overlap(box):
        value = link.dest
        private &= value.has_one_use()
    return value, link, private


@pytest.mark.parametrize("seed", range(12))
def test_answers_as_a_walk_does(seed):
    forest = Forest(seed)
    with forest.rewriter.active():
        for _ in range(300):
            forest.edit()
            for op in [*forest.links[-1:], *forest.rng.sample(forest.links, min(2, len(forest.links)))]:
                box, link = forest.box(), link_of(op.result)
                assert last_write(op.result, box) == walk_up(op.result, box)[:2]
                _, earlier, private = walk_up(link.dest, link.box)
                hidden = private and earlier is not None and link.box.contains(earlier.box)
                assert overwritten_by(link) == (earlier if hidden else None)


def test_only_a_destination_is_continued():
    forest = Forest(0)
    first = InsertOp(forest.scalar, forest.base, [0, 0])
    InsertOp(first, forest.base, [])
    assert is_continued(forest.base)
    assert not is_continued(first.result)


def test_each_link_is_described_a_few_times_however_many_read_it(monkeypatch):
    count, type, calls = 400, "vector<800xf32>", []
    monkeypatch.setattr(
        updates, "box_at", lambda *given, real=updates.box_at: calls.append(1) or real(*given)
    )
    lines = [f"%v{k + 1} = vector.insert %s, %v{k}[{k}] : f32 into {type}" for k in range(count)]
    lines += [
        f"%r{k} = vector.extract %v{count}[{k}] : f32 from {type}\nvector.print %r{k} : f32"
        for k in range(count)
    ]
    module = parse(f"func.func @f(%v0: {type}, %s: f32) {{\n" + "\n".join(lines) + "\nreturn }")
    canonicalize(module)
    assert "vector.extract" not in to_text(module)
    assert count <= len(calls) < 5 * count


@pytest.mark.parametrize("element", ["i1", "i8", "i24", "f64"])
def test_a_run_of_constants_folds_to_what_it_computes(element):
    rng, type = random.Random(1), f"vector<3x10x10x{element}>"

    def number():
        return f"{rng.randrange(9)}.5" if element == "f64" else rng.randrange(2)

    lines = [f"%v0 = arith.constant dense<{number()}> : {type}"]
    for k in range(0, 40, 2):
        tile = f"vector<2x3x{element}>"
        rows = ", ".join(f"[{number()}, {number()}, {number()}]" for _ in range(2))
        where = f"{{offsets = {[rng.randrange(3), rng.randrange(9), rng.randrange(8)]}, strides = [1, 1]}}"
        lines += [
            f"%t{k} = arith.constant dense<{f'[{rows}]' if k % 4 else number()}> : {tile}",
            f"%v{k + 1} = vector.insert_strided_slice %t{k}, %v{k} {where} : {tile} into {type}",
            f"%s{k} = arith.constant {number()} : {element}",
            f"%v{k + 2} = vector.insert %s{k}, %v{k + 1}[1, {k % 10}, 4] : {element} into {type}",
        ]
    lines.append(f"%r = vector.insert %x, %v40[0, 0, 0] : {element} into {type}")
    text = f"func.func @f(%x: {element}) -> {type} {{\n" + "\n".join(lines) + f"\nreturn %r : {type} }}"
    module = parse(text)
    canonicalize(module)
    assert to_text(module).count("= vector.") == 1
    assert check_equivalent(text, module, trials=2)


@pytest.mark.parametrize("odd_one_filed", [False, True])
def test_the_table_still_finds_tiles_after_a_box_that_is_none(odd_one_filed):
    table = BoxTable()
    for start in (-4, 0, 4, 12):
        table[Box((start,), (4,))].append(start)
    assert table.overlapping(Box((4,), (4,))) == [[4]]
    assert table.overlapping(Box((8,), (4,))) == []
    if odd_one_filed:
        table[Box((14,), (4,))].append(14)
    assert sorted(table.overlapping(Box((2,), (4,)))) == [[0], [4]]
    assert sorted(table.overlapping(Box((12,), (4,)))) == [[12], [14]][: 1 + odd_one_filed]


def test_the_table_takes_boxes_of_any_size():
    table = BoxTable()
    table[Box((8,), (UNBOUNDED,))].append("open")
    table[Box((-4,), (4,))].append("negative")

    def found(start, size):
        return {item for items in table.overlapping(Box((start,), (size,))) for item in items}

    assert found(0, 8) == set()
    assert found(1 << 40, 1) == {"open"}
    assert found(-1, UNBOUNDED) == {"open", "negative"}
