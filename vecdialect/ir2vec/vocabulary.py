"""The vectors that embeddings are summed from."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import cache
from hashlib import shake_128
from os import PathLike
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from vecdialect.ir.diagnostics import LocatedError

Vector = NDArray[np.float64]

SECTIONS = ("Opcodes", "Types", "Arguments")

DEFAULT_FILE = Path(__file__).with_name("default.json")

_UNTRAINED_LENGTH = 64


class Weights(NamedTuple):
    """What each section is scaled by."""

    opcodes: float = 1.0
    types: float = 0.5
    arguments: float = 0.2

    def of(self, section: str) -> float:
        """Rounded to single precision, in which LLVM keeps its weights."""
        weight = self[SECTIONS.index(section)]
        if not abs(weight) <= float(np.finfo(np.float32).max):
            raise LocatedError(f"the weight of section '{section}' must be a finite number, not {weight}")
        return float(np.float32(weight))


DEFAULT_WEIGHTS = Weights()


class Vocabulary:
    def __init__(
        self, length: int, vectors: Mapping[str, Mapping[str, Vector]], weights: Weights = DEFAULT_WEIGHTS
    ) -> None:
        self.length, self.vectors, self.weights = length, vectors, weights
        self.sections = {
            section: {key: vector * weights.of(section) for key, vector in entries.items()}
            for section, entries in vectors.items()
        }
        """The vectors of each section, scaled by its weight."""

    def lookup(self, section: str, key: str) -> Vector | None:
        return self.sections[section].get(key)

    def lookup_optional(self, section: str, key: str) -> Vector | None:
        """For the keys of sizes and attributes."""
        return self.lookup(section, key)

    def to_json(self) -> str:
        """The file that `load` reads, with a key on each line."""
        sections: list[str] = []
        for section, entries in self.vectors.items():
            lines = (f"    {json.dumps(key)}: {json.dumps(row.tolist())}" for key, row in entries.items())
            sections.append(f'  "{section}": {{\n' + ",\n".join(lines) + "\n  }")
        return "{\n" + ",\n".join(sections) + "\n}\n"

    @staticmethod
    def load(path: str | PathLike[str], weights: Weights = DEFAULT_WEIGHTS) -> "Vocabulary":
        """Read a JSON file. Raises `LocatedError` if it is not a vocabulary."""
        try:
            document = json.loads(
                Path(path).read_bytes(), parse_int=float, object_pairs_hook=_without_repeats
            )
            return _from_json(document, weights)
        except OSError as error:
            cause = error.strerror
        except (json.JSONDecodeError, UnicodeError) as error:
            cause = f"it is not JSON: {error}"
        except RecursionError:
            cause = "it is nested too deeply"
        except ValueError as error:
            cause = str(error)
        raise LocatedError(f"vocabulary {str(path)!r}: {cause}")

    @staticmethod
    @cache
    def default(weights: Weights = DEFAULT_WEIGHTS) -> "Vocabulary":
        """The trained vocabulary that we ship. It has a vector for every key, also those it never saw."""
        trained = Vocabulary.load(DEFAULT_FILE)
        return _Default(trained.length, trained.vectors, weights)

    @staticmethod
    def untrained(weights: Weights = DEFAULT_WEIGHTS) -> "Vocabulary":
        """Has every key but the optional ones. A vector is its key's hash, so it means nothing by itself."""
        return _Untrained(_UNTRAINED_LENGTH, {section: {} for section in SECTIONS}, weights)


class _Untrained(Vocabulary):
    def lookup(self, section: str, key: str) -> Vector:
        return _hashed(section, key, self.length) * self.weights.of(section)

    def lookup_optional(self, section: str, key: str) -> None:
        return None


class _Default(Vocabulary):
    def lookup(self, section: str, key: str) -> Vector:
        """An unknown key gets its hash, which keeps it apart from others. An op also leans to its dialect."""
        if (known := super().lookup(section, key)) is not None:
            return known
        entries, dialect = self.vectors[section], key.partition(".")[0] + "."
        direction = normalized(_hashed(section, key, self.length))
        if related := [vector for name, vector in entries.items() if name.startswith(dialect)]:
            direction = normalized(direction + normalized(np.sum(related, axis=0)))
        usual_length = np.median(np.linalg.norm([*entries.values()], axis=1))
        return direction * usual_length * self.weights.of(section)


def normalized(vectors: Vector) -> Vector:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _hashed(section: str, key: str, length: int) -> Vector:
    digest = shake_128(f"{section}/{key}".encode(errors="surrogateescape")).digest(2 * length)
    return np.frombuffer(digest, "<i2").astype(np.float64) / 2**15


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"the key {key!r} stands {count} times in one object")
    return dict(pairs)


def _from_json(document: object, weights: Weights) -> Vocabulary:
    if not isinstance(document, dict):
        raise ValueError(f"expected a JSON object with the sections {', '.join(SECTIONS)}")
    given = cast(dict[str, object], document)
    sections = {section: _section(section, given.get(section)) for section in SECTIONS}
    model, length = next((key, len(numbers)) for key, numbers in sections[SECTIONS[0]].items())
    vectors: dict[str, dict[str, Vector]] = {section: {} for section in SECTIONS}
    for section, entries in sections.items():
        for key, numbers in entries.items():
            if len(numbers) != length:
                other = f"{model!r} in section '{SECTIONS[0]}' has length {length}"
                raise ValueError(f"section '{section}': {key!r} has length {len(numbers)}, but {other}")
            vectors[section][key] = np.array(numbers)
    return Vocabulary(length, vectors, weights)


def _section(name: str, section: object) -> dict[str, list[float]]:
    if section is None:
        raise ValueError(f"section '{name}' is missing")
    if not isinstance(section, dict):
        raise ValueError(f"section '{name}' is not a JSON object")
    if not section:
        raise ValueError(f"section '{name}' is empty")
    for key, numbers in cast(dict[str, object], section).items():
        if key.encode(errors="replace").decode() != key:
            raise ValueError(f"section '{name}': {key!a} is not valid Unicode")
        if not isinstance(numbers, list):
            raise ValueError(f"section '{name}': {key!r} is not a list of numbers")
        if not numbers:
            raise ValueError(f"section '{name}': {key!r} has length zero")
        for index, number in enumerate(cast(list[object], numbers)):
            if not isinstance(number, float) or not math.isfinite(number):
                raise ValueError(f"section '{name}': element {index} of {key!r} is not a finite number")
    return cast(dict[str, list[float]], section)
