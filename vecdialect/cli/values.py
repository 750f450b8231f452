"""What `--arg` takes: a number or a list as MLIR, Python or NumPy prints it, or a `.npy` file."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from xdsl.dialects.builtin import bf16
from xdsl.ir import Attribute

from vecdialect.dialects.registry import new_context
from vecdialect.ir.diagnostics import LocatedError, Source
from vecdialect.ir.floats import format_of
from vecdialect.ir.types import DYNAMIC, element_of, is_float, shape_of
from vecdialect.semantics.core.scalars import dtype_of
from vecdialect.semantics.core.values import element_shape, lane_shape, scalar_of
from vecdialect.text.attribute_printer import printed
from vecdialect.text.attribute_reader import AttributeReader

_LITERAL = re.compile(
    r"""\s*(?: dense<(?P<mlir>[^>]*)>
             | (?:np\.)?(?:array|[a-z]+\d+)\((?P<numpy>.*?)(?:,\s*dtype=[\w.]+)?\)
             | (?P<plain>[^:]*) )
        \s*(?::(?P<type>.*))?""",
    re.DOTALL | re.VERBOSE,
)
_TOKEN = re.compile(r"[\[\](),]|[^\[\](),\s]+")
_ONE_IN_PARENTHESES = re.compile(r"\s*\(\s*[\w.+-]+\s*\)\s*")
_CLOSERS = {"[": "]", "(": ")"}
_TRUTHS = {"true": True, "false": False}


def read_value(word: str, type: Attribute) -> Any:
    """The number, lists or array that `word` gives for an argument of `type`, or a `ValueError`."""
    return _load(word, scalar_of(type)) if word.lower().endswith(".npy") else _literal(word, type)


def _number(word: str, element: Attribute) -> bool | int | float:
    word = word.lower()
    if word in _TRUTHS:
        return _TRUTHS[word]
    if is_float(element) and (digits := word.lstrip("+-")).startswith("0x"):  # as in MLIR, a bit pattern
        bits, format = int(digits, 16), format_of(element)
        if bits >> format.width:
            raise ValueError
        return -format.to_float(bits) if word[0] == "-" else format.to_float(bits)
    try:
        integer = int(word, 0)
    except ValueError:
        return float(word)
    return float(word) if word == "-0" and is_float(element) else integer


def _items(tokens: Iterator[str], closer: str | None, element: Attribute) -> list[Any]:
    """The numbers and lists up to `closer`. Commas between them are optional, as NumPy prints none."""
    items, previous = list[Any](), ","
    while (token := next(tokens, None)) != closer:
        if token is None or token == previous == ",":
            raise ValueError
        if token != ",":
            is_list = token in _CLOSERS
            items.append(_items(tokens, _CLOSERS[token], element) if is_list else _number(token, element))
        previous = token
    return items


def _stated_type(text: str | None, type: Attribute) -> Attribute:
    """The type that gives a literal its shape: the one after its colon, if that is shaped."""
    if text is None:
        return type
    try:
        stated = AttributeReader(new_context(), Source(text)).type()
    except LocatedError:
        stated = None
    if stated is None or scalar_of(stated) != scalar_of(type):
        raise ValueError(f"{text.strip()[:40]!r} does not fit '{printed(type)}'")
    return type if element_of(stated) is stated else stated


def _literal(word: str, type: Attribute) -> Any:
    """One number stands for every lane of a static shape."""
    if "..." in word:
        raise ValueError("the list was shortened with '...': pass the array as a .npy file")
    found = _LITERAL.fullmatch(word)
    text = (found["mlir"] or found["numpy"] or found["plain"] or "") if found else ""
    try:
        items = _items(iter(_TOKEN.findall(text)), None, scalar_of(type))
    except (ValueError, RecursionError):
        items = []
    if found is None or not items:
        raise ValueError(f"{word[:40]!r} is not a number, a list of numbers or a .npy file")
    value = items if items[1:] else items[0]
    type = _stated_type(found["type"], type)
    if DYNAMIC in shape_of(type):
        return value
    shape = (*lane_shape(type), *element_shape(element_of(type)))
    if _ONE_IN_PARENTHESES.fullmatch(text):  # as a 0-D vector is printed
        (value,) = value
    if value.__class__ is list:
        return value
    return np.broadcast_to(np.array(value), shape)


def _load(path: str, element: Attribute) -> Any:
    try:
        with open(path, "rb") as file:
            # Of all types, NumPy saves only bfloat16 so. The dtype that it reads back has lost the `<`.
            holds_bf16 = b"{'descr': '<V2'," in file.peek()[:32]
            array = np.lib.format.read_array(file, allow_pickle=False)
    except OSError as error:
        raise ValueError(f"cannot open {path!r}: {error.strerror}") from None
    except Exception as error:  # a damaged header fails anywhere in Python's own parser
        reason = str(error).partition("\n")[0][:80]
        raise ValueError(f"{path!r} is not a .npy file of numbers: {reason!r}") from None
    if holds_bf16:
        return array.view(dtype_of(bf16))
    if array.dtype.names is not None:
        raise ValueError(f"{path!r} has a record dtype: save one of its fields")
    if array.dtype.kind == "V":
        raise ValueError(
            f"{path!r} has a void dtype, which does not say that its bytes are '{printed(element)}': "
            "save the array as one of NumPy's own types, such as float32"
        )
    return array
