"""Writes the instructions and blocks of one LLVM function. It knows nothing of MLIR."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Literal

from vecdialect.backend.llvm.frame_size import SMALL_FRAME_BYTES, frame_size
from vecdialect.backend.llvm.values import (
    IntOrValue,
    Parts,
    Value,
    constant,
    constant_vector,
    element_in,
    index,
    lanes_in,
    listed,
    poison,
    retyped,
    size_of,
    struct,
    vector,
)

# LLVM sums a mask by counting the bits of one integer, and aborts if that is very wide.
_MAX_REDUCED_LANES = 512


@dataclass
class Label:
    """A basic block. Its parameters become phi nodes once every jump to it is known."""

    name: str
    parameters: Parts
    lanes: list[int]
    """Of each parameter, without what `_phi_lanes` adds."""
    incoming: list[tuple[str, Sequence[Value]]] = field(default_factory=list[tuple[str, Sequence[Value]]])
    lines: list[str] = field(default_factory=list[str])

    def render(self) -> str:
        phis = [
            f"{parameter.text} = phi {parameter.type} "
            + listed(f"[{values[i].text}, %{source}]" for source, values in self.incoming)
            for i, parameter in enumerate(self.parameters)
        ]
        return "\n  ".join([f"{self.name}:", *phis, *self.lines])


class Writer:
    def __init__(self, name: str, inputs: Iterable[str], output: str) -> None:
        self._numbers = count()
        self._values: Parts = []
        self.name, self.output = name, output
        self.arguments = [self._fresh(type) for type in inputs]
        self._blocks: list[Label] = []
        self._known: dict[str, Value] = {}
        self._slots: list[str] = []
        self._slot_bytes, self._shared_size = 0, -1
        self.frame_bytes = 0
        """Known once the function is rendered."""
        self.start(self.label())

    def render(self, linkage: str = "") -> str:
        shared = [f"%shared = alloca [{self._shared_size} x i8], align 64"] if self._shared_size >= 0 else []
        self._blocks[0].lines[:0] = self._slots + shared
        body = "\n".join(block.render() for block in self._blocks)
        self.frame_bytes = frame_size(body, self._values, self._slot_bytes + self._shared_size + 1)
        attributes = "noinline #0" if self.frame_bytes > SMALL_FRAME_BYTES else "#0"
        heading = f"define {linkage} {self.output} {self.name}({listed(self.arguments)}) {attributes}"
        return f"{heading} {{\n{body}\n}}"

    def _fresh(self, type: str) -> Value:
        self._values.append(Value(type, f"%v{next(self._numbers)}"))
        return self._values[-1]

    # Instructions.

    def do(self, instruction: str) -> None:
        self._blocks[-1].lines.append(instruction)

    def make(self, type: str, instruction: str) -> Value:
        value = self._fresh(type)
        self.do(f"{value.text} = {instruction}")
        return value

    def pure(self, type: str, instruction: str) -> Value:
        """Like `make`, but an equal instruction earlier in the block is reused."""
        if instruction not in self._known:
            self._known[instruction] = self.make(type, instruction)
        return self._known[instruction]

    def binary(self, mnemonic: str, lhs: Value, rhs: IntOrValue) -> Value:
        return self.pure(lhs.type, f"{mnemonic} {lhs}, {_like(lhs, rhs).text}")

    def compare(self, relation: str, lhs: Value, rhs: IntOrValue, mnemonic: str = "icmp") -> Value:
        return self.pure(retyped(lhs.type, "i1"), f"{mnemonic} {relation} {lhs}, {_like(lhs, rhs).text}")

    def select(self, condition: Value, then: Value, otherwise: IntOrValue) -> Value:
        return self.pure(then.type, f"select {condition}, {then}, {_like(then, otherwise)}")

    def frozen(self, value: Value) -> Value:
        """Some number in place of poison, which a check and the access behind it could take for two."""
        return self.make(value.type, f"freeze {value}")

    def cast(self, mnemonic: str, value: Value, type: str) -> Value:
        return value if value.type == type else self.pure(type, f"{mnemonic} {value} to {type}")

    def resize(self, value: Value, element: str, *, signed: bool = False) -> Value:
        """Integers as a wider or narrower type."""
        wider = int(element[1:]) > int(value.element[1:])
        mnemonic = "trunc" if not wider else "sext" if signed else "zext"
        return self.cast(mnemonic, value, retyped(value.type, element))

    def call(self, type: str, callee: str, *arguments: Value | str, flags: str = "") -> Value:
        instruction = f"call {flags} {type} {callee}({listed(arguments)})"
        if type != "void":
            return self.make(type, instruction)
        self.do(instruction)
        return poison(type)

    def intrinsic(self, name: str, *arguments: Value, flags: str = "") -> Value:
        """An intrinsic whose result has the type of its first argument. LLVM's reader declares it."""
        return self.call(arguments[0].type, f"@llvm.{name}", *arguments, flags=flags)

    def members(self, aggregate: Value, types: Sequence[str]) -> Parts:
        return [self.pure(type, f"extractvalue {aggregate}, {i}") for i, type in enumerate(types)]

    def aggregate(self, members: Sequence[Value]) -> Value:
        whole = poison(struct(member.type for member in members))
        for i, member in enumerate(members):
            whole = self.make(whole.type, f"insertvalue {whole}, {member}, {i}")
        return whole

    # Index arithmetic, with constants folded.

    def add(self, lhs: IntOrValue, rhs: IntOrValue) -> Value:
        lhs, rhs = index(lhs), index(rhs)
        if lhs.number is not None and rhs.number is not None:
            return index(lhs.number + rhs.number)
        return lhs if rhs.number == 0 else rhs if lhs.number == 0 else self.binary("add", lhs, rhs)

    def mul(self, lhs: IntOrValue, rhs: IntOrValue) -> Value:
        lhs, rhs = index(lhs), index(rhs)
        if 0 in (lhs.number, rhs.number) or None not in (lhs.number, rhs.number):
            return index((lhs.number or 0) * (rhs.number or 0))
        return lhs if rhs.number == 1 else rhs if lhs.number == 1 else self.binary("mul", lhs, rhs)

    def saturated(self, operation: Literal["add", "mul"], lhs: IntOrValue, rhs: IntOrValue) -> Value:
        """The signed sum or product, or the nearest number that fits."""
        lhs, rhs = index(lhs), index(rhs)
        if lhs.number is not None and rhs.number is not None:
            exact = lhs.number + rhs.number if operation == "add" else lhs.number * rhs.number
            return index(max(-(2**63), min(exact, 2**63 - 1)))
        if operation == "add":
            is_plain = 0 in (lhs.number, rhs.number)
            return (
                self.add(lhs, rhs) if is_plain else self.pure("i64", f"call i64 @llvm.sadd.sat({lhs}, {rhs})")
            )
        if {lhs.number, rhs.number} & {0, 1}:
            return self.mul(lhs, rhs)
        return self.pure("i64", f"call i64 @llvm.smul.fix.sat({lhs}, {rhs}, i32 0)")

    # Vectors.

    def lane(self, source: Value, position: IntOrValue) -> Value:
        if _is_dynamic_bit(source, position):
            return self.resize(self.lane(self.resize(source, "i8"), position), "i1")
        return self.pure(source.element, f"extractelement {source}, {index(position)}")

    def with_lane(self, dest: Value, scalar: Value, position: IntOrValue) -> Value:
        if _is_dynamic_bit(dest, position):
            return self.resize(
                self.with_lane(self.resize(dest, "i8"), self.resize(scalar, "i8"), position), "i1"
            )
        return self.pure(dest.type, f"insertelement {dest}, {scalar}, {index(position)}")

    def row_of(self, scalars: Sequence[Value]) -> Value:
        row = poison(vector(len(scalars), scalars[0].type))
        for lane, scalar in enumerate(scalars):
            row = self.with_lane(row, scalar, lane)
        return row

    def shuffle(self, first: Value, picks: Sequence[int], second: Value | None = None) -> Value:
        """A negative pick gives poison."""
        if list(picks) == list(range(first.lanes)):
            return first
        if size_of(first.element) > 8:  # with AVX-512, LLVM may abort on a shuffle of such lanes
            rows, nothing = (first, second or poison(first.type)), poison(first.element)
            places = (divmod(pick, first.lanes) for pick in picks)
            return self.row_of([self.lane(rows[row], lane) if row >= 0 else nothing for row, lane in places])
        mask = constant_vector("i32", (pick if pick >= 0 else "poison" for pick in picks))
        instruction = f"shufflevector {first}, {second or poison(first.type)}, {mask}"
        return self.pure(vector(len(picks), first.element), instruction)

    def splat(self, scalar: Value, lanes: int) -> Value:
        type = vector(lanes, scalar.type)
        if scalar.text[0] != "%":
            return constant(type, scalar.text)
        first = self.with_lane(poison(type), scalar, 0)
        return self.pure(type, f"shufflevector {first}, {poison(type)}, <{lanes} x i32> zeroinitializer")

    def any_lane(self, mask: Value) -> Value:
        return self.reduce("or", mask) if mask.lanes else mask

    def reduce(self, name: str, row: Value) -> Value:
        if row.lanes == 1:
            return self.lane(row, 0)
        if row.lanes > _MAX_REDUCED_LANES:
            halves = range(row.lanes // 2), range(row.lanes // 2, row.lanes)
            return self.binary(name, *(self.reduce(name, self.shuffle(row, half)) for half in halves))
        return self.call(row.element, f"@llvm.vector.reduce.{name}", row)

    # Memory.

    def slot(self, size: int, alignment: int = 8) -> Value:
        """Bytes in the function's stack frame."""
        pointer = self._fresh("ptr")
        self._slots.append(f"{pointer.text} = alloca [{size} x i8], align {alignment}")
        self._slot_bytes += size + alignment
        return pointer

    def reserve(self, size: int) -> None:
        """Count as part of this frame that of a function which is called without a check of the stack."""
        self._slot_bytes += size

    def null_slot(self) -> Value:
        """Room for a pointer, which is null when the function starts."""
        pointer = self.slot(8)
        self._slots.append(f"store ptr null, {pointer}")
        return pointer

    def shared_slot(self, size: int) -> Value:
        """Like `slot`, for bytes that are needed only until the next request."""
        self._shared_size = max(self._shared_size, size)
        return Value("ptr", "%shared")

    def advance(self, pointer: Value, distance: IntOrValue, unit: str = "i8") -> Value:
        """A vector of distances gives a vector of pointers."""
        distance = index(distance)
        if distance.number == 0:
            return pointer
        return self.pure(retyped(distance.type, "ptr"), f"getelementptr {unit}, {pointer}, {distance}")

    def load(self, type: str, pointer: Value, alignment: int = 1, *, volatile: bool = False) -> Value:
        value = self.make(type, f"load {'volatile ' * volatile}{type}, {pointer}, align {alignment}")
        # LLVM loads such a row in parts, and on x86 may abort if it then broadcasts lane 0 at two widths.
        return self.frozen(value) if value.lanes.bit_count() > 1 else value

    def store(self, value: Value, pointer: Value, alignment: int = 1, *, volatile: bool = False) -> None:
        self.do(f"store {'volatile ' * volatile}{value}, {pointer}, align {alignment}")

    # Control flow.

    def label(self, types: Iterable[str] = ()) -> Label:
        name, types = f"b{next(self._numbers)}", list(types)
        parameters = [self._fresh(vector(_phi_lanes(type), element_in(type))) for type in types]
        return Label(name, parameters, list(map(lanes_in, types)))

    def start(self, label: Label) -> Parts:
        """Go on in `label`, and return its parameters. The block before it must have ended."""
        self._blocks.append(label)
        self._known = {}
        return list(map(self._with_lanes, label.parameters, label.lanes))

    def edge(self, label: Label, arguments: Sequence[Value] = ()) -> str:
        """Note that the current block may go to `label`, and give its text for a terminator."""
        padded = [self._with_lanes(value, phi.lanes) for value, phi in zip(arguments, label.parameters)]
        label.incoming.append((self._blocks[-1].name, padded))
        return f"label %{label.name}"

    def _with_lanes(self, row: Value, lanes: int) -> Value:
        if lanes < row.lanes:  # the freeze keeps the optimiser from taking the padding off the phi
            return self.shuffle(self.frozen(row), range(lanes))
        return self.shuffle(row, [*range(row.lanes), *[-1] * (lanes - row.lanes)])

    def jump(self, label: Label, arguments: Sequence[Value] = ()) -> None:
        self.do(f"br {self.edge(label, arguments)}")

    def branch(
        self, condition: Value, then: Label, otherwise: Label, arguments: Sequence[Value] = ()
    ) -> None:
        """Each label takes as many of the leading `arguments` as it has parameters."""
        self.do(f"br {condition}, {self.edge(then, arguments)}, {self.edge(otherwise, arguments)}")

    def require(self, condition: Value, otherwise: Label, arguments: Sequence[Value] = ()) -> None:
        """Go on only if `condition` holds, as it is expected to."""
        passed, known = self.label(), self._known
        self.branch(self.intrinsic("expect", condition, constant("i1", 1)), passed, otherwise, arguments)
        self.start(passed)
        self._known = known

    @contextmanager
    def when(self, condition: Value) -> Generator[None]:
        then, after = self.label(), self.label()
        self.branch(condition, then, after)
        self.start(then)
        yield
        self.jump(after)
        self.start(after)

    def loop(
        self,
        bounds: Sequence[Value],
        carried: Sequence[Value],
        body: Callable[[Value, Parts], Sequence[Value]],
        below: str = "slt",
    ) -> Parts:
        """Count from the first of `bounds` up to the second by the third. The test is at the bottom."""
        first, end, step = bounds
        types = [value.type for value in carried]
        head, after = self.label([*types, first.type]), self.label(types)
        if first.number is not None and end.number is not None and 0 <= first.number < end.number:
            self.jump(head, [*carried, first])
        else:
            self.branch(self.compare(below, first, end), head, after, [*carried, first])
        *current, counter = self.start(head)
        results = body(counter, current)
        following = self.binary("add", counter, step)
        if step.number == 1:
            again = self.compare(below, following, end)
        elif below == "slt" and first.number is not None and first.number >= 0:
            again = self.compare("ult", following, end)  # it may have reached the sign bit, but no further
        else:  # `following` may have wrapped
            again = self.compare("ugt", self.binary("sub", end, counter), step)
        self.branch(again, head, after, [*results, following])
        return self.start(after)

    def for_each(self, sizes: Sequence[IntOrValue], body: Callable[[Parts], object]) -> None:
        """Run `body` at each point of a box, in row-major order."""

        def nest(point: Parts) -> Parts:
            if len(point) == len(sizes):
                body(point)
            else:
                self.loop([index(0), index(sizes[len(point)]), index(1)], [], lambda i, _: nest([*point, i]))
            return []

        nest([])


def _phi_lanes(type: str) -> int:
    """LLVM passes a row of several registers between blocks as scalars, unless it has 2ⁿ lanes."""
    lanes = lanes_in(type)
    return 1 << (lanes - 1).bit_length() if lanes and size_of(type) > 16 else lanes


def _is_dynamic_bit(row: Value, position: IntOrValue) -> bool:
    """LLVM may ask for the address of such a lane, and abort since it has none."""
    return row.element == "i1" and index(position).number is None


def _like(model: Value, value: IntOrValue) -> Value:
    return constant(model.type, value) if isinstance(value, int) else value
