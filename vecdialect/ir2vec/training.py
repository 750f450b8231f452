"""Learns a vocabulary as IR2Vec does, with TransE.

A program is a list of triples (head, relation, tail), such as (`arith.addf`, Type, `VectorTy`). TransE moves
the vectors until head + relation lies nearer to the tail than to other keys, so keys that are used alike
end up close. An embedding is a plain sum, so two steps from sentence embeddings follow: whitening, and
weights by inverse frequency.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from xdsl.ir import Operation

from vecdialect.dialects.registry import as_ir
from vecdialect.ir.diagnostics import LocatedError
from vecdialect.ir.internals import blocks_in, ops_in, walk
from vecdialect.ir.limits import bulk_work
from vecdialect.ir2vec.keys import ARGUMENTS, TYPES, Keys, functions_in, keys_of
from vecdialect.ir2vec.vocabulary import SECTIONS, Vector, Vocabulary, normalized

DEFAULT_LENGTH = 96
"""Even simple loops differ in about 80 independent keys, which a shorter vector would blur."""
DEFAULT_STEPS = 3000
MAX_LENGTH = 1024

_BATCH = 512
_MARGIN = 1.0
_RATE = 0.02
_ARGUMENT_RELATIONS = 8
"""Later operands share the last one."""
_COMMON = 0.003
"""A key that this share of the ops has gets half the length of a rare one."""
_DECIMALS = 3

_Entity = tuple[str, str]
"""A section and a key."""
_Triple = tuple[_Entity, str, _Entity]
_Name = TypeVar("_Name", str, _Entity)


def train(
    modules: Iterable[Operation | str] | Operation | str,
    *,
    length: int = DEFAULT_LENGTH,
    steps: int = DEFAULT_STEPS,
    seed: int = 0,
    progress: bool = True,
) -> Vocabulary:
    """A vocabulary for the functions in `modules`. The same arguments give the same one.

    Args:
        length: Of each vector.
        steps: Of gradient descent, each on a sample of the triples.
        progress: Whether to show the loss on standard error.
    """
    if not 1 <= length <= MAX_LENGTH:
        raise LocatedError(f"the length must be from 1 to {MAX_LENGTH}, not {length}")
    if steps < 1 or seed < 0:
        raise LocatedError(f"expected at least one step and a seed of 0 or more, but got {steps} and {seed}")
    ops, triples = Counter[Keys](), Counter[_Triple]()
    for module in [modules] if isinstance(modules, Operation | str) else modules:
        with bulk_work():
            for block in _blocks_of(as_ir(module)):
                ops.update(block)
                triples.update((_opcode(first), "Next", _opcode(second)) for first, second in pairwise(block))
    if not ops:
        raise LocatedError("there is nothing to train on: no function has a body")
    uses = Counter[_Entity]()
    for keys, count in ops.items():
        uses[_opcode(keys)] += count
        for relation, tail in _facts(keys):
            triples[_opcode(keys), relation, tail] += count
            uses[tail] += count

    # Every type and kind of operand is listed, so that only an opcode can be missing.
    usual = [("Types", key) for key in TYPES] + [("Arguments", key) for key in ARGUMENTS]
    entities = _numbered([*usual, *uses])
    relations = _numbered(relation for _, relation, _ in triples)
    rows = np.array(sorted((entities[h], relations[r], entities[t], n) for (h, r, t), n in triples.items()))
    model = _TransE(len(entities), len(relations), length, np.random.default_rng(seed))
    if progress:
        print(f"{len(entities):,} keys in {triples.total():,} triples", file=sys.stderr)
    for step, loss in enumerate(model.descend(rows[:, :3], rows[:, 3], steps), 1):
        if progress and step * 10 // steps > (step - 1) * 10 // steps:
            print(f"step {step:,} of {steps:,}: loss {loss:.3f}", file=sys.stderr)

    frequencies = np.array([uses[entity] for entity in entities]) / ops.total()
    learned = _whitened(model.entities) * _lengths(frequencies)[:, None]
    vectors: dict[str, dict[str, Vector]] = {section: {} for section in SECTIONS}
    for (section, key), vector in zip(entities, learned.round(_DECIMALS)):
        vectors[section][key] = vector
    return Vocabulary(length, vectors)


def _numbered(items: Iterable[_Name]) -> dict[_Name, int]:
    return {item: number for number, item in enumerate(sorted(set(items)))}


def _blocks_of(module: Operation) -> Iterator[list[Keys]]:
    for function in functions_in(module):
        for region in (region for op in walk(function) for region in op.regions):
            yield from ([*map(keys_of, ops_in(block))] for block in blocks_in(region))


def _opcode(keys: Keys) -> _Entity:
    return "Opcodes", keys.opcode


def _facts(keys: Keys) -> Iterator[tuple[str, _Entity]]:
    for key in keys.types:
        yield "Type", ("Types", key)
    for position, key in enumerate(keys.arguments):
        yield f"Arg{min(position, _ARGUMENT_RELATIONS - 1)}", ("Arguments", key)
    for relation, key in zip(("Element", "Lanes", "Size"), keys.sizes):
        yield relation, ("Types", key)
    for key in keys.attributes:
        yield "Attribute", ("Arguments", key)


def _whitened(vectors: Vector) -> Vector:
    """Shrinks the directions that most keys share. Only halfway, or a small vocabulary turns orthogonal."""
    left, spreads, right = np.linalg.svd(vectors, full_matrices=False)
    return normalized((left * np.sqrt(spreads)) @ right)


def _lengths(frequencies: Vector) -> Vector:
    """Else constants and extracts would make up most of each function. The average use has length 1."""
    lengths = _COMMON / (_COMMON + frequencies)
    return lengths / np.average(lengths, weights=frequencies)


class _TransE:
    def __init__(self, entities: int, relations: int, length: int, random: np.random.Generator) -> None:
        self._random = random
        self.entities = normalized(random.normal(size=(entities, length)))
        self.relations = normalized(random.normal(size=(relations, length)))

    def descend(self, triples: NDArray[np.intp], counts: NDArray[np.intp], steps: int) -> Iterator[float]:
        """Gives the loss of each step."""
        # By plain counts, the rows of one unrolled op would drown out every rare op.
        shares = np.cumsum(np.sqrt(counts))
        for step in range(steps):
            batch = triples[np.searchsorted(shares, self._random.uniform(0, shares[-1], _BATCH))]
            yield self._step(batch, _RATE * (1 - step / steps))

    def _step(self, true: NDArray[np.intp], rate: float) -> float:
        """Descend on max(0, margin + |true error|² - |false error|²). A false triple has one end replaced."""
        false, ends = true.copy(), self._random.choice((0, 2), _BATCH)
        false[np.arange(_BATCH), ends] = self._random.integers(len(self.entities), size=_BATCH)
        near, far = self._errors(true), self._errors(false)
        losses = np.maximum(0, _MARGIN + np.square(near).sum(axis=1) - np.square(far).sum(axis=1))
        active = losses > 0
        for triples, moves in (true[active], -rate * near[active]), (false[active], rate * far[active]):
            np.add.at(self.entities, triples[:, 0], moves)
            np.add.at(self.relations, triples[:, 1], moves)
            np.add.at(self.entities, triples[:, 2], -moves)
        self.entities = normalized(self.entities)
        return float(losses.mean())

    def _errors(self, triples: NDArray[np.intp]) -> Vector:
        heads, relations, tails = triples.T
        return self.entities[heads] + self.relations[relations] - self.entities[tails]
