"""Random matrix expressions give NumPy's result: before and after lowering, interpreted and compiled."""

import random
from dataclasses import dataclass, field

import numpy as np
import pytest

import vecdialect
from vecdialect.codegen.matrix import MatrixOptions, lower_matrix_intrinsics
from vecdialect.definition.verifier import verify
from vecdialect.ir.diagnostics import LocatedError

DTYPES = {"f32": np.float32, "f64": np.float64, "i32": np.int32}
BUFFERS, BUFFER_SIZE = 3, 1500


@dataclass
class Program:
    """Writes a function of three pointers, and does the same to NumPy arrays as it goes.

    All numbers are small integers, so every order of summation gives the same result.
    """

    rng: random.Random
    element: str
    memory: list[np.ndarray]
    largest: int
    order: str
    stride_type: str
    lines: list[str] = field(default_factory=list)
    strides: list[int] = field(default_factory=list)
    values: list[tuple[str, np.ndarray]] = field(default_factory=list)
    places: list[tuple[tuple[int, int], int, int, int, str, str]] = field(default_factory=list)

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def size(self):
        return self.rng.randint(1, self.largest)

    def type(self, shape, element=None):
        return f"vector<{shape[0] * shape[1]}x{element or self.element}>"

    def place(self, shape):
        """A NumPy view, and the pointer and stride that name it. Often it is one that was used before."""
        rng, length = self.rng, shape[0] if self.order == "F" else shape[1]
        if (used := [place for place in self.places if place[0] == shape]) and rng.random() < 0.4:
            _, buffer, offset, stride, pointer, step = rng.choice(used)
        else:
            buffer, offset = rng.randrange(BUFFERS), rng.choice([0, 0, 1, 7, 400])
            stride = length + rng.choice([0, 0, 3])
            pointer = f"%p{buffer}"
            if offset:
                signature = f"(!llvm.ptr) -> !llvm.ptr, {self.element}"
                pointer = self.emit(f"llvm.getelementptr {pointer}[{offset}] : {signature}")
            if rng.random() < 0.3:
                step = f"%s{len(self.strides)}"
                self.strides.append(stride)
            else:
                step = self.emit(f"arith.constant {stride} : {self.stride_type}")
            self.places.append((shape, buffer, offset, stride, pointer, step))
        flat = self.memory[buffer][offset:]
        steps = (1, stride) if self.order == "F" else (stride, 1)
        view = np.lib.stride_tricks.as_strided(flat, shape, [step * flat.itemsize for step in steps])
        return view, pointer, step, stride == length and rng.random() < 0.2

    def access(self, shape):
        volatile = "true" if self.rng.random() < 0.03 else "false"
        sizes = f"rows = {shape[0]} : i32, columns = {shape[1]} : i32"
        return f"{{isVolatile = {volatile}, {sizes}}} : {self.type(shape)}"

    def load(self, shape):
        view, pointer, stride, plain = self.place(shape)
        if plain:
            return self.emit(
                f"llvm.load {pointer} {{alignment = {view.itemsize}}} : !llvm.ptr -> {self.type(shape)}"
            ), view.copy()
        text = f"{pointer}, <stride = {stride}> {self.access(shape)} from !llvm.ptr stride {self.stride_type}"
        return self.emit(f"llvm.intr.matrix.column.major.load {text}"), view.copy()

    def store(self, name, matrix):
        view, pointer, stride, plain = self.place(matrix.shape)
        view[...], type = matrix, self.type(view.shape)
        if plain:
            self.lines.append(
                f"llvm.store {name}, {pointer} {{alignment = {view.itemsize}}} : {type}, !llvm.ptr"
            )
        else:
            types = f"{self.access(view.shape)} to !llvm.ptr stride {self.stride_type}"
            text = f"{name}, {pointer}, <stride = {stride}> {types}"
            self.lines.append(f"llvm.intr.matrix.column.major.store {text}")

    def multiply(self, shape, depth):
        steps = self.rng.choice([self.size(), *shape])
        shapes = (shape[0], steps), (steps, shape[1])
        (lhs, a), (rhs, b) = (self.matrix(factor, self.rng.choice([0, 0, depth])) for factor in shapes)
        sizes = f"lhs_rows = {shape[0]} : i32, lhs_columns = {steps} : i32, rhs_columns = {shape[1]} : i32"
        types = f"({self.type(a.shape)}, {self.type(b.shape)}) -> {self.type(shape)}"
        return self.emit(f"llvm.intr.matrix.multiply {lhs}, {rhs} {{{sizes}}} : {types}"), a @ b

    def transpose(self, shape, depth):
        name, matrix = self.matrix(shape[::-1], depth)
        sizes, type = f"rows = {shape[1]} : i32, columns = {shape[0]} : i32", self.type(shape)
        return self.emit(f"llvm.intr.matrix.transpose {name} {{{sizes}}} : {type} into {type}"), matrix.T

    def elementwise(self, shape, depth):
        (lhs, a), type, suffix = self.matrix(shape, depth), self.type(shape), self.element[0]
        kind = self.rng.choice(["add", "sub", "scale", "max", "neg" if suffix == "f" else "add"])
        if kind == "neg":
            return self.emit(f"arith.negf {lhs} : {type}"), -a
        if kind == "scale":
            two = self.emit(f"arith.constant dense<{'2.0' if suffix == 'f' else '2'}> : {type}")
            return self.emit(f"arith.mul{suffix} {two}, {lhs} : {type}"), 2 * a
        rhs, b = self.matrix(shape, self.rng.choice([0, 0, depth]))
        if kind == "max":
            greater = self.emit(
                f"arith.cmp{suffix} {'ogt' if suffix == 'f' else 'sgt'}, {lhs}, {rhs} : {type}"
            )
            return self.emit(
                f"arith.select {greater}, {lhs}, {rhs} : {self.type(shape, 'i1')}, {type}"
            ), np.maximum(a, b)
        return self.emit(f"arith.{kind}{suffix} {lhs}, {rhs} : {type}"), a + b if kind == "add" else a - b

    def matrix(self, shape, depth):
        """An expression of that shape. It may be an earlier one, even of another shape with as many lanes."""
        rng = self.rng
        if (earlier := [x for x in self.values if x[1].size == shape[0] * shape[1]]) and rng.random() < 0.2:
            name, matrix = rng.choice(earlier)
            return name, matrix.reshape(shape, order=self.order)
        if depth:
            made = rng.choice(
                [self.multiply, self.multiply, self.elementwise, self.elementwise, self.transpose]
            )(shape, depth - 1)
        else:
            made = self.transpose(shape, 0) if rng.random() < 0.2 else self.load(shape)
        self.values.append(made)
        return made

    def text(self):
        for _ in range(self.rng.choice([1, 1, 2])):
            rows = self.size()
            self.store(*self.matrix((rows, self.rng.choice([rows, self.size()])), self.rng.randint(1, 3)))
        pointers = [f"%p{number}: !llvm.ptr" for number in range(BUFFERS)]
        strides = [f"%s{number}: {self.stride_type}" for number in range(len(self.strides))]
        return "\n".join([f"func.func @f({', '.join(pointers + strides)}) {{", *self.lines, "return", "}"])


def random_options(rng):
    return MatrixOptions(
        layout=rng.choice(["column-major", "column-major", "row-major"]),
        minimal=rng.random() < 0.1,
        fuse=rng.random() < 0.9,
        force_fusion=rng.random() < 0.7,
        tile_size=rng.choice([None, None, 1, 2, 3, 4, 8]),
        use_loops=rng.random() < 0.8,
        allow_contract=rng.random() < 0.5,
        target=rng.choice(["avx512", "avx2", "sse"]),
    )


def check(seed, largest, run):
    rng = random.Random(seed)
    options, element = random_options(rng), rng.choice(list(DTYPES))
    given = np.random.default_rng(seed).integers(-1, 2, (BUFFERS, BUFFER_SIZE)).astype(DTYPES[element])
    # Two of the pointers may be one at run time, which no analysis can see.
    sharing = rng.choice([(0, 1, 2), (0, 1, 0), (0, 0, 0)])

    def fresh():
        copies = [row.copy() for row in given]
        return [copies[number] for number in sharing]

    order = "F" if options.layout == "column-major" else "C"
    program = Program(rng, element, fresh(), largest, order, rng.choice(["i16", "i32", "i64"]))
    text = program.text()
    if max(np.abs(matrix).max() for _, matrix in program.values) > 1 << 19:
        return
    lowered = vecdialect.parse(text)
    lower_matrix_intrinsics(lowered, options)
    verify(lowered)
    assert "llvm.intr.matrix" not in vecdialect.to_text(lowered)
    for module in [lowered, vecdialect.parse(text)][: 1 + (program.order == "F")]:
        memory = fresh()
        run(module, *memory, *program.strides)
        np.testing.assert_array_equal(memory, program.memory, f"{options}\n{text}")


def interpreted(module, *arguments):
    vecdialect.interpret(module, "f", *arguments)


def compiled(module, *arguments):
    vecdialect.jit(module).f(*arguments)


@pytest.mark.parametrize("seed", range(50))
def test_interpreted(seed):
    check(seed, 7, interpreted)


@pytest.mark.parametrize("seed", range(100, 110))
def test_compiled(seed):
    pytest.importorskip("llvmlite")
    check(seed, 7 if seed % 4 else 19, compiled)


def product_of(size):
    flat = f"vector<{size * size}xf32>"
    sizes = ", ".join(f"{name} = {size} : i32" for name in ("lhs_rows", "lhs_columns", "rhs_columns"))
    return vecdialect.parse(f"""
        func.func @f(%p: !llvm.ptr, %q: !llvm.ptr) {{
          %a = llvm.load %p : !llvm.ptr -> {flat}
          %c = llvm.intr.matrix.multiply %a, %a {{{sizes}}} : ({flat}, {flat}) -> {flat}
          llvm.store %c, %q : {flat}, !llvm.ptr
          return
        }}""")


@pytest.mark.parametrize("in_place", [False, True])
def test_large_product(in_place):
    pytest.importorskip("llvmlite")
    a = np.random.default_rng(0).integers(-3, 4, (157, 157)).astype(np.float32)
    expected, c = a @ a, a if in_place else np.empty_like(a)
    vecdialect.jit(product_of(157)).f(a, c)
    np.testing.assert_array_equal(c, expected)


def test_fused_code_does_not_grow_with_the_matrix():
    module = product_of(30_000)
    lower_matrix_intrinsics(module, MatrixOptions(target="avx512"))
    assert len(list(module.walk())) < 2000


@pytest.mark.parametrize("options", [MatrixOptions(fuse=False), MatrixOptions(use_loops=False)])
def test_too_large_to_unroll(options):
    with pytest.raises(LocatedError, match=r"<string>:\d+:\d+: .* would be unrolled into \d+ steps"):
        lower_matrix_intrinsics(product_of(30_000), options)


def test_tile_size_is_checked():
    with pytest.raises(LocatedError, match="tile-size must be from 1 to 32, not 0"):
        lower_matrix_intrinsics(product_of(2), MatrixOptions(tile_size=0))
