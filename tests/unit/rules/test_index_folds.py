"""Index ops on constants near the ends of both widths fold where MLIR folds them, and to the same."""

from itertools import product

from oracles import mlir_opt, needs_mlir

import vecdialect
from vecdialect.dialects import index
from vecdialect.rewriting import constant_of

NUMBERS = (0, 3, -2, 33, 2**31, 2**32 + 1, -(2**63))
BINARY = [kind.name for kind in vars(index).values() if hasattr(kind, "twin")]
RELATIONS = ("eq", "slt", "sge", "ule", "ugt")


def cases():
    for a, b in product(range(len(NUMBERS)), repeat=2):
        yield from ((f"{name} %c{a}, %c{b}", "index") for name in BINARY)
        yield from ((f"index.cmp {relation}(%c{a}, %c{b})", "i1") for relation in RELATIONS)
    for a, cast, type in product(
        range(len(NUMBERS)), ("casts", "castu"), ("i8", "i32", "i48", "i64", "i128")
    ):
        yield f"index.{cast} %k{a}_{type} : {type} to index", "index"


def folded(module):
    (function,) = module.body.ops
    return [constant_of(value) for value in function.body.block.last_op.operands]


@needs_mlir
def test_constants_fold_as_in_mlir():
    ops, types = zip(*cases())
    lines = [f"%c{a} = index.constant {number}" for a, number in enumerate(NUMBERS)]
    for (a, number), width in product(enumerate(NUMBERS), (8, 32, 48, 64, 128)):
        lines.append(f"%k{a}_i{width} = arith.constant {number % 2**width} : i{width}")
    lines += [f"%r{n} = {op}" for n, op in enumerate(ops)]
    lines.append(f"return {', '.join(f'%r{n}' for n in range(len(ops)))} : {', '.join(types)}")
    text = f"func.func @f() -> ({', '.join(types)}) {{\n" + "\n".join(lines) + "\n}"
    ours = folded(vecdialect.canonicalize(text))
    theirs = folded(vecdialect.parse(mlir_opt(text, "--canonicalize").stdout))
    differences = {op: a.value.data if a is not None else a for op, a, b in zip(ops, ours, theirs) if a != b}
    # MLIR negates the lowest number on the way, and so loses the sign.
    assert differences == {"index.ceildivs %c6, %c4": -(2**32)}
