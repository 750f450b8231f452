"""`printf` formats, held against the C library's own."""

import ctypes
import itertools
import math

import numpy as np
import pytest

from vecdialect.execution.interpreter.c_strings import formatted
from vecdialect.semantics.core.buffers import Buffer, Pointer
from vecdialect.semantics.core.errors import TooLarge, UndefinedBehaviour, Unsupported
from vecdialect.semantics.core.values import Lanes

FLAGS = ["", "-", "+", " ", "#", "0", "+0", "-0", "#0"]


def in_c(template, argument):
    buffer = ctypes.create_string_buffer(512)
    snprintf = ctypes.CDLL(None).snprintf
    snprintf.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_char_p]
    snprintf(buffer, len(buffer), template, argument)
    return buffer.value


def number(value, dtype=np.int32):
    return Lanes(np.array(value, dtype))


@pytest.mark.parametrize(
    ("kinds", "c_type", "values"),
    [
        (["d", "i", "u", "x", "X", "o", "hd", "hhu"], ctypes.c_int32, [0, 9, -1, 70000]),
        (["ld", "llu", "zx"], ctypes.c_int64, [0, -(2**63), 2**40]),
        ([*"feEgG", "lf"], ctypes.c_double, [0.0, -0.0, 2.5, 1e-7, 1e20, -math.inf, math.nan]),
    ],
)
def test_numbers_as_in_c(kinds, c_type, values):
    for *parts, value in itertools.product(FLAGS, ["", "9"], ["", ".", ".3"], kinds, values):
        template = f"<%{''.join(parts)}>".encode()
        assert formatted(template, [number(value, c_type)]) == in_c(template, c_type(value)), template


def test_text_and_widths_from_arguments():
    word = Pointer(Buffer(np.frombuffer(b"lanes\0", np.int8)))
    arguments = [word, number(65), number(-3), number(7)]
    assert formatted(b"%6.4s %c 100%% %*d|", arguments) == b"  lane A 100% 7  |"


@pytest.mark.parametrize(
    ("template", "error"),
    [
        (b"%d %d", UndefinedBehaviour),
        (b"%f", UndefinedBehaviour),
        (b"%s", UndefinedBehaviour),
        (b"%n", Unsupported),
        (b"%", Unsupported),
        (b"%999999999d", TooLarge),
    ],
)
def test_formats_that_are_refused(template, error):
    with pytest.raises(error):
        formatted(template, [number(1)])
