"""Kernels as MLIR's tiling, vectorization and bufferization of linalg leave them. Each is a function @k."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import NamedTuple

Shape = Sequence[int]


class Kernel(NamedTuple):
    text: str
    arguments: list[tuple[Shape, str]]
    """The shape and element type of each memref. The last is the output."""


class _Writer:
    """Remembers the type of each value, so that a kernel need not repeat it."""

    def __init__(self, *arguments: tuple[Shape, str], dynamic: bool = False) -> None:
        self.arguments, self.lines, self._numbers = list(arguments), list[str](), count()
        self.types = {
            f"%arg{i}": _shaped("memref", ["?"] * len(shape) if dynamic else shape, element)
            for i, (shape, element) in enumerate(arguments)
        }
        self.memrefs = list(self.types)

    def op(self, text: str, type: str) -> str:
        name = f"%{next(self._numbers)}"
        self.types[name] = type
        self.lines.append(f"{name} = {text}")
        return name

    def index(self, index: int | str) -> str:
        return index if isinstance(index, str) else self.op(f"arith.constant {index} : index", "index")

    def splat(self, number: str, type: str) -> str:
        return self.op(f"arith.constant dense<{number}> : {type}", type)

    def each(self, name: str, *operands: str) -> str:
        type = self.types[operands[0]]
        return self.op(f"{name} {', '.join(operands)} : {type}", type)

    def cast(self, name: str, value: str, type: str, detail: str = "") -> str:
        return self.op(f"{name} {value}{detail} : {self.types[value]} to {type}", type)

    def transposed(self, value: str, order: list[int], type: str) -> str:
        return self.cast("vector.transpose", value, type, f", {order}")

    def columns(self, value: str, rows: int, length: int) -> str:
        """Each lane of `value` repeated along a row."""
        repeated = self.cast("vector.broadcast", value, _vector([length, rows]))
        return self.transposed(repeated, [1, 0], _vector([rows, length]))

    def rows(self, value: str, start: int, length: int, width: int) -> str:
        box = f" {{offsets = [{start}], sizes = [{length}], strides = [1]}}"
        return self.cast("vector.extract_strided_slice", value, _vector([length, width]), box)

    def part(self, value: str, at: int, shape: Shape) -> str:
        return self.op(
            f"vector.extract {value}[{at}] : {_vector(shape)} from {self.types[value]}", _vector(shape)
        )

    def reduced(self, kind: str, value: str, acc: str, axis: int, mask: str = "") -> str:
        type = self.types[acc]
        text = f"vector.multi_reduction <{kind}>, {value}, {acc} [{axis}] : {self.types[value]} to {type}"
        return self.op(
            f"vector.mask {mask} {{ {text} }} : {self.types[mask]} -> {type}" if mask else text, type
        )

    def contract(self, formula: str, lhs: str, rhs: str, acc: str) -> str:
        """`formula` is as for `einsum`."""
        operands = formula.replace("->", ",").split(",")
        loops = sorted(set("".join(operands)))
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(own)})>" for own in operands)
        roles = ", ".join('"parallel"' if loop in operands[2] else '"reduction"' for loop in loops)
        types = f"{self.types[lhs]}, {self.types[rhs]} into {self.types[acc]}"
        traits = f"{{indexing_maps = [{maps}], iterator_types = [{roles}]}}"
        return self.op(f"vector.contract {traits} {lhs}, {rhs}, {acc} : {types}", self.types[acc])

    def _place(self, memref: str, at: Sequence[int | str]) -> str:
        return f"{memref}[{', '.join(map(self.index, at))}]"

    def read(self, memref: str, at: Sequence[int | str], shape: Shape, mask: str = "", map: str = "") -> str:
        element = self.types[memref].removesuffix(">").rpartition("x")[2]
        padding, type = self.op(f"ub.poison : {element}", element), _vector(shape, element)
        layout = _in_bounds(len(shape)) + (map and f", permutation_map = affine_map<{map}>")
        operands = f"{self._place(memref, at)}, {padding}{mask and ', '}{mask}"
        return self.op(f"vector.transfer_read {operands} {{{layout}}} : {self.types[memref]}, {type}", type)

    def write(self, value: str, memref: str, at: Sequence[int | str], mask: str = "") -> None:
        type, operands = self.types[value], f"{value}, {self._place(memref, at)}{mask and ', '}{mask}"
        layout = _in_bounds(type.count("x"))
        self.lines.append(f"vector.transfer_write {operands} {{{layout}}} : {type}, {self.types[memref]}")

    def mask(self, sizes: Sequence[str], shape: Shape) -> str:
        return self.op(
            f"vector.create_mask {', '.join(sizes)} : {_vector(shape, 'i1')}", _vector(shape, "i1")
        )

    def scratch(self, shape: Shape) -> str:
        type = _shaped("memref", shape, "f32")
        return self.op(f"memref.alloca() {{alignment = 64}} : {type}", type)

    def nest(self, *loops: tuple[int | str, int]) -> list[str]:
        """Open a loop for each end and step. `close` ends them."""
        counters: list[str] = []
        for end, step in loops:
            counters.append(counter := f"%i{next(self._numbers)}")
            self.types[counter] = "index"
            self.lines.append(
                f"scf.for {counter} = {self.index(0)} to {self.index(end)} step {self.index(step)} {{"
            )
        return counters

    def close(self, loops: int) -> None:
        self.lines += ["}"] * loops

    def fill(self, memref: str, length: int, number: str) -> None:
        self.write(self.splat(number, _vector([length])), memref, [0])

    def kernel(self) -> Kernel:
        signature = ", ".join(f"{name}: {self.types[name]}" for name in self.memrefs)
        return Kernel("\n".join([f"func.func @k({signature}) {{", *self.lines, "return }"]), self.arguments)


def _shaped(kind: str, shape: Sequence[object], element: str) -> str:
    return f"{kind}<{'x'.join([*map(str, shape), element])}>"


def _vector(shape: Shape, element: str = "f32") -> str:
    return _shaped("vector", shape, element)


def _in_bounds(rank: int) -> str:
    return f"in_bounds = [{', '.join(['true'] * rank)}]"


def _floats(*shapes: Shape, dynamic: bool = False) -> _Writer:
    return _Writer(*((shape, "f32") for shape in shapes), dynamic=dynamic)


def _product(w: _Writer, lhs: str, rhs: str, sizes: Shape, formula: str = "ik,kj->ij") -> str:
    """A new buffer with the product, in tiles of 4 x 16 x 4."""
    rows, columns, depth = sizes
    result = w.scratch([rows, columns])
    i, j = w.nest((rows, 4), (columns, 16))
    w.write(w.splat("0.0", _vector([4, 16])), result, [i, j])
    (k,) = w.nest((depth, 4))
    right = w.read(rhs, [k, j], [4, 16]) if ",kj" in formula else w.read(rhs, [j, k], [16, 4])
    total = w.contract(formula, w.read(lhs, [i, k], [4, 4]), right, w.read(result, [i, j], [4, 16]))
    w.write(total, result, [i, j])
    w.close(3)
    return result


def _each_tile(
    w: _Writer, source: str, target: str, shape: Shape, body: Callable[[str, str, str], str]
) -> None:
    i, j = w.nest((shape[0], 4), (shape[1], 16))
    w.write(body(w.read(source, [i, j], [4, 16]), i, j), target, [i, j])
    w.close(2)


def _each_row(w: _Writer, source: str, shape: Shape, start: str, body: Callable[[str, str, str], str]) -> str:
    """A new buffer with a number for each row, which `body(tile, row, totals)` accumulates."""
    totals = w.scratch(shape[:1])
    w.fill(totals, shape[0], start)
    i, j = w.nest((shape[0], 4), (shape[1], 16))
    w.write(body(w.read(source, [i, j], [4, 16]), i, w.read(totals, [i], [4])), totals, [i])
    w.close(2)
    return totals


def _with_column(w: _Writer, name: str, tile: str, column: str, row: str) -> str:
    return w.each(name, tile, w.columns(w.read(column, [row], [4]), 4, 16))


def _softmax(w: _Writer, source: str, target: str, shape: Shape) -> None:
    tops = _each_row(w, source, shape, "-1.0e30", lambda x, _, acc: w.reduced("maxnumf", x, acc, 1))
    _each_tile(
        w,
        source,
        target,
        shape,
        lambda x, i, _: w.each("math.exp", _with_column(w, "arith.subf", x, tops, i)),
    )
    sums = _each_row(w, target, shape, "0.0", lambda x, _, acc: w.reduced("add", x, acc, 1))
    _each_tile(w, target, target, shape, lambda x, i, _: _with_column(w, "arith.divf", x, sums, i))


def matmul_bias_relu() -> Kernel:
    w = _floats([128, 256], [256, 128], [128], [128, 128])
    lhs, rhs, bias, out = w.memrefs

    def finish(tile: str, _: str, j: str) -> str:
        biased = w.each(
            "arith.addf", tile, w.cast("vector.broadcast", w.read(bias, [j], [16]), w.types[tile])
        )
        return w.each("arith.maximumf", biased, w.splat("0.0", w.types[tile]))

    _each_tile(w, _product(w, lhs, rhs, [128, 128, 256]), out, [128, 128], finish)
    return w.kernel()


def dynamic_matmul() -> Kernel:
    w = _floats([126, 125], [125, 123], [126, 123], dynamic=True)
    lhs, rhs, out = w.memrefs
    axes = [(lhs, 0), (rhs, 1), (lhs, 1)]
    sizes = [
        w.op(f"memref.dim {memref}, {w.index(axis)} : {w.types[memref]}", "index") for memref, axis in axes
    ]
    i, j, k = w.nest(*zip(sizes, [4, 8, 4]))
    m, n, depth = (w.each("arith.subi", size, at) for size, at in zip(sizes, (i, j, k)))
    left = w.read(lhs, [i, k], [4, 8, 4], w.mask([m, depth], [4, 4]), "(i, k) -> (i, 0, k)")
    right = w.read(rhs, [k, j], [4, 8, 4], w.mask([depth, n], [4, 8]), "(k, j) -> (0, j, k)")
    inside = w.mask([m, n], [4, 8])
    products, acc = w.each("arith.mulf", left, right), w.read(out, [i, j], [4, 8], inside)
    w.write(w.reduced("add", products, acc, 2, w.mask([m, n, depth], [4, 8, 4])), out, [i, j], inside)
    w.close(3)
    return w.kernel()


def quantized_matmul() -> Kernel:
    w = _Writer(([128, 128], "i8"), ([128, 128], "i8"), ([128, 128], "i32"))
    lhs, rhs, out = w.memrefs
    i, j, k = w.nest((128, 4), (128, 8), (128, 4))

    def centred(memref: str, at: Sequence[str], shape: list[int], copies: int, order: list[int]) -> str:
        wide = w.cast("arith.extsi", w.read(memref, at, shape), _vector(shape, "i32"))
        repeated = w.cast("vector.broadcast", wide, _vector([copies, *shape], "i32"))
        type = _vector([4, 8, 4], "i32")
        return w.each("arith.subi", w.transposed(repeated, order, type), w.splat("3", type))

    left, right = centred(lhs, [i, k], [4, 4], 8, [1, 0, 2]), centred(rhs, [k, j], [4, 8], 4, [0, 2, 1])
    w.write(w.contract("ijk,ijk->ij", left, right, w.read(out, [i, j], [4, 8])), out, [i, j])
    w.close(3)
    return w.kernel()


def convolution() -> Kernel:
    w = _floats([30, 34, 16], [3, 3, 16, 32], [28, 32, 32])
    image, weights, out = w.memrefs
    y, x, f, dy, c = w.nest((28, 1), (32, 4), (32, 8), (3, 1), (16, 4))
    pixels = w.read(image, [w.each("arith.addi", y, dy), x, c], [6, 4])
    taps, total = w.read(weights, [dy, 0, c, f], [3, 4, 8]), w.read(out, [y, x, f], [4, 8])
    for dx in range(3):
        total = w.contract("ik,kj->ij", w.rows(pixels, dx, 4, 4), w.part(taps, dx, [4, 8]), total)
    w.write(total, out, [y, x, f])
    w.close(5)
    return w.kernel()


def depthwise_convolution() -> Kernel:
    w = _floats([58, 58, 32], [3, 3, 32], [56, 56, 32])
    image, weights, out = w.memrefs
    y, x, c, dy = w.nest((56, 1), (56, 4), (32, 8), (3, 1))
    pixels = w.read(image, [w.each("arith.addi", y, dy), x, c], [6, 8])
    taps, total = w.read(weights, [dy, 0, c], [3, 8]), w.read(out, [y, x, c], [4, 8])
    for dx in range(3):
        tap = w.cast("vector.broadcast", w.part(taps, dx, [8]), _vector([4, 8]))
        total = w.each("vector.fma", w.rows(pixels, dx, 4, 8), tap, total)
    w.write(total, out, [y, x, c])
    w.close(4)
    return w.kernel()


def max_pool() -> Kernel:
    w = _floats([56, 56, 32], [28, 28, 32])
    image, out = w.memrefs
    y, x, c, dy = w.nest((28, 1), (28, 4), (32, 8), (2, 1))
    corner = [w.each("arith.addi", w.each("arith.addi", y, y), dy), w.each("arith.addi", x, x), c]
    pixels, total = w.read(image, corner, [8, 8]), w.read(out, [y, x, c], [4, 8])
    for i in range(4):
        top = w.rows(total, i, 1, 8)
        for dx in range(2):
            top = w.each("arith.maximumf", w.rows(pixels, 2 * i + dx, 1, 8), top)
        place = f"{{offsets = [{i}, 0], strides = [1, 1]}} : {w.types[top]} into {w.types[total]}"
        total = w.op(f"vector.insert_strided_slice {top}, {total} {place}", w.types[total])
    w.write(total, out, [y, x, c])
    w.close(4)
    return w.kernel()


def softmax() -> Kernel:
    w = _floats([128, 512], [128, 512])
    _softmax(w, w.memrefs[0], w.memrefs[1], [128, 512])
    return w.kernel()


def layer_norm() -> Kernel:
    shape = [128, 512]
    w = _floats(shape, [512], shape)
    source, scale, out = w.memrefs

    def mean(sums: str, i: str) -> str:
        return w.each("arith.divf", w.read(sums, [i], [4]), w.splat("512.0", _vector([4])))

    def centred(tile: str, i: str) -> str:
        return w.each("arith.subf", tile, w.columns(mean(sums, i), 4, 16))

    def add_squares(tile: str, i: str, acc: str) -> str:
        return w.contract("ij,ij->i", difference := centred(tile, i), difference, acc)

    def normalized(tile: str, i: str, j: str) -> str:
        factor = w.columns(w.each("math.rsqrt", mean(squares, i)), 4, 16)
        weights = w.cast("vector.broadcast", w.read(scale, [j], [16]), w.types[tile])
        return w.each("arith.mulf", w.each("arith.mulf", centred(tile, i), factor), weights)

    sums = _each_row(w, source, shape, "0.0", lambda x, _, acc: w.reduced("add", x, acc, 1))
    squares = _each_row(w, source, shape, "0.0", add_squares)
    _each_tile(w, source, out, shape, normalized)
    return w.kernel()


def attention() -> Kernel:
    w = _floats(*[[128, 64]] * 4)
    queries, keys, values, out = w.memrefs
    scores = _product(w, queries, keys, [128, 128, 64], "ik,jk->ij")
    _softmax(w, scores, scores, [128, 128])
    _each_tile(w, _product(w, scores, values, [128, 64, 128]), out, [128, 64], lambda x, _i, _j: x)
    return w.kernel()


def transpose() -> Kernel:
    w = _floats([240, 248], [248, 240])
    i, j = w.nest((248, 8), (240, 8))
    w.write(w.transposed(w.read(w.memrefs[0], [j, i], [8, 8]), [1, 0], _vector([8, 8])), w.memrefs[1], [i, j])
    w.close(2)
    return w.kernel()


def _tile_corner(w: _Writer) -> tuple[list[str], list[int | str]]:
    """Open the loops over a 240 x 240 matrix that is packed in tiles of 8 x 2."""
    i, j = w.nest((30, 1), (120, 4))
    return [w.each("arith.muli", i, w.index(8)), w.each("arith.muli", j, w.index(2))], [i, j, 0, 0]


def pack() -> Kernel:
    w = _floats([240, 240], [30, 120, 8, 2])
    in_matrix, in_tiles = _tile_corner(w)
    pairs = w.cast("vector.shape_cast", w.read(w.memrefs[0], in_matrix, [8, 8]), _vector([8, 4, 2]))
    w.write(w.transposed(pairs, [1, 0, 2], _vector([4, 8, 2])), w.memrefs[1], in_tiles)
    w.close(2)
    return w.kernel()


def unpack() -> Kernel:
    w = _floats([30, 120, 8, 2], [240, 240])
    in_matrix, in_tiles = _tile_corner(w)
    pairs = w.transposed(w.read(w.memrefs[0], in_tiles, [4, 8, 2]), [1, 0, 2], _vector([8, 4, 2]))
    w.write(w.cast("vector.shape_cast", pairs, _vector([8, 8])), w.memrefs[1], in_matrix)
    w.close(2)
    return w.kernel()


KERNELS = (
    matmul_bias_relu,
    dynamic_matmul,
    quantized_matmul,
    convolution,
    depthwise_convolution,
    max_pool,
    softmax,
    layer_norm,
    attention,
    transpose,
    pack,
    unpack,
)
