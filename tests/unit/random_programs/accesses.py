"""Random programs whose indices may be out of range, and whose buffers may be freed.

Unlike the other families, these have undefined behaviour on many arguments. One is compiled once and run on
many. Each prints as it goes, which shows where it stopped. For a campaign, from `tests/unit`:

    python -m random_programs.accesses FIRST_SEED LAST_SEED
"""

import io
import random
import sys
from collections import Counter
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass

import numpy as np

from vecdialect import interpret, jit, parse
from vecdialect.execution.checking.random_programs.types import affine_map, listed
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour

_HUGE = (1 << 62, -(1 << 62), (1 << 63) - 1, -(1 << 63), 1 << 40)
_SMALL, _WILD = ("%n0", "%n1"), ("%x0", "%x1")


@dataclass(frozen=True)
class Shaped:
    name: str
    shape: tuple
    """None where a size is dynamic."""
    kind: str = "memref"
    strided: bool = False

    def __str__(self):
        return self.name

    @property
    def rank(self):
        return len(self.shape)

    @property
    def type(self):
        layout = f", strided<[{listed('?' * self.rank)}], offset: ?>" if self.strided else ""
        sizes = "x".join(str(size or "?") for size in self.shape)
        return f"{self.kind}<{sizes}xi32{layout}>"


def _vector(shape, element="i32"):
    return f"vector<{'x'.join(map(str, shape))}x{element}>"


class AccessProgram:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.lines, self.names, self.counters = [], 0, []
        self.arguments = [self._argument(f"%a{i}") for i in range(2)]
        self.buffers = list(self.arguments)
        for _ in range(rng.randint(1, 3)):
            self.statement()
        parameters = [f"{x}: {x.type}" for x in self.arguments] + [f"{x}: index" for x in _SMALL + _WILD]
        head = f"func.func @f({listed(parameters)}, %bits: vector<27xi1>, %offsets: vector<4xi64>) {{"
        self.text = "\n".join([head, "%one = arith.constant 1 : i32", *self.lines, "return", "}"])

    def _argument(self, name):
        shape = tuple(self.pick(None, None, 4, 6) for _ in range(self.pick(1, 1, 2, 2, 3)))
        kind = self.pick("memref", "memref", "memref", "tensor")
        return Shaped(name, shape, kind, kind == "memref" and self.chance(0.3))

    def draw_arguments(self):
        """A function that gives the same arguments anew, and the memory that holds the arrays."""
        rng, wildness = self.rng, self.pick(0, 0, 0.3, 1)
        shapes = [[n or self.pick(0, 1, 3, 5, 8, 8, 8) for n in x.shape] for x in self.arguments]
        steps = [[self.pick(1, 1, 2, -1) if x.strided else 1 for _ in x.shape] for x in self.arguments]

        def number(choices):
            return rng.choice(choices) if self.chance(wildness) else self.pick(0, 0, 1, 2)

        numbers = [number(range(-2, 9)) for _ in _SMALL] + [number((*range(-3, 9), *_HUGE)) for _ in _WILD]
        density = self.pick(0, 0.1, 0.5, 0.9)
        bits = np.array([self.chance(density) for _ in range(27)])
        offsets = np.array([number((*range(-9, 30), 1 << 62)) for _ in range(4)])

        def arguments():
            wholes = [np.indices(np.multiply(n, np.abs(s))).sum(0, np.int32) for n, s in zip(shapes, steps)]
            views = [whole[tuple(slice(None, None, s) for s in step)] for whole, step in zip(wholes, steps)]
            return [*views, *numbers, bits, offsets], wholes

        return arguments

    # Pieces.

    def pick(self, *choices):
        return self.rng.choice(choices)

    def chance(self, probability):
        return self.rng.random() < probability

    def fresh(self):
        self.names += 1
        return f"%v{self.names}"

    def value(self, text):
        self.lines.append(f"{(name := self.fresh())} = {text}")
        return name

    def show(self, text, type):
        self.lines.append(f"vector.print {self.value(text)} : {type}")

    def constant(self, number):
        return self.value(f"arith.constant {number} : index")

    def buffer(self, *kinds):
        found = [x for x in self.buffers if x.kind in (kinds or ("memref", "tensor"))]
        return self.rng.choice(found[-3:]) if found else None

    def size(self, x):
        dim = self.constant(self.pick(x.rank - 1, self.rng.randrange(x.rank)))
        return self.value(f"{x.kind}.dim {x}, {dim} : {x.type}")

    def index(self, x, leaves=_SMALL + _WILD, depth=0):
        if depth < 2 and self.chance(0.3):
            name = self.pick(
                "addi", "addi", "addi", "subi", "minsi", "maxsi", *["muli"] * (_WILD[0] in leaves)
            )
            lhs, rhs = (self.index(x, leaves, depth + 1) for _ in range(2))
            return self.value(f"arith.{name} {lhs}, {rhs} : index")
        if self.counters and self.chance(0.5):
            return self.rng.choice(self.counters)
        if self.chance(0.1):
            return self.value(f"arith.subi {self.size(x)}, {self.constant(self.pick(1, 1, 2, 4))} : index")
        return self.rng.choice(leaves) if self.chance(0.5) else self.constant(self.pick(0, 0, 0, 1, 1, 2, 3))

    def place(self, x):
        return f"{x}[{listed(self.index(x) for _ in x.shape)}]"

    def lanes(self, x):
        return [self.pick(1, 2, 3) for _ in range(self.rng.randint(1, x.rank))]

    def mask(self, shape):
        flat = _vector([count := int(np.prod(shape))], "i1")
        window = f"offsets = [0], sizes = [{count}], strides = [1]"
        part = self.value(f"vector.extract_strided_slice %bits {{{window}}} : vector<27xi1> to {flat}")
        return self.value(f"vector.shape_cast {part} : {flat} to {_vector(shape, 'i1')}")

    def filled(self, shape):
        return self.value(f"arith.constant dense<{-self.names}> : {_vector(shape)}")

    def write(self, x, text):
        if x.kind == "tensor":
            self.buffers.append(Shaped(self.value(text), x.shape, "tensor"))
        else:
            self.lines.append(text)

    @contextmanager
    def region(self, head, *counters):
        outer = self.buffers, self.counters
        self.buffers, self.counters = [*self.buffers], [*self.counters, *counters]
        self.lines.append(f"{head} {{")
        yield
        self.lines.append("}")
        self.buffers, self.counters = outer

    # Statements.

    def statement(self):
        steps = [self.element, self.element, self.transfer, self.transfer, self.gather, self.slice]
        steps += [self.loop] * 4 * (len(self.counters) < 2) + [self.guard]
        on_memrefs = [self.plain, self.masked, self.reinterpret, self.allocation, self.window, self.affine]
        step = self.rng.choice(steps + on_memrefs * bool(self.buffer("memref")))
        step(self.buffer("memref") if step in on_memrefs else self.buffer())

    def loop(self, x):
        first = self.constant(0) if self.chance(0.6) else self.index(x, _SMALL)
        end, step = self.size(x) if self.chance(0.5) else self.index(x, _SMALL), self.pick(1, 1, 2, 3)
        counter = self.fresh()
        with self.region(f"scf.for {counter} = {first} to {end} step {self.constant(step)}", counter):
            self.lines.append(f"vector.print {counter} : index")
            for _ in range(self.pick(1, 1, 2)):
                self.statement()

    def guard(self, x):
        test = self.value(f"arith.cmpi {self.pick('slt', 'ult')}, {self.index(x)}, {self.size(x)} : index")
        with self.region(f"scf.if {test}"):
            self.statement()

    def element(self, x):
        is_memref = x.kind == "memref"
        if self.chance(0.5):
            self.show(f"{'memref.load' if is_memref else 'tensor.extract'} {self.place(x)} : {x.type}", "i32")
        else:
            op = "memref.store %one," if is_memref else "tensor.insert %one into"
            self.write(x, f"{op} {self.place(x)} : {x.type}")

    def affine(self, x):
        counter = self.fresh()
        with self.region(f"affine.for {counter} = 0 to {self.pick(0, 2, 4, 5)}"):
            forms = (
                counter,
                f"{counter} + 1",
                f"3 - {counter}",
                f"{counter} mod 3",
                f"{counter} + symbol(%n0)",
            )
            self.show(f"affine.load {x}[{listed(self.rng.choice(forms) for _ in x.shape)}] : {x.type}", "i32")

    def plain(self, x):
        shape = self.lanes(x)
        if x.strided:
            self.transfer(x)
        elif self.chance(0.5):
            self.show(f"vector.load {self.place(x)} : {x.type}, {_vector(shape)}", _vector(shape))
        else:
            self.write(x, f"vector.store {self.filled(shape)}, {self.place(x)} : {x.type}, {_vector(shape)}")

    def masked(self, x):
        name = self.pick("maskedload", "maskedstore", "expandload", "compressstore")
        shape = self.lanes(x) if name.startswith("masked") else [4]
        text = f"vector.{name} {self.place(x)}, {self.mask(shape)}, {self.filled(shape)}"
        text += f" : {x.type}, {_vector(shape, 'i1')}, {_vector(shape)}"
        if name.endswith("load"):
            self.show(f"{text} into {_vector(shape)}", _vector(shape))
        else:
            self.write(x, text)

    def gather(self, x):
        text = f"{self.place(x)} [%offsets], {self.mask([4])}, {self.filled([4])}"
        text += f" : {x.type}, vector<4xi64>, vector<4xi1>, vector<4xi32>"
        if self.chance(0.5):
            self.show(f"vector.gather {text} into vector<4xi32>", "vector<4xi32>")
        else:
            self.write(x, f"vector.scatter {text}{f' -> {x.type}' * (x.kind == 'tensor')}")

    def transfer(self, x):
        shape = self.lanes(x)
        axes, type = self.rng.sample(range(x.rank), len(shape)), _vector(shape)
        mask = f", {self.mask([n for _, n in sorted(zip(axes, shape))])}" if self.chance(0.4) else ""
        flags = listed(self.pick("true", "true", "false") for _ in shape)
        rest = f"{mask} {{in_bounds = [{flags}], permutation_map = {affine_map(x.rank, axes)}}}"
        if self.chance(0.5):
            self.show(f"vector.transfer_read {self.place(x)}, %one{rest} : {x.type}, {type}", type)
        else:
            operands = f"{self.filled(shape)}, {self.place(x)}"
            self.write(x, f"vector.transfer_write {operands}{rest} : {type}, {x.type}")

    def slice(self, x):
        offsets, sizes = (listed(self.index(x) for _ in x.shape) for _ in range(2))
        strides = listed(self.constant(self.pick(1, 1, 1, 2, -1)) for _ in x.shape)
        window, is_memref = f"{x}[{offsets}] [{sizes}] [{strides}]", x.kind == "memref"
        part = Shaped(self.fresh(), (None,) * x.rank, x.kind, is_memref)
        name = "memref.subview" if is_memref else "tensor.extract_slice"
        self.lines.append(f"{part} = {name} {window} : {x.type} to {part.type}")
        self.buffers.append(part)
        if not is_memref and self.chance(0.5):
            moved = f"{x}[{listed(self.index(x) for _ in x.shape)}] [{sizes}] [{strides}]"
            self.write(x, f"tensor.insert_slice {part} into {moved} : {part.type} into {x.type}")
        self.statement()

    def reinterpret(self, x):
        if x.strided:  # the engines need not agree on where its base is
            return self.element(x)
        view = Shaped(self.fresh(), (None,), strided=True)
        to = f"offset: [{self.index(x)}], sizes: [{self.index(x)}], strides: [{self.index(x)}]"
        self.lines.append(f"{view} = memref.reinterpret_cast {x} to {to} : {x.type} to {view.type}")
        self.buffers.append(view)
        return self.element(view)

    def allocation(self, _):
        new = Shaped(self.fresh(), (None,))
        self.lines.append(f"{new} = memref.alloc({self.constant(self.pick(4, 8))}) : {new.type}")
        self.lines.append(f"linalg.fill ins(%one : i32) outs({new} : {new.type})")
        self.buffers.append(new)
        self.statement()
        for _ in range(self.pick(1, 1, 2)):
            with self.region(f"scf.if {self.value(f'arith.cmpi eq, %n1, {self.index(new)} : index')}"):
                self.lines.append(f"memref.dealloc {new} : {new.type}")
        self.statement()

    def window(self, x):
        loops, terms = listed(f"d{i}" for i in range(x.rank)), [f"d{i}" for i in range(x.rank)] + ["0", "1"]
        sums = listed(f"{self.rng.choice(terms)} + {self.rng.choice(terms)}" for _ in x.shape)
        maps = listed(f"affine_map<({loops}) -> ({results})>" for results in (sums, loops))
        sizes = listed(self.constant(self.pick(0, 1, 2, 3)) for _ in x.shape)
        out, kinds = Shaped(self.fresh(), (None,) * x.rank), listed(['"parallel"'] * x.rank)
        self.lines.append(f"""{out} = memref.alloc({sizes}) : {out.type}
linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}
ins({x} : {x.type}) outs({out} : {out.type}) {{
^bb0({out}_in: i32, {out}_out: i32): linalg.yield {out}_in : i32
}}""")
        self.buffers.append(out)


def _outcome(function, make_arguments):
    """The line at which a call stops, if any, what it has printed, and the memory if it did not stop."""
    (arguments, memory), printed = make_arguments(), io.StringIO()
    try:
        with redirect_stdout(printed):
            function(*arguments)
    except UndefinedBehaviour as error:
        return error.diagnostics[0].origin.line_and_column()[0], printed.getvalue(), None
    return None, printed.getvalue(), [array.tolist() for array in memory]


def compare_engines(seed, runs=20):
    """Counts the runs that both engines stop, and those that both finish."""
    program, counts = AccessProgram(seed), Counter()
    module = parse(program.text)
    compiled = jit(module).f
    for _ in range(runs):
        arguments = program.draw_arguments()
        try:
            expected = _outcome(lambda *given: interpret(module, "f", *given), arguments)
        except TooLarge:  # a view with a stride of 0 may have any size
            counts["too large to interpret"] += 1
            continue
        actual = _outcome(compiled, arguments)
        shown = [getattr(x, "shape", x) for x in arguments()[0][:-2]], *arguments()[0][-2:]
        assert actual == expected, f"{actual[:2]} for {expected[:2]} on {shown}\n{program.text}"
        counts["finished" if expected[0] is None else "stopped"] += 1
    return counts


if __name__ == "__main__":
    total = Counter()
    for seed in range(*map(int, sys.argv[1:])):
        try:
            total += compare_engines(seed)
        except Exception as error:
            total["failed"] += 1
            print(f"seed {seed}: {type(error).__name__}: {str(error).splitlines()[0][:400]}", flush=True)
    print(dict(total))
