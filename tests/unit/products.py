"""Matrix products as MLIR text, with arrays to run them on and what NumPy makes of those."""

from dataclasses import dataclass, field

import numpy as np

DTYPES = {
    "f16": np.float16,
    "f32": np.float32,
    "f64": np.float64,
    "i8": np.int8,
    "i16": np.int16,
    "i32": np.int32,
    "i64": np.int64,
    "complex<f32>": np.complex64,
}
EINSUMS = {
    "matmul": "mk,kn->mn",
    "batch_matmul": "bmk,bkn->bmn",
    "batch_reduce_matmul": "bmk,bkn->mn",
    "matvec": "mk,k->m",
    "vecmat": "k,kn->n",
    "dot": "k,k->",
}
LAYOUTS = ["rows", "columns", "padded", "padded columns", "spaced"]
_GUARD, _MARK = 80, 77


def placed(values, layout):
    """`values` as a view into a larger array that is full of marks, and that array."""
    order = list(range(values.ndim))
    if "columns" in layout:
        order[-2:] = order[-2:][::-1]
    shape = [values.shape[axis] for axis in order]
    step, padding = 2 if layout == "spaced" else 1, 3 if "padded" in layout else 0
    outer = [*shape[:-1], *(size * step + padding for size in shape[-1:])]
    # An odd start leaves the rows at any alignment.
    start = _GUARD + values.size % 7
    memory = np.full(start + int(np.prod(outer)) + _GUARD, _MARK, values.dtype)
    view = memory[start:-_GUARD].reshape(outer)
    view = view[..., : shape[-1] * step : step].transpose(order) if shape else view
    view[...] = values
    return view, memory


def memref_of(view, element, layout, dynamic):
    sizes = "".join("?x" if hidden else f"{size}x" for size, hidden in zip(view.shape, dynamic))
    if layout == "rows" or not view.ndim:
        return f"memref<{sizes}{element}>"
    strides = [stride // view.itemsize for stride in view.strides]
    spelled = ", ".join("?" if any(dynamic) and stride != 1 else str(stride) for stride in strides)
    return f"memref<{sizes}{element}, strided<[{spelled}]>>"


@dataclass
class Case:
    op: str
    sizes: dict
    element: str = "f32"
    inputs: str | None = None
    layouts: tuple = ("rows", "rows", "rows")
    dynamic: str = ""
    """The letters whose sizes the types hide."""
    fill: int | None = None
    einsum: str | None = None
    """For explicit indexing maps."""
    arrays: list = field(init=False, repr=False)

    def __post_init__(self):
        self.terms = (self.einsum or EINSUMS[self.op]).replace("->", ",").split(",")
        self.elements = [self.inputs or self.element] * 2 + [self.element]
        rng = np.random.default_rng(list(self.sizes.values()))
        self.arrays, self.memories = [], []
        for term, element, layout in zip(self.terms, self.elements, self.layouts):
            # Small whole numbers make every order of summation exact.
            real, imaginary = rng.integers(-4, 5, [2, *(self.sizes[letter] for letter in term)])
            values = np.asarray(real + 1j * imaginary if "complex" in element else real)
            view, memory = placed(values.astype(DTYPES[element]), layout)
            self.arrays.append(view)
            self.memories.append(memory)

    @property
    def text(self):
        a, b, c = (
            memref_of(view, element, layout, [letter in self.dynamic for letter in term])
            for view, element, layout, term in zip(self.arrays, self.elements, self.layouts, self.terms)
        )
        fill = maps = ""
        if self.fill is not None:
            number = float(self.fill) if self.element[0] == "f" else self.fill
            fill = f"""%x = arith.constant {number} : {self.element}
              linalg.fill ins(%x : {self.element}) outs(%c : {c})"""
        if self.einsum:
            loops = ", ".join(letter for letter in "bmnk" if letter in self.einsum)
            listed = ", ".join(f"affine_map<({loops}) -> ({', '.join(term)})>" for term in self.terms)
            maps = f"indexing_maps = [{listed}]"
        return f"""func.func @product(%a: {a}, %b: {b}, %c: {c}) {{
              {fill}
              linalg.{self.op} {maps} ins(%a, %b : {a}, {b}) outs(%c : {c})
              return
            }}"""

    def check(self, run):
        """`run(a, b, c)` must leave the product in c, and all other memory as it was."""
        a, b, c = self.arrays
        wide = complex if "complex" in self.element else np.int64
        # The ones give einsum the sizes of loops that only the output has.
        factors = a.astype(wide), b.astype(wide), np.ones(c.shape, wide)
        total = np.einsum("{0},{1},{2}->{2}".format(*self.terms), *factors, optimize=True)
        before = c.copy()
        c[...] = np.asarray(total + (c.astype(wide) if self.fill is None else self.fill)).astype(c.dtype)
        wanted = [memory.copy() for memory in self.memories]
        c[...] = before
        run(a, b, c)
        for memory, expected in zip(self.memories, wanted):
            np.testing.assert_array_equal(memory, expected, err_msg=self.text)
