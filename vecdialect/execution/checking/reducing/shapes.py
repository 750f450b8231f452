"""Variants of a module's text with smaller shapes. Most are invalid, and the verifier sorts those out.

A size must change in many types and attributes at once, in a way that each op decides. Changing it
wherever it stands in the text is right often enough, and needs no knowledge of any op.
"""

import math
import re
from collections.abc import Iterator, Mapping

import numpy as np

_SIZES = re.compile(r"(?<=vector<|tensor<|memref<)(?:(?:\d+|\[\d+]|\?)x)+")
_LIST = re.compile(r"(?<![<x])\[[\d, -]+]")
_CONSTANT = re.compile(r"dense<(\[[^>]*])> : (?:vector|tensor)<((?:\d+x)+)")
_NUMBER = re.compile(r"\d+")


def with_smaller_shapes(text: str) -> Iterator[str]:
    sizes, listed = sorted(_numbers(_SIZES, text), reverse=True), _numbers(_LIST, text)
    for change in _changes(sizes):
        resized = _mapped(_SIZES, change, _with_constants_cut(text, change))
        yield resized
        # Lists hold sizes, as in a slice, or positions, as in an extract.
        positions = {n: new - 1 for old, new in change.items() for n in listed if new <= n < old}
        for numbers in (change, positions, positions | change):
            yield _mapped(_LIST, numbers, resized)
    yield re.sub(r"(?<=vector<|tensor<|memref<)1x(?=[\d\[?])", "", text)


def _changes(sizes: list[int]) -> Iterator[dict[int, int]]:
    """New sizes for old: for one alone, or with its multiples, as a shape cast needs."""
    for old in sizes:
        for new in sorted({n for n in (1, 2, 3, old // 2, old - 1) if 0 < n < old}):
            yield {size: size // old * new for size in sizes if size and size % old == 0}
            yield {old: new}


def _numbers(where: re.Pattern[str], text: str) -> set[int]:
    return {int(number) for found in where.findall(text) for number in _NUMBER.findall(found)}


def _mapped(where: re.Pattern[str], change: Mapping[int, int], text: str) -> str:
    def mapped(number: re.Match[str]) -> str:
        return str(change.get(int(number[0]), number[0]))

    return where.sub(lambda found: _NUMBER.sub(mapped, found[0]), text)


def _with_constants_cut(text: str, change: Mapping[int, int]) -> str:
    def cut(constant: re.Match[str]) -> str:
        shape, items = [int(n) for n in _NUMBER.findall(constant[2])], re.findall(r"[^][, ]+", constant[1])
        if len(items) != math.prod(shape):  # as for complex numbers
            return constant[0]
        kept = np.array(items).reshape(shape)[tuple(slice(change.get(size)) for size in shape)]
        return constant[0].replace(constant[1], str(kept.tolist()).replace("'", ""))

    return _CONSTANT.sub(cut, text)
