"""LLVM values and types, held as their text."""

from collections.abc import Iterable
from typing import NamedTuple


class Value(NamedTuple):
    type: str
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"

    @property
    def number(self) -> int | None:
        """The value of a scalar integer constant."""
        return int(self.text) if self.text.lstrip("-").isdecimal() else None

    @property
    def lanes(self) -> int:
        """0 for a scalar."""
        return lanes_in(self.type)

    @property
    def element(self) -> str:
        return element_in(self.type)


Parts = list[Value]
"""The LLVM values that stand for one or more MLIR values."""

IntOrValue = int | Value

NULL = Value("ptr", "null")

_BYTES = {"half": 2, "bfloat": 2, "float": 4, "double": 8, "ptr": 8, "x86_fp80": 16, "fp128": 16}


def vector(lanes: int, element: str) -> str:
    """`element` itself for 0 lanes."""
    return f"<{lanes} x {element}>" if lanes else element


def lanes_in(type: str) -> int:
    return int(type[1 : type.index(" ")]) if type[0] == "<" else 0


def element_in(type: str) -> str:
    return type[type.index(" x ") + 3 : -1] if type[0] == "<" else type


def size_of(type: str) -> int:
    """The bytes of a scalar or vector, if each lane has whole bytes."""
    element = element_in(type)
    return (lanes_in(type) or 1) * (_BYTES.get(element) or (int(element[1:]) + 7) // 8)


def retyped(type: str, element: str) -> str:
    return vector(lanes_in(type), element)


def struct(types: Iterable[str]) -> str:
    return "{" + ", ".join(types) + "}"


def constant(type: str, literal: int | str) -> Value:
    """A scalar, or a vector with that scalar in each lane."""
    return Value(type, f"splat ({element_in(type)} {literal})" if lanes_in(type) else str(literal))


def constant_vector(element: str, literals: Iterable[int | str]) -> Value:
    lanes = [f"{element} {literal}" for literal in literals]
    return Value(vector(len(lanes), element), f"<{', '.join(lanes)}>")


def zero(type: str) -> Value:
    return Value(type, "0" if type[0] == "i" else "zeroinitializer")


def poison(type: str) -> Value:
    return Value(type, "poison")


def index(value: IntOrValue) -> Value:
    return Value("i64", str((value + 2**63) % 2**64 - 2**63)) if isinstance(value, int) else value


def listed(values: Iterable[Value | str]) -> str:
    return ", ".join(map(str, values))


def byte_string(data: bytes) -> Value:
    return Value(f"[{len(data)} x i8]", 'c"\\' + data.hex("\\") + '"' if data else "zeroinitializer")


def symbol(name: str) -> str:
    """`@name`, quoted so that any name is safe."""
    plain = (
        chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in name.encode(errors="replace")
    )
    return f'@"{"".join(plain)}"'
