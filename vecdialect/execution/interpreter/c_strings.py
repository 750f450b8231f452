"""Strings that end in a zero byte, and the formats of C's `printf`."""

import math
import re
from collections.abc import Iterator, Sequence

from xdsl.dialects.builtin import i8

from vecdialect.semantics.core.buffers import Pointer
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.values import Lanes

MAX_FIELD_WIDTH = 1 << 16

_CONVERSION = re.compile(rb"%([-+ #0]*)(\*|\d{0,9})(?:\.(\*|\d{0,9}))?(hh|ll|[hlzjt]?)(.?)", re.DOTALL)
_BITS = {b"hh": 8, b"h": 16, b"": 32}


def string_at(pointer: Pointer) -> bytes:
    text, end, _ = pointer.rebased(i8).data.tobytes().partition(b"\0")
    if not end:
        raise UndefinedBehaviour("the string has no end")
    return text


def formatted(template: bytes, arguments: Sequence[object]) -> bytes:
    rest = iter(arguments)
    return _CONVERSION.sub(lambda found: _convert(found, rest), template)


def _misfit() -> UndefinedBehaviour:
    return UndefinedBehaviour("the arguments do not fit the format")


def _integer(argument: object, bits: int, *, signed: bool) -> int:
    if not isinstance(argument, Lanes) or argument.data.shape or argument.data.dtype.kind not in "biu":
        raise _misfit()
    lowest = -signed << (bits - 1)
    return (int(argument.data) - lowest) % (1 << bits) + lowest


def _convert(found: re.Match[bytes], rest: Iterator[object]) -> bytes:
    flags, width_text, precision_text, length, kind = found.groups()
    if kind == b"%":
        return kind
    width, precision = (
        _integer(next(rest, None), 32, signed=True)
        if text == b"*"
        else absent
        if text is None
        else int(text or 0)
        for text, absent in ((width_text, 0), (precision_text, -1))
    )
    if max(abs(width), precision) > MAX_FIELD_WIDTH:
        raise TooLarge(f"a field may be at most {MAX_FIELD_WIDTH} characters wide")
    flags += b"-" * (width < 0)
    argument = next(rest, None)
    value: bytes | float
    match kind:
        case b"s":
            if not isinstance(argument, Pointer):
                raise _misfit()
            value = string_at(argument)
        case b"c":
            value = _integer(argument, 8, signed=False)
        case b"d" | b"i" | b"u" | b"x" | b"X" | b"o":
            value = _integer(argument, _BITS.get(length, 64), signed=kind in b"di")
            return _digits(value, flags, abs(width), precision, kind)
        case b"f" | b"F" | b"e" | b"E" | b"g" | b"G":
            if not isinstance(argument, Lanes) or argument.data.shape or argument.data.dtype != float:
                raise _misfit()
            value = float(argument.data)
            if not math.isfinite(value):  # Python drops the sign of a NaN, and pads with zeros
                text = (b"%" + flags.replace(b"0", b"") + b"*" + kind) % (
                    width,
                    math.copysign(math.inf, value),
                )
                return text.replace(b"inf", b"nan").replace(b"INF", b"NAN") if math.isnan(value) else text
        case _:
            raise Unsupported(f"the conversion {found[0].decode(errors='replace')!r} is not supported")
    return (b"%" + flags + b"*" + (b"" if precision < 0 else b".%d" % precision) + kind) % (width, value)


def _digits(number: int, flags: bytes, width: int, precision: int, kind: bytes) -> bytes:
    """Python's `%` differs from C's on integers in its prefixes, and where there is a precision."""
    digits = (b"%" + kind) % abs(number) if number or precision else b""
    digits = digits.rjust(precision, b"0")
    if kind in b"di":
        prefix = b"-" if number < 0 else b"+" if b"+" in flags else b" " * (b" " in flags)
    elif b"#" not in flags or kind == b"u":
        prefix = b""
    else:
        prefix = b"0" * (not digits.startswith(b"0")) if kind == b"o" else (b"0" + kind) * bool(number)
    if b"-" in flags:
        return (prefix + digits).ljust(width)
    if b"0" in flags and precision < 0:
        digits = digits.rjust(width - len(prefix), b"0")
    return (prefix + digits).rjust(width)
